#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The runner must fail whatever is not a clear pass, on the host or in a guest."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import tap
from tree import BUILD, SRC

PASS = "echo 1..1; echo ok 1 fine"
GUEST = "guest:kernel=6.12,root=ram,cpus=1,memory=256"

# A name, its script, and what the runner must say of it.
ANYWHERE = (
    ("passes", PASS, "ok", "1 passed, 0 failed, 0 skipped"),
    ("skips", "echo 1..1; echo 'ok 1 # SKIP no'", "skip", "0 passed, 0 failed, 1"),
    ("skips_all", "echo '1..0 # SKIP no'; exit 4", "skip", "0 passed, 0 failed, 1"),
    ("says_not_ok", "echo 1..1; echo not ok 1", "FAIL", "0 passed, 1 failed"),
    ("is_silent", "true", "FAIL", "0 passed, 1 failed"),
    ("has_no_tests", "echo 1..0", "FAIL", "0 passed, 1 failed"),
    ("has_no_plan", "echo ok 1", "FAIL", "1 passed, 1 failed"),
    ("stops_short", "echo 1..2; echo ok 1", "FAIL", "1 passed, 1 failed"),
    ("bails_out", f"{PASS}; echo 'Bail out!'", "FAIL", "1 passed, 1 failed"),
    ("exits_1", f"{PASS}; exit 1", "FAIL", "1 passed, 1 failed"),
    ("crashes", f"{PASS}; kill -SEGV $$", "FAIL", "1 passed, 1 failed"),
    ("hangs", f"{PASS}; echo exit 0; exec sleep 600", "FAIL", "passed, 1 failed"),
)
IN_A_GUEST = (
    ("warns", f"{PASS}; echo '<4>WARNING: CPU: 0 PID: 1 at x' >/dev/kmsg",
     "FAIL", "1 passed, 1 failed"),
    ("powers_off", f"{PASS}; sleep 1; poweroff -f", "FAIL", "1 passed, 1 failed"),
)

CASES = """
import unittest, tap
class Cases(unittest.TestCase):
    def test_pass(self): pass
    def test_fail(self): self.fail("ok 9")
    def test_skip(self): self.skipTest("no")
    def test_sub(self):
        with self.subTest(1): raise OSError
class Fixture(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_never(self): pass
tap.main()
"""


class Runner(unittest.TestCase):
    def setUp(self):
        # Under the build folder, where a guest's programs may lie.
        self.folder = Path(self.enterContext(
            tempfile.TemporaryDirectory(dir=BUILD)), "judged")
        self.folder.mkdir()

    def script(self, name, text, interpreter="/bin/sh"):
        path = self.folder / name
        path.write_text(f"#!{interpreter}\n{text}\n")
        path.chmod(0o755)
        return path

    def run_plan(self, text):
        (self.folder / "plan").write_text(text)
        return subprocess.run([SRC / "selftests/run", self.folder],
                              capture_output=True, text=True)

    def check(self, where, cases):
        done = self.run_plan("".join(
            f"quick {where} {1 if name == 'hangs' else 120} "
            f"{self.script(name, text)}\n" for name, text, _, _ in cases))
        for name, _, word, counts in cases:
            self.assertRegex(done.stdout, re.compile(
                rf"^{word} .*/{name} \[.*{counts}", re.MULTILINE))
        self.assertIn("no verdict within 1 s", done.stdout)
        self.assertEqual(done.returncode, 1)
        return done.stdout

    def test_on_the_host(self):
        self.assertRegex(self.check("host", ANYWHERE),
                         r"\n[67] passed, 9 failed, 2 skipped\n$")

    def test_in_a_guest(self):
        output = self.check(GUEST, ANYWHERE + IN_A_GUEST)
        self.assertIn("the kernel logged a warning", output)
        self.assertIn("the guest ended without a verdict", output)

    def test_a_clean_run_exits_0(self):
        done = self.run_plan(f"quick host 60 {self.script('passes', PASS)}\n"
                             "slow host 60 /bin/false\n")
        self.assertEqual(done.stdout.splitlines()[-1],
                         "1 passed, 0 failed, 0 skipped")
        self.assertEqual(done.returncode, 0)

    def test_a_missing_program_fails(self):
        done = self.run_plan("quick host 60 absent\n")
        self.assertIn("0 passed, 1 failed", done.stdout)

    def test_unittest_outcomes_reach_the_totals(self):
        done = self.run_plan(
            f"quick host 60 {self.script('cases', CASES, sys.executable)}\n")
        self.assertEqual(done.stdout.splitlines()[-1],
                         "1 passed, 3 failed, 1 skipped")

    def test_a_bad_plan_line_is_named(self):
        for line in ("fast host 1 x", "quick host x", "quick moon 1 x",
                     "quick guest:kernel=2.4 1 x", "quick guest:cpus=two 1 x"):
            done = self.run_plan(f"# comment\n{line}\n")
            self.assertIn("plan:2: ", done.stderr)
            self.assertEqual(done.returncode, 1)


tap.main()
