#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Prints the module's IDs a second and system calls a million IDs.

It asserts that what it timed was in order, and never how long it took.
"""

import json
import os
import subprocess
import unittest

import tap


@unittest.skipUnless(os.access("/dev/uuid7", os.R_OK), "no /dev/uuid7")
class Rates(unittest.TestCase):
    def measure(self, order, *cases):
        done = subprocess.run(
            ["uuid7-bench", "--json", "--rounds=1", "--duration=20ms", *cases],
            capture_output=True, text=True)
        self.assertTrue(done.stdout, done.stderr)
        report = json.loads(done.stdout)
        for case, result in zip(cases, report["results"], strict=True):
            if result["status"] == "skipped":
                self.skipTest(f"{case}: {result['reason']}")
            self.assertEqual(result["status"], "ok", done.stderr)
            calls = result["syscalls_per_million"]
            print(f"# {case:24}{result['ids_per_second']:14,.0f} IDs/s",
                  "(needs root)" if calls is None else f"{calls:12,.0f}",
                  f"syscalls/1M  {report['label']}, via {result['via']}")
            self.assertNotEqual(result["via"], "fallback")
            self.assertEqual(result["order"], order)
            self.assertGreater(result["checked"], 0)
            self.assertEqual(result["disorder"], 0)
            if order == "host":
                self.assertGreater(result["handoffs"], 0)
                self.assertEqual(result["inversions"], 0)
        return report["results"]

    def test_next(self):
        self.measure("host", "next", "next,threads=2", "next,processes=2")

    def test_fill(self):
        single, _ = self.measure("host", "fill,batch=1", "fill")
        # One ioctl an ID, whatever the speed, shows that the counter counts.
        if single["syscalls_per_million"] is not None:
            self.assertGreaterEqual(single["syscalls_per_million"], 1e6)

    def test_streams(self):
        self.measure("caller", "stream", "stream-sqpoll")

    def test_device(self):
        self.measure("host", "read,format=text", "uring,format=ulid")

    def test_snowflakes(self):
        self.measure("host", "snowflake,batch=64", "read,format=decimal")


tap.main()
