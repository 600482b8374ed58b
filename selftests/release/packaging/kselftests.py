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

        def perf(variable):
            return guest.run(f"cd /tmp; env -i PATH=/usr/bin:/bin {variable} "
                             "copy/run_kselftest.sh -c perf >log 2>&1; "
                             "echo status $? >>log; cat log", 600).stdout

        with Guest(Machine()) as guest:
            guest.run(f"cp -a {folder} /tmp/copy")
            output = perf("UUID7_PERF_SAVE=saved.json")
            guest.load_module(None)
            compared = perf("UUID7_PERF_COMPARE=saved.json")
        self.assertRegex(output, r"\ATAP version 13\n1..1\n# timeout set to 600\n"
                                 r"# selftests: perf: \S+\n# TAP version 13\n[ -~\n]*\nstatus 0\n")
        self.assertRegex(compared, r"(?s)the module was lost.*\nnot ok 1 .*\nstatus 1\n")
        self.assertRegex(output, r"(?m)^ok 1 selftests: perf: \S+$")
        for words in ("IDs/s", "syscalls/1M", "x /proc", "x libuuid"):
            self.assertIn(words, output)
        self.assertNotRegex(output, "SKIP|fallback")


tap.main()
