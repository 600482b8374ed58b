#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the examples that need only C or Python, and checks their IDs with Python's uuid module."""

import json
import os
import subprocess
import sys
import time
import unittest
import uuid
from pathlib import Path

import tap

EXAMPLES = Path(os.environ["UUID7_SRC"], "userspace/examples")
MODULE = os.path.exists("/dev/uuid7")
# Turns a ULID's letters into the digits of base 32 that int() reads.
CROCKFORD = str.maketrans("ABCDEFGHJKMNPQRSTVWXYZ", "abcdefghijklmnopqrstuv")


class Examples(unittest.TestCase):
    def run_example(self, *argv):
        self.start_ms = time.time_ns() // 10**6
        done = subprocess.run(argv, capture_output=True, text=True)
        self.end_ms = time.time_ns() // 10**6
        self.assertEqual(done.returncode, 0, done.stderr)
        self.warnings = done.stderr
        return done.stdout.splitlines()

    def run_script(self, name):
        if not EXAMPLES.is_dir():
            self.skipTest("needs the source tree")
        lines = self.run_example(sys.executable, "-S", EXAMPLES / name)
        return [uuid.UUID(line) for line in lines]

    def check(self, ids, count):
        """The IDs must be rising version 7 UUIDs, dated while the example ran."""
        self.assertEqual(len(ids), count)
        self.assertEqual(ids, sorted(set(ids)))
        self.assertEqual({(id.variant, id.version) for id in ids},
                         {(uuid.RFC_4122, 7)})
        self.assertLessEqual(self.start_ms, ids[0].int >> 80)
        self.assertLessEqual(ids[-1].int >> 80, self.end_ms)

    def test_json_logger(self):
        lines = self.run_example("./json_logger")
        records = json.loads(f"[{','.join(lines)}]")
        self.assertEqual(len({record["id"] for record in records}), 800)
        for thread in range(4):
            self.check([uuid.UUID(record["id"]) for record in records
                        if record["thread"] == thread], 200)
        self.assertEqual("modprobe" in self.warnings, not MODULE)

    @unittest.skipUnless(MODULE, "needs the module")
    def test_ring_logger(self):
        events, ulids = zip(*(line.split(" id=") for line in
                              self.run_example("./ring_logger")))
        self.assertEqual(events, tuple(f"event={n}" for n in range(640)))
        self.check([uuid.UUID(int=int(ulid.translate(CROCKFORD), 32))
                    for ulid in ulids], 640)

    def test_ctypes(self):
        self.check(self.run_script("with_ctypes.py"), 5)

    @unittest.skipUnless(MODULE, "needs the module")
    def test_bare_device(self):
        self.check(self.run_script("bare_device.py"), 5)


tap.main()
