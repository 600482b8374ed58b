#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Released programs on today's module, and today's library on released modules.

The releases come from git's history, and are built once into the cache.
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

RELEASES = {"1.0.0": "fc73323", "1.1.0": "3f88b05", "1.2.0": "75bf242"}
OUTPUT = BUILD / "selftests/release/released"
MACHINE = Machine()
SOURCES = [Path(__file__).with_name("caller.c"),
           *(SRC / f"selftests/harness/{name}.c"
             for name in ("base", "ids", "checker"))]

# A window and a writer each last a second. Release 1.2.0 needs no more system calls
# a second than this to renew them.
RENEWALS_A_SECOND = 4

# The command that runs each caller. "1.2.0-static" and "1.2.0-shared" use that
# release's library. "1.2.0-upgraded" was linked with it, but runs with today's.
callers = {}
# The folder in which each release was built.
trees = {}


def build_release(commit):
    def fill(folder):
        run("git", "-C", SRC, "archive", "-o", folder / "source.tar", commit)
        run("tar", "-xf", "source.tar", cwd=folder)
        run("make", f"-j{JOBS}", "BUILD=.build", ".build/bin/uuid7",
            ".build/lib/libuuid7.so", cwd=folder)

    try:
        run("git", "-C", SRC, "cat-file", "-e", f"{commit}:Kbuild")
    except Failure:
        raise unittest.SkipTest(
            f"needs the release, and git's history lacks {commit}") from None
    return cached(f"release-{commit}", fill)


def build_caller(name, include, libraries, *words):
    run("cc", "-O2", "-D_GNU_SOURCE", f"-I{SRC}/uapi", f"-I{include}", *SOURCES,
        f"-L{libraries}", *words, "-o", OUTPUT / name)


def setUpModule():
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for version, commit in RELEASES.items():
        trees[version] = tree = build_release(commit)
        libraries = tree / ".build/lib"
        include = tree / "userspace/include"
        build_caller(f"{version}-shared", include, libraries, "-luuid7")
        build_caller(f"{version}-static", include, libraries,
                     "-static", "-luuid7", "-luring", "-lsodium")
        # One binary serves both shared libraries, as it would through an upgrade.
        for name, path, kind in (("static", "", "static"), ("shared", libraries, "shared"),
                                 ("upgraded", BUILD / "lib", "shared")):
            callers[f"{version}-{name}"] = shlex.join(
                ["env", f"LD_LIBRARY_PATH={path}", f"{OUTPUT}/{version}-{kind}"])
    build_caller("new", SRC / "userspace/include", BUILD / "lib", "-static", "-luuid7")
    callers["new"] = shlex.quote(str(OUTPUT / "new"))


def released(version):
    """The callers that use this release's own library."""
    return [f"{version}-static", f"{version}-shared"]


def using_todays_library():
    return ["new", *(f"{version}-upgraded" for version in RELEASES)]


def those_with(key, tallies):
    return {name for name, tally in tallies.items() if tally[key]}


def keys(value, path=""):
    """The path to each value in a JSON document, however deep."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    return {key for name, item in value.items()
            for key in {f"{path}.{name}"} | keys(item, f"{path}.{name}")}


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
        """Runs these callers at once, and returns the tally of each by its name."""
        script = ['cd "$(mktemp -d)"']
        for caller, name in enumerate(names):
            # One that fails must not leave the others waiting for it.
            script.append(f"({callers[name]} . {caller} {len(names)} "
                          f">{caller} || kill $$) &")
        script += ["wait", f"cat {' '.join(map(str, range(len(names))))}"]
        lines = self.output("\n".join(script)).splitlines()
        tallies = dict(zip(names, map(json.loads, lines), strict=True))
        for name, tally in tallies.items():
            print("#", name, tally)
            self.assertGreater(tally["fills"], tally["large_fills"])
            self.assertGreater(tally["large_fills"], 0)
        return tallies

    def check_system_calls(self):
        """Runs release 1.2.0 beside today's library, and holds both to its cost.

        That release makes one system call for each fill, and a few a second for
        windows. Today's library makes none for a fill that fits in a window.
        """
        tallies = self.keep_order(*released("1.2.0"), "1.2.0-upgraded", "new")
        for name, tally in tallies.items():
            requests = tally["fills" if name in released("1.2.0") else "large_fills"]
            self.assertGreaterEqual(tally["syscalls"], requests, name)
            self.assertLessEqual(tally["syscalls"] - requests,
                                 RENEWALS_A_SECOND * (tally["seconds"] + 1), name)


class OnTheNewModule(InGuest):
    machine = staticmethod(lambda: MACHINE)

    def test_released_programs_keep_order_beside_new_ones(self):
        tallies = self.keep_order(*callers)
        # Release 1.0.0 has no windows, and 1.1.0 has a kind that is now refused.
        self.assertEqual(those_with("nexts_in_windows", tallies),
                         {*using_todays_library(), *released("1.2.0")})
        self.assertEqual(those_with("fills_in_windows", tallies), set(using_todays_library()))

    def test_programs_without_windows_keep_order_among_themselves(self):
        tallies = self.keep_order(*released("1.0.0"), *released("1.1.0"))
        self.assertEqual(those_with("nexts_in_windows", tallies), set())

    def test_nobody_needs_more_system_calls_than_in_release_1_2(self):
        self.check_system_calls()

    def test_the_released_commands_work(self):
        for version, tree in trees.items():
            command = f"LD_LIBRARY_PATH={tree}/.build/lib {tree}/.build/bin/uuid7"
            with self.subTest(version):
                ids = self.output(f"{command} -n 500; uuid7 -n 500; {command} -n 500").split()
                self.assertEqual(len(ids), 1500)
                self.assertEqual(ids, sorted(set(ids)))
                old, new = (keys(json.loads(self.output(f"{each} status --json")))
                            for each in (command, "uuid7"))
                self.assertTrue(any(key.count(".") > 1 for key in old), old)
                self.assertEqual(old - new, set())


class OnAReleasedModule:
    """Boots the guest with the module of the release that a subclass names."""

    @classmethod
    def machine(cls):
        kernel = kernels.get(MACHINE.kernel)
        tree = trees[cls.version]
        folder = tree / f"kmod-{kernel.release}"
        with locked(folder):
            if not (folder / "uuid7.ko").exists():
                folder.mkdir(exist_ok=True)
                run("cp", "-r", "Kbuild", "module", "uapi", folder, cwd=tree)
                run(*kernel.kbuild(folder, f"-j{JOBS}", "modules"))
        return replace(MACHINE, module=folder / "uuid7.ko")

    def setUp(self):
        super().setUp()
        self.assertEqual(self.output("cat /sys/module/uuid7/version").strip(), self.version)


class OnTheFirstModule(OnAReleasedModule, InGuest):
    version = "1.0.0"

    def test_the_new_library_keeps_order(self):
        self.keep_order(*callers)


class OnTheSecondModule(OnAReleasedModule, InGuest):
    version = "1.1.0"

    def test_the_new_library_keeps_order_beside_its_windows(self):
        self.assertEqual(those_with("nexts_in_windows", self.keep_order(*callers)),
                         set(released("1.1.0")))


class OnTheThirdModule(OnAReleasedModule, InGuest):
    version = "1.2.0"

    def test_the_new_library_keeps_order_and_fills_in_its_windows(self):
        self.assertEqual(those_with("fills_in_windows", self.keep_order(*callers)),
                         set(using_todays_library()))

    def test_the_bound_on_system_calls_is_one_that_this_release_keeps(self):
        self.check_system_calls()


tap.main()
