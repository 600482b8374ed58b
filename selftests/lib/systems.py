#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the library's tests under gVisor and qemu-user, which only emulate Linux."""

import os
import platform
import re
import subprocess
import tempfile
import unittest

import tap
from tree import BUILD

PROGRAMS = BUILD / "selftests/lib"
TESTS = ("fallback", "order", "processes", "threads", "descriptors",
         "dlclose", "static")

# Neither emulator has subreapers.
EMULATED_WITHOUT = {"descriptors": ["daemon_closefrom_and_files_on_our_numbers"]}


class System:
    # The tests to leave out, because they need something that the system lacks.
    without = {}

    def test_host_tests_pass(self):
        for name in TESTS:
            left_out = [word for case in self.without.get(name, ())
                        for word in ("-T", case)]
            with self.subTest(name):
                done = subprocess.run(
                    [*self.command(name), *left_out], timeout=300,
                    env=os.environ | {"UUID7_EMULATED": "1"},
                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
                self.assertEqual(done.returncode, 0, done.stdout)
                self.assertRegex(done.stdout, r"Totals: pass:[1-9]\d* fail:0")
                print("#", name, re.search("Totals.*", done.stdout)[0])


@unittest.skipUnless(os.geteuid() == 0, "needs root")
class Gvisor(System, unittest.TestCase):
    """gVisor refuses MADV_WIPEONFORK."""

    without = EMULATED_WITHOUT

    def command(self, name):
        state = self.enterContext(tempfile.TemporaryDirectory())
        return ["runsc", f"--root={state}", "--network=none", "--ignore-cgroups",
                "do", PROGRAMS / name]


class QemuUser(System, unittest.TestCase):
    """qemu-user accepts MADV_WIPEONFORK, but does not wipe anything."""

    # It has no clone(CLONE_VM), hangs if its own memory cannot be locked, and
    # shows its own size in /proc.
    without = EMULATED_WITHOUT | {
        "processes": ["tasks_that_share_memory_get_different_ids",
                      "ids_need_little_locked_memory_and_a_stream_says_so"],
        "dlclose": ["unloading_leaks_nothing"]}

    def command(self, name):
        return [f"qemu-{platform.machine()}", PROGRAMS / name]


tap.main()
