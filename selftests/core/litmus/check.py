#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the tests of pairings.txt under three models of weakly ordered memory.

No bad outcome may occur, and each must occur once any one barrier is removed.
"""

import re
import unittest
from pathlib import Path

import herd
import tap
from tree import SRC

TESTS = herd.read(Path(__file__).resolve().with_name("pairings.txt"))


class Model:
    def test_no_bad_outcome_occurs(self):
        verdicts = herd.occurs(TESTS, self.model)
        self.assertEqual([name for name, occurs in verdicts.items() if occurs], [])
        print("#", len(verdicts), "pairings")

    def test_each_occurs_without_any_one_barrier(self):
        verdicts = herd.occurs([weak for test in TESTS for weak in test.weakened()], self.model)
        self.assertEqual([name for name, occurs in verdicts.items() if not occurs], [])
        print("#", len(verdicts), "barriers")


class Kernel(Model, unittest.TestCase):
    model = "kernel"


class Arm64WithAtomics(Model, unittest.TestCase):
    model = "lse"


class Arm64WithExclusives(Model, unittest.TestCase):
    model = "llsc"


class Pairings(unittest.TestCase):
    """pairings.txt is not generated, so these check that it keeps up with the code."""

    BARRIER = re.compile(r"\b(smp_[rw]?mb|uuid7_(read|full)_barrier|uuid7_compare_swap|"
                         r"\w*(read|load)_acquire|\w*(write|store)_release)\(|"
                         r"memory_order_(acq|release)|__ATOMIC_(ACQ|RELEASE)")

    def setUp(self):
        self.named = {name for test in TESTS for names in test.functions for name in names}
        self.functions = [
            function for folder in ("module", "userspace/lib")
            for path in (SRC / folder).rglob("*.[ch]")
            for function in re.findall(r"(\w+)\([^(){};]*\)\n(\{\n.*?\n\})\n",
                                       path.read_text(), re.DOTALL)]

    def test_each_function_with_a_barrier_has_a_test(self):
        with_barriers = {name for name, body in self.functions if self.BARRIER.search(body)}
        self.assertIn("uuid7_window_update", with_barriers)
        self.assertEqual(with_barriers - self.named, set())

    def test_each_thread_names_functions_that_exist(self):
        self.assertEqual(self.named - {name for name, _ in self.functions}, set())

    def test_each_test_has_a_barrier_to_remove(self):
        self.assertEqual([test.name for test in TESTS if not list(test.weakened())], [])


tap.main()
