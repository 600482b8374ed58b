#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Checks next.pml exhaustively with spin, and that it catches planted faults."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap

MODEL = Path(__file__).resolve().with_name("next.pml")
# Each fault, and the scene that shows it.
FAULTS = {
    "LANE_IGNORES_NEWEST": "TWO_PROCESSES",
    "TURN_NOT_ATOMIC": "TWO_PROCESSES",
    "PREFETCH_SHARES_TURN": "TWO_PROCESSES",
    "NO_TURN_CHECK": "TWO_PROCESSES",
    "CLAIM_WITHOUT_CAS": "TWO_THREADS",
    "CURSOR_WITHOUT_SERIAL": "TWO_THREADS",
    "GENERATION_READ_LATE": "WITH_TIMER",
    "TIMER_DISARMS_LATE": "WITH_TIMER",
    "NO_GENERATION_CHECK": "WITH_RESET",
    "RESET_KEEPS_LANES": "WITH_RESET",
    "RESET_MOVES_GENERATION_FIRST": "WITH_RESET",
}


def verify(*macros):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(MODEL, folder)
        for argv in (["spin", *(f"-D{m}" for m in macros), "-a", MODEL.name],
                     ["cc", "-w", "-DSAFETY", "-DMEMLIM=2048", "-o", "pan", "pan.c"],
                     ["./pan", "-n", "-w22"]):
            report = subprocess.check_output(argv, cwd=folder, text=True)
    return report


@unittest.skipUnless(shutil.which("spin"), "needs spin")
class Model(unittest.TestCase):
    def holds(self, scene):
        report = verify(scene)
        self.assertIn("errors: 0", report)
        self.assertNotRegex(report, "not completed|depth too small")
        print("#", scene, re.search(r"\d+ states, stored", report)[0])

    def test_holds_for_two_threads(self):
        self.holds("TWO_THREADS")

    def test_holds_for_two_processes(self):
        self.holds("TWO_PROCESSES")

    def test_holds_with_the_timer(self):
        self.holds("WITH_TIMER")

    def test_holds_with_a_reset(self):
        self.holds("WITH_RESET")

    def test_planted_faults_are_caught(self):
        self.assertEqual(set(re.findall(r"FAULT_(\w+)", MODEL.read_text())), set(FAULTS))
        for fault, scene in FAULTS.items():
            with self.subTest(fault):
                self.assertRegex(verify(scene, f"FAULT_{fault}"),
                                 r"pan:1: assertion violated\s+(?!- invalid array)")


tap.main()
