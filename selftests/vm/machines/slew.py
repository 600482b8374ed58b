#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""IDs keep their order while a change of rate makes the wall clock fall.

The timekeeper reads the counter, and publishes the new rate a moment later. If
its CPU stalls in between, readers run ahead at the old rate and then fall. So
this boots more CPUs than it lets the host run, and keeps interrupting them.
"""

import json
import multiprocessing
import os
import random
import time
import unittest

import tap
from guest import Guest
from machine import Machine
from tree import BUILD

SLEWED = BUILD / "selftests/vm/machines/slewed"
FALLS = 25
RUNS_MAX = 24


def stall():
    while True:
        until = time.monotonic() + random.uniform(100e-6, 400e-6)
        while time.monotonic() < until:
            pass
        time.sleep(700e-6)


class Slew(unittest.TestCase):
    def check(self, parameters):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        guest = self.enterContext(Guest(Machine(
            cpus=3, append="clocksource=tsc tsc=reliable", parameters=parameters)))
        for _ in range(2):
            staller = multiprocessing.get_context("fork").Process(target=stall)
            staller.start()
            self.addCleanup(staller.kill)
        totals = [0, 0, 0]
        for _ in range(RUNS_MAX):
            done = guest.run([SLEWED, "5"], 120)
            self.assertEqual(done.status, 0, done)
            totals = [a + int(b) for a, b in zip(totals, done.stdout.split())]
            ids, inversions, falls = totals
            if falls >= FALLS:
                break
        print(f"# {ids} IDs, {inversions} inverted; the clock fell {falls} times")
        self.assertEqual(inversions, 0)
        if not falls:
            self.skipTest("the clock never fell")
        return guest

    def test_with_the_module(self):
        status = json.loads(self.check("").run("uuid7 status --json").stdout)
        self.assertEqual(status["windows"]["state"], "on")

    def test_without_it(self):
        self.check(None)


tap.main()
