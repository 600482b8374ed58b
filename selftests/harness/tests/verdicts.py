#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The runner must fail whatever is not a clear pass, on the host or in a guest."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import tap
from emulator import TRIES, is_stale_breakpoint
from tree import BUILD, CACHE, SRC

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

OOPS = """int3: 0000 [#1] PREEMPT SMP NOPTI
RIP: 0010:syscall_trace_enter+0x5e/0x1b0
Code: 48 89 df 0f <1f> 44 00 00
Call Trace:"""

# Its last test meets a fault of the emulator, as often as the file `left` says.
UNLUCKY = """
import pathlib, sys, unittest, tap
from emulator import EmulatorFault
left = pathlib.Path(__file__).with_name("left")
class Cases(unittest.TestCase):
    def test_a_fails(self): self.fail()
    def test_b_passes(self): pass
    def test_c_unlucky(self):
        if left.read_text():
            left.write_text(left.read_text()[1:])
            raise EmulatorFault("the oops")
tap.main()
"""

HARNESS = """
#include <kselftest_harness.h>
TEST(passes) {}
TEST(skips) { SKIP(return, "no"); }
TEST_HARNESS_MAIN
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

    def run_plan(self, text, ci=""):
        (self.folder / "plan").write_text(text)
        return subprocess.run([SRC / "selftests/run", self.folder],
                              env=os.environ | {"CI": ci},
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

    def test_a_missing_program_fails(self):
        done = self.run_plan("quick host 60 absent\n")
        self.assertIn("0 passed, 1 failed", done.stdout)

    def test_unittest_outcomes_reach_the_totals(self):
        done = self.run_plan(
            f"quick host 60 {self.script('cases', CASES, sys.executable)}\n")
        self.assertEqual(done.stdout.splitlines()[-1],
                         "1 passed, 3 failed, 1 skipped")

    def test_in_ci_only_a_declared_skip_passes(self):
        skips = self.script("skips", "echo 1..1; echo 'ok 1 x # SKIP no vectors'")
        everything = self.script("all", "echo '1..0 # SKIP no vectors'; exit 4")
        for declared, failed in (("", 2), ("may-skip host no vec", 0),
                                 ("may-skip host no module", 2),
                                 ("may-skip guest no vectors", 2)):
            done = self.run_plan(f"quick host 60 {skips}\n{declared}\n"
                                 f"quick host 60 {everything}\n", ci="true")
            self.assertIn(f" {failed} failed", done.stdout.splitlines()[-1])
            self.assertEqual(done.returncode, bool(failed))

    def test_filters_must_match_and_skips_alone_are_a_skip(self):
        script = self.script("cases", CASES, sys.executable)
        program = self.folder / "program"
        subprocess.run(
            ["cc", "-xc", "-", "-o", program, f"-I{SRC}/selftests/harness",
             f"-isystem{CACHE}/linux-tools/tools/testing/selftests"],
            input=HARNESS, text=True, check=True)
        for words, status in (([script, "test_pass", "test_skip"], 0),
                              ([script, "test_skip"], 4),
                              ([script, "test_pass", "absent"], 1),
                              ([program], 0), ([program, "-T", "passes"], 4),
                              ([program, "-t", "passes", "-t", "absent"], 1),
                              ([program, "-V", "absent"], 1)):
            done = subprocess.run(words, capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done)
            self.assertEqual("no test matches" in done.stdout, status == 1)

    def test_only_the_kernels_own_stale_breakpoint_is_the_emulators(self):
        self.assertTrue(is_stale_breakpoint(OOPS))
        for report in (OOPS.replace("0x1b0", "0x1b0 [uuid7]"),
                       OOPS.replace("syscall_trace_enter+0x5e/0x1b0", "0xffc0de"),
                       OOPS.replace("0f <", "cc <"),
                       OOPS.replace("int3", "invalid opcode"),
                       f"WARNING: CPU: 0 PID: 1 at x\n{OOPS}"):
            self.assertFalse(is_stale_breakpoint(report), report)

    def test_a_retry_is_counted_and_hides_no_failure(self):
        script = self.script("unlucky", UNLUCKY, sys.executable)
        for tests, faults, retries, totals in (
                ("passes unlucky", 1, 1, "2 passed, 0 failed"),
                ("fails unlucky", 1, 0, "0 passed, 2 failed"),
                ("passes unlucky", TRIES, TRIES - 1, "1 passed, 1 failed")):
            (self.folder / "left").write_text("x" * faults)
            done = self.run_plan(f"quick host 60 {script} {tests}\n")
            self.assertIn(f"\n{retries} retried after a fault of the emulator\n"
                          f"{totals}, 0 skipped\n", done.stdout)
            logs = list(map(Path, re.findall("; see (.*)", done.stderr)))
            self.assertEqual(len(logs), retries)
            for log in logs:
                self.assertIn("the oops", log.read_text())
                log.unlink()

    def test_a_bad_plan_line_is_named(self):
        for line in ("fast host 1 x", "quick host x", "quick moon 1 x",
                     "quick guest:kernel=2.4 1 x", "quick guest:cpus=two 1 x",
                     "may-skip host", "may-skip moon no"):
            done = self.run_plan(f"# comment\n{line}\n")
            self.assertIn("plan:2: ", done.stderr)
            self.assertEqual(done.returncode, 1)


tap.main()
