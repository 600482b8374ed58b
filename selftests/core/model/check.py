#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Checks each model exhaustively with spin, and that it catches planted faults."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap


@unittest.skipUnless(shutil.which("spin"), "needs spin")
class Model:
    """A subclass sets `files`, the main one first, and `faults`, which maps each
    planted fault to a scene in which spin must find it."""

    @property
    def paths(self):
        return [Path(__file__).resolve().with_name(name) for name in self.files]

    def verify(self, *macros):
        """Searches all states of the model with these macros, and returns the report."""
        with tempfile.TemporaryDirectory() as folder:
            for path in self.paths:
                shutil.copy(path, folder)
            for argv in (["spin", *(f"-D{m}" for m in macros), "-a", self.files[0]],
                         ["cc", "-w", "-DSAFETY", "-DMEMLIM=2048", "-o", "pan", "pan.c"],
                         ["./pan", "-n", "-w22"]):
                report = subprocess.check_output(argv, cwd=folder, text=True)
        return report

    def holds(self, scene):
        report = self.verify(scene)
        self.assertIn("errors: 0", report)
        self.assertNotRegex(report, "not completed|depth too small")
        print("#", scene, re.search(r"\d+ states, stored", report)[0])

    def test_planted_faults_are_caught(self):
        text = "".join(path.read_text() for path in self.paths)
        self.assertEqual(set(re.findall(r"FAULT_(\w+)", text)), set(self.faults))
        for fault, scene in self.faults.items():
            with self.subTest(fault):
                self.assertRegex(self.verify(scene, f"FAULT_{fault}"),
                                 r"pan:1: assertion violated\s+(?!- invalid array)")


class Requests(Model, unittest.TestCase):
    files = ("next.pml",)
    faults = {
        "CACHE_IGNORES_NEWEST": "TWO_PROCESSES",
        "TURN_NOT_ATOMIC": "TWO_PROCESSES",
        "GENERATION_READ_LATE": "WITH_TIMER",
        "TIMER_DISARMS_LATE": "WITH_TIMER",
        "NO_GENERATION_CHECK": "WITH_RESET",
        "RESET_KEEPS_CACHES": "WITH_RESET",
        "RESET_MOVES_GENERATION_FIRST": "WITH_RESET",
    }

    def test_holds_for_two_processes(self):
        self.holds("TWO_PROCESSES")

    def test_holds_with_the_timer(self):
        self.holds("WITH_TIMER")

    def test_holds_with_a_reset(self):
        self.holds("WITH_RESET")


class Windows(Model, unittest.TestCase):
    files = ("window.pml", "core.pml")
    faults = {
        "OPEN_ANNOUNCED_LATE": "WITH_REQUEST",
        "OPEN_AHEAD_OF_CLOCK": "WITH_FILLER",
        "OPEN_MISSES_AN_INVALIDATION": "ONE_UPDATE",
        "OPEN_IGNORES_UPDATING": "ONE_UPDATE",
        "OPEN_READS_UPDATING_FIRST": "ONE_UPDATE",
        "OPEN_READS_TIMEBASE_FIRST": "ONE_UPDATE",
        "UPDATE_ANNOUNCED_LATE": "ONE_UPDATE",
        "UPDATE_ENDS_EARLY": "ONE_UPDATE",
        "UPDATE_SPARES_AN_OPENING": "ONE_UPDATE",
        "UPDATE_IGNORES_STEPPED": "ONE_UPDATE",
        "UPDATE_IGNORES_RATE": "ONE_UPDATE",
        "INVALIDATION_NOT_NOTED": "ONE_UPDATE",
        "INVALIDATION_NOTED_FIRST": "ONE_UPDATE",
        "INVALIDATION_NOTED_AGAIN": "TWO_UPDATES",
        "INVALIDATION_NOTED_ONLY_IF_OPEN": "WITH_STOP",
        "INVALIDATION_NEVER_CLEARED": "WITH_STEP",
        "STOP_INVALIDATES_FIRST": "WITH_STOP",
        "RESUME_KEEPS_WRITERS": "ONE_UPDATE",
        "FORK_KEEPS_WRITERS": "WITH_FORK",
        "KEY_DRAWN_FIRST": "WITH_FORK",
        "REQUEST_CHECKS_ONCE": "WITH_REQUEST",
        "REQUEST_ROUNDS_DOWN": "WITH_FILLER",
        "REQUEST_DOES_NOT_WAIT": "WITH_FILLER",
        "REQUEST_IGNORES_NEXT_WINDOW": "WITH_STEP",
        "CLOSE_READS_CLOCK_FIRST": "WITH_FORK",
        "CLOSE_ENDS_BEFORE_SYNC": "WITH_STEP",
        "CLOSE_WITHOUT_SYNC": "WITH_STEP",
        "NEW_FILE_NOT_SYNCED": "WITH_NEW_FILE",
        "COUNTS_SHARED": "WITH_NEW_FILE",
        "NUMBER_REUSED_EARLY": "ONE_NUMBER",
        "WRITER_NEVER_EXPIRES": "ONE_NUMBER",
        "WRITER_IGNORES_GENERATION": "ONE_UPDATE",
        "WRITER_CHECKS_ONCE": "WITH_STEP",
        "WRITER_READS_ONCE": "TWO_WRITERS",
        "CACHE_IGNORES_SEQUENCE": "ONE_UPDATE",
        "CACHE_OUTLASTS_MILLISECOND": "TWO_WRITERS",
        "FILL_DOES_NOT_WAIT": "TWO_WRITERS",
        "FILL_CHECKS_BEFORE_WAITING": "WITH_STEP",
        "FILL_OUTLASTS_WINDOW": "WITH_LONG_FILL",
        "FILL_OUTLASTS_WRITER": "ONE_NUMBER",
        "FILL_RECORDS_FIRST_READING": "ONE_SLOT",
    }

    def test_holds_beside_a_request(self):
        self.holds("WITH_REQUEST")

    def test_holds_for_two_writers(self):
        self.holds("TWO_WRITERS")

    def test_holds_through_an_update(self):
        self.holds("ONE_UPDATE")

    def test_other_scenes(self):
        for scene in ("TWO_UPDATES", "WITH_FILLER", "WITH_STEP", "WITH_SLEW", "WITH_NEW_FILE",
                      "WITH_FORK", "WITH_STOP", "WITH_LONG_FILL", "ONE_NUMBER", "ONE_SLOT"):
            with self.subTest(scene):
                self.holds(scene)


tap.main()
