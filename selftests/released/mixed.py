#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The release's programs on today's module, and today's library on its module.

The release comes from git's history, and is built once into the cache.
"""

import json
import shlex
import unittest
from dataclasses import replace
from pathlib import Path

import kernels
import tap
from guest import Guest
from machine import Machine
from tree import BUILD, JOBS, SRC, Failure, cached, locked, run

RELEASE = "fc73323"
OUTPUT = BUILD / "selftests/released"
MACHINE = Machine()
SOURCES = [Path(__file__).with_name("caller.c"),
           *(SRC / f"selftests/support/{name}.c"
             for name in ("base", "ids", "ledger"))]


def build_release(folder):
    run("git", "-C", SRC, "archive", "-o", folder / "source.tar", RELEASE)
    run("tar", "-xf", "source.tar", cwd=folder)
    run("make", f"-j{JOBS}", "BUILD=.build", "all", cwd=folder)


def setUpModule():
    global release, callers
    try:
        run("git", "-C", SRC, "cat-file", "-e", f"{RELEASE}:Kbuild")
    except Failure:
        raise unittest.SkipTest(
            f"needs the release, and git's history lacks {RELEASE}") from None
    release = cached(f"release-{RELEASE}", build_release)
    libraries = release / ".build/lib"
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for name, words in (("shared", ["-luuid7"]),
                        ("static", ["-static", "-luuid7", "-luring", "-lsodium"])):
        run("cc", "-O2", "-D_GNU_SOURCE", f"-I{SRC}/uapi",
            f"-I{release}/userspace/include", *SOURCES, f"-L{libraries}", *words,
            "-o", OUTPUT / name)
    # One binary serves both shared libraries, as it would through an upgrade.
    callers = {name: shlex.join(["env", f"LD_LIBRARY_PATH={path}", str(OUTPUT / file)])
               for name, path, file in (("static", "", "static"),
                                        ("released", libraries, "shared"),
                                        ("new", BUILD / "lib", "shared"))}


class InGuest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.guest = cls.enterClassContext(Guest(cls.machine()))

    def setUp(self):
        self.guest.load_module(MACHINE.parameters)

    def output(self, command):
        done = self.guest.run(command, 600)
        self.assertEqual(done.status, 0, done)
        return done.stdout

    def keep_order(self, *names):
        """Runs callers together; gives how many IDs each made in windows."""
        script = ['cd "$(mktemp -d)"']
        for account, name in enumerate(names):
            # One that fails must not leave the others waiting for it.
            script.append(f"({callers[name]} order . {account} {len(names)} "
                          f">{account} || kill $$) &")
        script += ["wait", f"cat {' '.join(map(str, range(len(names))))}"]
        counts = [int(word) for word in self.output("\n".join(script)).split()]
        self.assertEqual(len(counts), len(names))
        return counts


class OnTheNewModule(InGuest):
    machine = staticmethod(lambda: MACHINE)

    def test_released_programs_keep_order_beside_new_ones(self):
        static, released, *new = self.keep_order("static", "released", "new", "new")
        print("# IDs made in windows:", *new)
        self.assertEqual((static, released), (0, 0))
        self.assertGreater(min(new), 0)

    def test_released_programs_keep_order_among_themselves(self):
        self.assertEqual(self.keep_order("static", "released"), [0, 0])

    def test_the_released_command_works(self):
        command = f"LD_LIBRARY_PATH={release}/.build/lib {release}/.build/bin/uuid7"
        ids = self.output(f"{command} -n 500; uuid7 -n 500; {command} -n 500").split()
        self.assertEqual(len(ids), 1500)
        self.assertEqual(ids, sorted(set(ids)))
        old = json.loads(self.output(f"{command} status --json"))
        new = json.loads(self.output("uuid7 status --json"))
        self.assertLessEqual(set(old), set(new))


class OnTheReleasedModule(InGuest):
    @staticmethod
    def machine():
        kernel = kernels.get(MACHINE.kernel)
        folder = release / f"kmod-{kernel.release}"
        with locked(folder):
            if not (folder / "uuid7.ko").exists():
                folder.mkdir(exist_ok=True)
                run("cp", "-r", "Kbuild", "module", "uapi", folder, cwd=release)
                run(*kernel.kbuild(folder, f"-j{JOBS}", "modules"))
        return replace(MACHINE, module=folder / "uuid7.ko")

    def test_it_is_the_released_module(self):
        self.assertEqual(self.output("ls /sys/module/uuid7/parameters").split(),
                         ["floor", "hold_us", "snowflake_node"])

    def test_the_new_library_keeps_order(self):
        self.keep_order("static", "released", "new", "new")

    def test_the_new_library_makes_no_more_system_calls(self):
        # With these hold times, a busy host changes neither count.
        for pattern, hold_us in ("alone", 1000000), ("interrupted", 1000000), ("slow", 50):
            counts = {}
            for name in "released", "new":
                self.guest.load_module(f"hold_us={hold_us}")
                counts[name] = int(self.output(f"{callers[name]} {pattern}"))
            print(f"# system calls, {pattern}:", counts)
            with self.subTest(pattern):
                self.assertGreater(counts["released"], 0)
                # A batch may end by age, or a timer may be late, now and then.
                self.assertLessEqual(counts["new"], counts["released"] + 5)


tap.main()
