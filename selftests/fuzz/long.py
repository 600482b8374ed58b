#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs each fuzz target for ten minutes, with a new seed."""

import unittest

import tap
from targets import fuzz_all


class Long(unittest.TestCase):
    def test_no_target_fails(self):
        fuzz_all(self, "-max_total_time=600")


tap.main()
