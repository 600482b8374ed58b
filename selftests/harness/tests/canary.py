#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each checker of the debug kernel catches a planted bug, and fails the guest."""

import shutil
import unittest
from dataclasses import replace
from pathlib import Path

import kernels
import tap
from guest import Guest
from machine import Machine
from tree import BUILD, Failure, run

FOLDER = BUILD / "kmod/canary"
MACHINE = Machine("debug", root="ram", module=FOLDER / "canary.ko")


class Canary(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shutil.copytree(Path(__file__).parent / "canary", FOLDER,
                        dirs_exist_ok=True)
        run(*kernels.get("debug").kbuild(FOLDER, "modules"))

    def check(self, bug, report):
        with self.assertRaisesRegex(Failure, f"(?s)logged a warning.*{report}"):
            Guest(replace(MACHINE, parameters=f"bug={bug}")).close()

    def test_without_a_bug_it_loads(self):
        with Guest(replace(MACHINE, parameters="")) as guest:
            self.assertIn("canary", guest.run("cat /proc/modules").stdout)

    def test_warn(self):
        self.check("warn", "WARNING: .*canary")

    def test_kasan(self):
        self.check("overrun", "KASAN: slab-out-of-bounds")

    def test_ubsan(self):
        self.check("shift", "UBSAN: shift-out-of-bounds")

    def test_lockdep(self):
        self.check("order", "circular locking dependency")

    def test_atomic_sleep(self):
        self.check("sleep", "sleeping function called from invalid context")


tap.main()
