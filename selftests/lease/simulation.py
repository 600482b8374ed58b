#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the seeded simulation in sim/.

It must find nothing in the shipped code, and must find each fault that a script in
sim/plants puts into that code.

To see a schedule's log, run `simulate 1 0 SEED` (or `0 1 SEED` for a large one).
"""

import subprocess
import unittest

import tap
from hosts import HERE

# The finding that each fault in sim/plants must produce.
PLANTS = {
    "no_swap": "duplicate",
    "no_file_sync": "stoppage",
    "no_folder_sync": "duplicate",
    "from_clock": "duplicate",
    "grant_first": "duplicate",
    "doubt_granted": "duplicate",
    "fork_ignored": "duplicate",
    "fork_forgotten": "duplicate",
    "foreign_taken": "duplicate",
    "clock_trusted": "poisoned",
    "twin_ignored": "stuck",
}


def simulate(program, *numbers):
    """Runs a simulator, and returns its events and its findings, by name."""
    text = subprocess.run([HERE / program, *map(str, numbers)], text=True,
                          stdout=subprocess.PIPE, check=True).stdout
    lines = [line.split(None, 2) for line in text.splitlines()]
    return ({line[1]: line[2] for line in lines if line[0] == kind}
            for kind in ("event", "finding"))


class Simulation(unittest.TestCase):
    def clean(self, small, large):
        events, findings = simulate("simulate", small, large)
        print("#", ", ".join(f"{count} {name}" for name, count in events.items()))
        self.assertEqual(findings, {})
        self.assertIn("takeovers", events)
        self.assertNotIn("0", events.values())

    def test_quick_schedules(self):
        self.clean(2000, 1)

    def test_quick_grant_made_under_a_fast_clock(self):
        _, findings = simulate("simulate", 3, 0, 20695)
        self.assertEqual(findings, {})

    def test_quick_planted_faults(self):
        for plant, finding in PLANTS.items():
            with self.subTest(plant):
                for first in range(1, 5000, 100):
                    _, findings = simulate(f"simulate-{plant}", 100, 0, first)
                    if finding in findings:
                        break
                self.assertIn(finding, findings)
                print(f"# {plant}: {finding} at seed {findings[finding].split()[-1]}")

    def test_long_schedules(self):
        self.clean(100_000, 50)


tap.main()
