#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The library's host tests where Linux or glibc is not underneath."""

import os
import platform
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap
from tree import BUILD, CACHE, SRC, run

PROGRAMS = BUILD / "selftests/lib"
TESTS = ("fallback", "order", "processes", "fork", "threads", "plugins",
         "descriptors", "dlclose", "static")


# With no wipe, every call takes a new key. Neither emulator has subreapers.
EMULATED_WITHOUT = {"fallback": ["takes_a_new_key_each_millisecond",
                                 "a_slow_callers_key_lasts_ten_milliseconds"],
                    "descriptors": ["daemon_closefrom_and_files_on_our_numbers"]}


class System:
    # Tests of what the system itself lacks.
    without = {}
    environment = {"UUID7_EMULATED": "1"}

    def test_host_tests_pass(self):
        for test in self.tests:
            name, *arguments = test.split()
            left_out = [word for case in self.without.get(name, ())
                        for word in ("-T", case)]
            with self.subTest(test):
                done = subprocess.run(
                    [*self.command(name), *left_out, *arguments], timeout=300,
                    env=os.environ | self.environment,
                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
                self.assertEqual(done.returncode, 0, done.stdout)
                self.assertRegex(done.stdout, r"Totals: pass:[1-9]\d* fail:0")
                print("#", test, re.search("Totals.*", done.stdout)[0])


@unittest.skipUnless(os.geteuid() == 0, "needs root")
class Gvisor(System, unittest.TestCase):
    """It refuses MADV_WIPEONFORK."""

    tests = TESTS
    without = EMULATED_WITHOUT

    def command(self, name):
        state = self.enterContext(tempfile.TemporaryDirectory())
        return ["runsc", f"--root={state}", "--network=none", "--ignore-cgroups",
                "do", PROGRAMS / name]


class QemuUser(System, unittest.TestCase):
    """It accepts MADV_WIPEONFORK and does nothing."""

    tests = TESTS
    # It has no clone(CLONE_VM), hangs if its own memory cannot be locked, and
    # shows its own size in /proc.
    without = EMULATED_WITHOUT | {
        "processes": ["tasks_that_share_memory_get_different_ids",
                      "ids_need_little_locked_memory_and_a_stream_says_so"],
        "plugins": ["unloading_leaks_nothing"]}

    def command(self, name):
        return [f"qemu-{platform.machine()}", PROGRAMS / name]


class Musl(System, unittest.TestCase):
    environment = {}
    # musl never unloads anything.
    without = {"plugins": ["unloading_leaks_nothing"]}
    tests = [test for test in TESTS if test != "static"] + [
        "clocks", "handoffs -t quick", "sandbox"]

    @classmethod
    def setUpClass(cls):
        cls.build = build = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # Debian's musl comes with no headers of the kernel or of liburing.
        multiarch = run("cc", "-print-multiarch").strip()
        (build / "include").mkdir()
        for name in "linux", "asm-generic", f"{multiarch}/asm", "liburing", "liburing.h":
            (build / "include" / Path(name).name).symlink_to(f"/usr/include/{name}")
        shutil.copy(run("cc", "-print-file-name=liburing.a").strip(), build)
        make = ["make", "-sk", "-j2", "CC=musl-gcc", "WERROR=1", f"BUILD={build}",
                f"CACHE={CACHE}"]
        environment = {"PATH": os.environ["PATH"], "LDFLAGS": f"-L{build}",
                       "CPPFLAGS": f"-idirafter {build}/include"}
        subprocess.run([*make, "-C", SRC, build / "lib/libuuid7.a",
                        build / "lib/libuuid7.so"], env=environment, check=True)
        names = [test.split()[0] for test in cls.tests] + ["plugin1.so", "plugin2.so"]
        subprocess.run([*make, "-C", SRC / "selftests/lib",
                        *(build / "selftests/lib" / name for name in names)],
                       env=environment, check=True)

    def command(self, name):
        return ["env", f"LD_LIBRARY_PATH={self.build}/lib",
                self.build / "selftests/lib" / name]


tap.main()
