#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests `make install` and `make uninstall`, and programs built on what they install."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import clients
import pages
import tap
from tree import BUILD, SRC, Failure, run

PREFIX = "opt/ids"
CLIENT = SRC / "selftests/release/packaging/client.c"


def make(*words):
    return run("make", "-C", SRC, f"BUILD={os.path.relpath(BUILD, SRC)}", *words)


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*")
                  if path.is_symlink() or not path.is_dir())


class Installed(unittest.TestCase):
    """Runs the subclass's make target once, with a scratch PREFIX."""

    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.scratch / PREFIX
        make(cls.target, f"PREFIX={cls.prefix}")


class Library(Installed):
    target = "install-lib"

    def client(self, compiler, *options):
        """Builds client.c with the flags from pkg-config, and checks its IDs."""
        flags = run("pkg-config", "--cflags", "--libs", *options, "uuid7",
                    env={"PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig"})
        program = self.scratch / "client"
        run(*compiler, "-Wall", "-Wextra", "-Werror", "-o", program, CLIENT,
            *shlex.split(flags))
        output = run(program, env={"LD_LIBRARY_PATH": f"{self.prefix}/lib"})
        # Whether it uses the module depends on the host, so accept either.
        clients.check(self, output, re.match("(device|process) .*", output)[0])

    def test_c_client(self):
        self.client(["cc", "-std=c99", "-pedantic"])

    def test_cxx_client(self):
        self.client(["c++", "-std=c++11", "-pedantic", "-x", "c++"])

    def test_static_client(self):
        self.client(["cc", "-static"], "--static")


class Everything(Installed):
    target = "install"

    def cmake(self, change=("", "")):
        """Builds the manual's project against a copy of the prefix."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(self.prefix, folder / "moved", symlinks=True)
        shutil.copy(CLIENT, folder / "app.c")
        (folder / "CMakeLists.txt").write_text(
            pages.example("docs/building.md", "cmake").replace(*change))
        run("cmake", "-S", folder, "-B", folder, f"-DCMAKE_PREFIX_PATH={folder}/moved")
        commands = run("make", "-C", folder, "VERBOSE=1")
        self.assertIn(f"{folder}/moved/include", commands)
        output = run(folder / "app", env={"LD_LIBRARY_PATH": ""})
        clients.check(self, output, re.match("(device|process) .*", output)[0])
        return run("readelf", "--dynamic", folder / "app")

    def test_cmake_client(self):
        self.assertIn("[libuuid7.so.1]", self.cmake())

    def test_cmake_static_client(self):
        self.assertNotIn("libuuid7", self.cmake(("::uuid7", "::uuid7_static")))

    def test_cmake_refuses_a_later_version(self):
        asked = re.search(r"uuid7 \d+\.\d+", pages.example("docs/building.md", "cmake"))[0]
        for version in ("1.99", "2.0"):
            with self.assertRaisesRegex(Failure, "compatible"):
                self.cmake((asked, f"uuid7 {version}"))

    def test_commands_run(self):
        version = run("pkg-config", "--modversion",
                      self.prefix / "lib/pkgconfig/uuid7.pc").strip()
        for name in ("uuid7", "uuid7-bench", "uuid7-lease"):
            self.assertIn(version, run(self.prefix / "bin" / name, "--version",
                                       env={"LD_LIBRARY_PATH": ""}))
        self.assertIn("Usage", run(self.prefix / "bin/uuid7", "verify", "--help"))
        for page in self.prefix.glob("share/man/*/*"):
            self.assertIn(f"\n.Os uuid7 {version}\n", page.read_text(), page)

    def test_man_finds_every_command_and_function(self):
        functions = re.findall(r"\b(uuid7_\w+);",
                               (SRC / "userspace/lib/libuuid7.map").read_text())
        self.assertIn("uuid7_next", functions)
        run("man", "-M", self.prefix / "share/man", "--where", "uuid7.1",
            "uuid7.4", "uuid7-bench.1", "uuid7-lease.8", "libuuid7.3",
            *(f"{name}.3" for name in functions))

    def test_man_links_are_names_not_words(self):
        for page in files(self.prefix / "share/man"):
            self.assertRegex(page, r"^man(\d)/(\S*uuid7\S*|ulid|snowflake)\.\1$")

    def test_units_verify(self):
        units = sorted(self.prefix.glob("lib/systemd/system/*"))
        self.assertEqual(len(units), 4)
        done = subprocess.run(["systemd-analyze", "verify", "--man=no", *units],
                              capture_output=True, text=True)
        # A misspelt setting gives only a warning. Ignore those about other units.
        self.assertNotIn("uuid7", done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_services_are_confined(self):
        for unit in self.prefix.glob("lib/systemd/system/*.service"):
            run("systemd-analyze", "security", "--offline=yes",
                "--threshold=35", unit)


class Destdir(unittest.TestCase):
    def setUp(self):
        self.stage = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.words = (f"DESTDIR={self.stage}", f"PREFIX=/{PREFIX}")

    def test_stays_under_prefix_and_uninstalls(self):
        self.addCleanup(os.umask, os.umask(0o077))
        make("install", *self.words)
        installed = files(self.stage)
        for name in ("include/uuid7.h", "include/linux/uuid7.h",
                     "lib/libuuid7.a", "lib/libuuid7.so.1",
                     "share/bash-completion/completions/uuid7"):
            self.assertIn(f"{PREFIX}/{name}", installed)
        for name in installed:
            path = self.stage / name
            self.assertTrue(name.startswith(f"{PREFIX}/"), name)
            self.assertNotIn(bytes(self.stage), path.read_bytes(), name)
            self.assertEqual(path.stat().st_mode & 0o066, 0o044, name)
        make("uninstall", *self.words)
        self.assertEqual(files(self.stage), [])
        self.assertEqual(list(self.stage.rglob("*uuid7*")), [])

    def test_needs_no_kernel_headers(self):
        commands = make("--dry-run", "--always-make", "install", *self.words)
        self.assertRegex(commands, r"userspace/lib/\w+\.c")
        self.assertNotRegex(commands, r"/lib/modules|/usr/src|Kbuild|selftests/")


tap.main()
