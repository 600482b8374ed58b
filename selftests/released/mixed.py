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

RELEASES = {"1.0.0": "fc73323", "1.1.0": "3f88b05"}
OUTPUT = BUILD / "selftests/released"
MACHINE = Machine()
SOURCES = [Path(__file__).with_name("caller.c"),
           *(SRC / f"selftests/support/{name}.c"
             for name in ("base", "ids", "checker"))]


# For each name, the command that runs a caller; for each version, its tree.
callers, trees = {}, {}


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


def setUpModule():
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for version, commit in RELEASES.items():
        trees[version] = tree = build_release(commit)
        libraries = tree / ".build/lib"
        for kind, words in (("shared", ["-luuid7"]),
                            ("static", ["-static", "-luuid7", "-luring", "-lsodium"])):
            run("cc", "-O2", "-D_GNU_SOURCE", f"-I{SRC}/uapi",
                f"-I{tree}/userspace/include", *SOURCES, f"-L{libraries}", *words,
                "-o", OUTPUT / f"{version}-{kind}")
        # One binary serves both shared libraries, as it would through an upgrade.
        for name, path, kind in (("static", "", "static"), ("shared", libraries, "shared"),
                                 ("upgraded", BUILD / "lib", "shared")):
            callers[f"{version}-{name}"] = shlex.join(
                ["env", f"LD_LIBRARY_PATH={path}", f"{OUTPUT}/{version}-{kind}"])


def named(*kinds):
    return [f"{version}-{kind}" for version in RELEASES for kind in kinds]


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
        """Runs callers together; gives how many of each one's IDs had a writer's count."""
        script = ['cd "$(mktemp -d)"']
        for caller, name in enumerate(names):
            # One that fails must not leave the others waiting for it.
            script.append(f"({callers[name]} . {caller} {len(names)} "
                          f">{caller} || kill $$) &")
        script += ["wait", f"cat {' '.join(map(str, range(len(names))))}"]
        counts = [int(word) for word in self.output("\n".join(script)).split()]
        self.assertEqual(len(counts), len(names))
        print("# IDs with a writer's count:", dict(zip(names, counts)))
        return dict(zip(names, counts))


class OnTheNewModule(InGuest):
    machine = staticmethod(lambda: MACHINE)

    def test_released_programs_keep_order_beside_new_ones(self):
        for name, count in self.keep_order(*callers).items():
            self.assertEqual(count > 0, name in named("upgraded"), name)

    def test_released_programs_keep_order_among_themselves(self):
        self.assertFalse(any(self.keep_order(*named("static", "shared")).values()))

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
        for name, count in self.keep_order(*callers).items():
            self.assertEqual(count > 0, name in ("1.1.0-static", "1.1.0-shared"), name)


tap.main()
