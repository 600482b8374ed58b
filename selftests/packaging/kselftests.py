#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`make -C selftests install`, and its perf collection as a user runs it."""

import tempfile
import unittest
from pathlib import Path

import tap
from guest import Guest
from machine import Machine
from tree import BUILD, CACHE, SRC, run


class Installed(unittest.TestCase):
    def test_perf_prints_rates_beside_its_peers(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir=BUILD)))
        run("make", "-C", SRC / "selftests", "install", "TARGETS=perf",
            f"BUILD={BUILD}", f"CACHE={CACHE}", f"INSTALL_PATH={folder}")
        command = (f"cp -a {folder} /tmp/copy && env -i PATH=/usr/bin:/bin "
                   "/tmp/copy/run_kselftest.sh -c perf")
        with Guest(Machine()) as guest:
            output = guest.run(command, 600).stdout
        self.assertRegex(output, r"(?m)^ok 1 selftests: perf: \S+$")
        for words in ("IDs/s", "syscalls/1M", "x /proc", "x libuuid"):
            self.assertIn(words, output)
        self.assertNotRegex(output, "SKIP|fallback")


tap.main()
