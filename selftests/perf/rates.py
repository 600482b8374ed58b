#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Prints this machine's rates and system calls, beside the kernel's /proc file
and libuuid. Without the module, it measures the library's fallback.

It asserts that what it timed was in order, and never how long it took. Two
environment variables name files in the format of uuid7-bench --json:

    UUID7_PERF_SAVE     The results are saved there.
    UUID7_PERF_COMPARE  The results are compared with that earlier run. A test
                        fails if a case has lost its back end, windows or order.
"""

import json
import os
import subprocess
import unittest
from pathlib import Path

import tap

LOADED = os.access("/dev/uuid7", os.R_OK)
# A guest's times say nothing, so they need not be steady.
EFFORT = (("--rounds=1", "--duration=20ms") if "UUID7_GUEST" in os.environ
          else ("--rounds=5", "--duration=40ms"))

PEERS = ("proc", "libuuid")
ASLEEP = "proc,sleep=100us"
NEXT = ("next", "next,threads=2", "next,processes=2")
PACED = ("next,processes=2,pause=1us", "next,threads=2,pause=10us",
         "next,processes=2,sleep=1ms")
FILL = ("fill,batch=1", "fill")
STREAMS = ("stream", "stream-sqpoll")
DEVICE = ("read,format=text", "uring,format=ulid")
SNOWFLAKES = ("snowflake,batch=64", "read,format=decimal")
CASES = (*PEERS, ASLEEP, *NEXT, *PACED, *FILL, *STREAMS, *DEVICE, *SNOWFLAKES)


def ns_per_id(result):
    """A pause is the caller's own time, so it is left out."""
    return result.get("call_ns", result["ns_per_id"])


class Rates(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        done = subprocess.run(["uuid7-bench", "--json", *EFFORT, *CASES],
                              capture_output=True, text=True)
        if not done.stdout:
            raise AssertionError(done.stderr)
        cls.json = done.stdout
        report = json.loads(done.stdout)
        cls.results = dict(zip(CASES, report["results"], strict=True))
        print(f"# {report['label']}: {report['cpu']}, {report['cpus']} CPUs")
        if report["busy"]:
            print("# The machine was too busy to trust these times.")
        print(f"# {'case':27}{'IDs/s':>12}{'ns an ID':>10}{'syscalls/1M':>13}"
              f"{'x /proc':>9}{'x libuuid':>10}  via")

    def show(self, case, result):
        calls = result["syscalls_per_million"]
        ratios = (f"{ns_per_id(result) / ns_per_id(peer):9.2g}"
                  if peer["status"] == "ok" else f"{'-':>9}"
                  for peer in map(self.results.get, PEERS))
        print(f"# {case:27}{result['ids_per_second']:12,.0f}"
              f"{ns_per_id(result):10,.1f}",
              " not counted" if calls is None else f"{calls:12,.0f}",
              " ".join(ratios)[1:], f" {result['via']}")

    def measured(self, cases):
        for case in cases:
            result = self.results[case]
            if result["status"] == "skipped":
                self.skipTest(f"{case}: {result['reason']}")
            self.assertEqual(result["status"], "ok", result)
            self.assertGreater(result["checked"], 0)
            self.show(case, result)
            yield result

    def in_order(self, order, cases):
        if order == "host" and not LOADED:
            status = subprocess.run(["uuid7", "status", "--json"], capture_output=True)
            order = json.loads(status.stdout)["order"]
        results = list(self.measured(cases))
        for result in results:
            self.assertEqual(result["via"] != "fallback", LOADED)
            self.assertEqual((result["order"], result["disorder"]), (order, 0))
            self.assertGreater(result["handoffs"], 0)
            if order == "host" or (order != "caller" and result["threads"] > 1):
                self.assertEqual(result["inversions"], 0)
        return results

    def test_peers(self):
        proc, libuuid = self.measured(PEERS)
        self.assertIn(libuuid["via"], ("version-7", "version-4"))
        # One read an ID, whatever the speed, shows that the count is exact.
        # On other machines, reading the clock may be a system call too.
        if "UUID7_GUEST" in os.environ:
            self.assertEqual(proc["syscalls_per_million"], 1e6)
            self.assertEqual(self.results[ASLEEP]["syscalls_per_million"], 1e6)

    def test_next(self):
        self.in_order("host", NEXT)

    def test_next_with_pauses(self):
        self.in_order("host", PACED)

    def test_fill(self):
        self.in_order("host", FILL)

    def test_streams(self):
        self.in_order("caller", STREAMS)

    def test_device(self):
        self.in_order("host", DEVICE)

    def test_snowflakes(self):
        self.in_order("host", SNOWFLAKES)

    # Tests run in the order of their names. Comparing comes before saving, so
    # both variables may name one file.
    if os.environ.get("UUID7_PERF_COMPARE"):
        def test_compare(self):
            done = subprocess.run(
                ["uuid7-bench", "--compare", os.environ["UUID7_PERF_COMPARE"], "-"],
                input=self.json, capture_output=True, text=True)
            tap.comment(done.stdout + done.stderr)
            self.assertEqual(done.returncode, 0, "the comparison above failed")

    if os.environ.get("UUID7_PERF_SAVE"):
        def test_save(self):
            Path(os.environ["UUID7_PERF_SAVE"]).write_text(self.json)
            print("# saved in", os.environ["UUID7_PERF_SAVE"])


tap.main()
