#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs each fuzz target briefly, with a fixed seed."""

import unittest

import tap
from targets import fuzz_all


class Brief(unittest.TestCase):
    def test_no_target_fails(self):
        fuzz_all(self, "-seed=9562", "-runs=10000")


tap.main()
