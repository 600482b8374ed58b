#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What uuid7-bench says about a real module that comes, goes or loses its windows.

It unloads the module and sets the clock, so it runs only in a guest.
"""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import kmod
import tap

QUICK = ("--rounds=1", "--duration=20ms")
CASES = ("next", "next,format=text", "fill", "stream")


def run(*argv, **options):
    return subprocess.run(argv, capture_output=True, text=True, **options)


def overview(**environment):
    done = run("uuid7-bench", *QUICK, env=os.environ | environment, check=True)
    return done.stdout.splitlines(), " ".join(done.stdout.split())


@unittest.skipUnless("UUID7_GUEST" in os.environ, "unloads the module")
class Module(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(kmod.load)

    def save(self, name):
        done = run("uuid7-bench", "--json", "--rate-only", *QUICK, *CASES, check=True)
        (self.folder / name).write_text(done.stdout)

    def compare(self, old, new):
        done = run("uuid7-bench", "--json", "--compare", old, new, cwd=self.folder)
        return done, [case["verdict"] for case in json.loads(done.stdout)["cases"]]

    def test_overview_shows_both_back_ends(self):
        lines, words = overview()
        self.assertLessEqual(len(lines), 30)
        for name in ("with the module", "without it"):
            rows = [line for line in lines if line.startswith(f"  {name}")]
            self.assertEqual(len(rows), 3)
            for row in rows:
                self.assertRegex(row, r"\d ns +\d+ ")
        self.assertIn("uses the module", words)
        self.assertIn("Windows are on", words)
        self.assertIn("UUID7_WINDOWS is set", overview(UUID7_WINDOWS="0")[1])

    def test_lost_windows(self):
        self.save("before")
        kmod.load("windows=0")
        self.save("after")
        done, verdicts = self.compare("before", "after")
        self.assertEqual((done.returncode, verdicts[:2]), (1, ["lost-windows"] * 2))
        self.assertIn("loaded with windows=0", overview()[1])

    def test_lost_module(self):
        self.save("before")
        kmod.unload()
        self.save("after")
        done, verdicts = self.compare("before", "after")
        self.assertEqual((done.returncode, verdicts), (1, ["lost-module"] * len(CASES)))
        self.assertIn("the module was lost", done.stderr)
        self.assertEqual(self.compare("after", "before")[0].returncode, 0)

    def test_order_by_the_clock_is_not_promised_once_the_clock_is_set(self):
        with subprocess.Popen(["./faulty-bench", "--json", "--rounds=1", "--duration=100ms",
                               "by-clock"], stdout=subprocess.PIPE, text=True) as bench:
            while bench.poll() is None:
                time.clock_settime_ns(time.CLOCK_REALTIME, time.time_ns())
                time.sleep(0.05)
            result, = json.load(bench.stdout)["results"]
        self.assertGreater(result["inversions"], 0)
        self.assertEqual((bench.returncode, result["status"]), (0, "ok"))


tap.main()
