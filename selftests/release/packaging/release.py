#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`make dist`, `make check` and `make help`."""

import os
import re
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

import artifacts
import kernels
import pages
import tap
from judge import Tally, judge
from tree import CACHE, JOBS, SRC, run

OFFLINE = SRC / "selftests/harness/offline"


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Tarball(Case):
    def test_it_holds_the_sources_under_the_version(self):
        version = run("uuid7", "--version").split()[-1]
        packed = artifacts.make_tarball(self.folder)
        self.assertEqual(packed.name, f"uuid7-{version}.tar.gz")
        with tarfile.open(packed) as archive:
            self.assertEqual({(member.uid, member.gid, member.uname)
                              for member in archive}, {(0, 0, "")})
        tree = artifacts.unpack(packed, self.folder / "tree")
        self.assertEqual(tree.name, f"uuid7-{version}")
        self.assertTrue(os.access(tree / "selftests/vm/boot", os.X_OK))
        self.assertEqual([path for path in tree.rglob("*") if not path.exists()
                          or path.name in (".git", ".build", "__pycache__")], [])

    def test_it_makes_itself_again_whatever_the_dates_modes_and_litter(self):
        first = artifacts.make_tarball(self.folder / "first")
        self.addCleanup(os.umask, os.umask(0o077))
        tree = artifacts.unpack(first, self.folder / "tree")
        run("chmod", "-R", "go=", tree)
        for name in ("Makefile", "module/main.c", "module/main.o"):
            (tree / name).touch()
        second = artifacts.make_tarball(self.folder / "second", tree, TZ="Asia/Tokyo")
        self.assertTrue(first.read_bytes() == second.read_bytes())


class Help(unittest.TestCase):
    def test_it_names_real_targets_and_all_that_the_manual_does(self):
        lines = re.findall(r"(?m)^  ([a-z][a-z, -]*?)(?:  |$)",
                           run("make", "-s", "-C", SRC, "help"))
        listed = set(", ".join(lines).split(", "))
        real = set(re.search(r"(?m)^\.PHONY: (.*)", run(
            "make", "-C", SRC, "--print-data-base", "help"))[1].split())
        named = {word for page in pages.PAGES for word in
                 re.findall(r"(?:`|\$ |sudo )make ([a-z-]+)", page.read_text())}
        self.assertEqual(listed - real, set())
        self.assertIn("dist", named)
        self.assertEqual({name for name in named & real - listed
                          if not name.startswith("lint-")}, {"help"})


class Harness(Case):
    """The test harness that `make check` uses in place of the kernel's."""

    def verdict(self, tests, *arguments):
        source = self.folder / "test.c"
        source.write_text(f"#include <kselftest_harness.h>\n{tests}\nTEST_HARNESS_MAIN")
        run("cc", f"-I{OFFLINE}", "-o", self.folder / "test", source)
        done = subprocess.run([self.folder / "test", *arguments],
                              capture_output=True, text=True)
        return judge(done.stdout, done.returncode)[0]

    def test_every_way_to_fail_fails(self):
        bodies = [f"{kind}_{check};" for kind in ("EXPECT", "ASSERT") for check in (
            "EQ(1, 2)", "NE(1, 1)", "LT(1, 1)", "LE(2, 1)", "GT(1, 1)", "GE(1, 2)",
            "TRUE(0)", "FALSE(2)", 'STREQ("a", "b")')]
        bodies += ["abort();", "exit(1);", "exit(KSFT_SKIP);",
                   "EXPECT_TRUE(0); exit(0);", 'EXPECT_TRUE(0); SKIP(return, "x");']
        self.assertEqual(
            self.verdict("".join(f"TEST(t{index}) {{ {body} }}\n"
                                 for index, body in enumerate(bodies))),
            Tally(failed=len(bodies)))
        self.assertEqual(self.verdict("TEST(a) {}", "-t", "absent"), Tally(failed=1))

    def test_it_has_what_the_library_tests_use(self):
        run("make", "-C", SRC / "selftests/lib", f"-j{JOBS}", "OFFLINE=1", "WERROR=1",
            "--eval=%.c.check: %.c; $(CC) $(CPPFLAGS) $(CFLAGS) -fsyntax-only $<",
            f"BUILD={self.folder}",
            *(f"{path.name}.check" for path in SRC.glob("selftests/lib/*.c")))


class Unpacked(Case):
    def setUp(self):
        super().setUp()
        self.tree = artifacts.unpack(artifacts.make_tarball(self.folder), self.folder / "tree")

    def test_check_needs_no_root_network_or_download(self):
        nobody = []
        if os.geteuid():
            alone = ["unshare", "--net", "--map-current-user"]
        else:
            run("chown", "-R", "nobody:", self.folder)
            alone, nobody = ["unshare", "--net"], ["runuser", "-u", "nobody", "--"]
        self.assertRegex(
            run(*alone, *nobody, "env", "-i", "PATH=/usr/bin:/bin", "make", "check",
                cwd=self.tree), r"(?m)^[1-9]\d\d+ passed, 0 failed")
        self.assertFalse((self.tree / ".build/cache").exists())

    def test_everything_builds(self):
        run("make", f"-j{JOBS}", "BUILD=.build", f"CACHE={CACHE}", "all", "postgresql",
            "sqlite", "nginx", "wheel", "crate", "npm-package", "bench-programs",
            cwd=self.tree)
        run(*kernels.get("6.12").kbuild(self.tree, f"-j{JOBS}", "modules"))
        for pattern in ("uuid7.ko", ".build/dist/*.whl", ".build/dist/*.tgz"):
            self.assertTrue(list(self.tree.glob(pattern)), pattern)


tap.main()
