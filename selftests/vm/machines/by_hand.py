#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests the two commands by which a person starts a guest: `make run` and boot."""

import os
import re
import tempfile
import time
import unittest
from pathlib import Path

import tap
from guest import Guest
from machine import Machine
from tree import BUILD, CACHE, SRC, make, run


class MakeRun(unittest.TestCase):
    def test_shows_the_rates_and_the_clock_step_as_plain_text(self):
        text = run("make", "run", f"BUILD={os.path.relpath(BUILD, SRC)}",
                   f"CACHE={CACHE}", cwd=SRC)
        self.assertRegex(text, r"\AThe uuid7 module on [ -~\n]*\Z")
        for title in ("One call", "A small fill", "The batch ioctl", ".* stream"):
            self.assertRegex(text, rf"\n{title}.* \d+\.\d +([\d,]+|not counted)\n")
        without, with_module = re.findall(r"([\d,]+) of 2,000 IDs came out of order", text)
        self.assertNotEqual(without, "0")
        self.assertEqual(with_module, "0")

    def test_the_clock_is_set_only_in_a_guest(self):
        """This itself runs in a guest, so that a broken guard does no harm."""
        program = BUILD / "tour/clock-step"
        make(program)
        with Guest() as guest:
            done = guest.run(["env", "-u", "UUID7_GUEST", program])
        self.assertEqual((done.status, done.stdout), (1, ""))
        self.assertIn("only in a guest", done.stderr)


class Boot(unittest.TestCase):
    def test_shares_every_folder_that_is_named(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        folders = [scratch / "a", scratch / "b, with spaces"]
        for folder in folders:
            folder.mkdir()
        run(SRC / "selftests/vm/boot", *(f"--share={folder}" for folder in folders),
            "--", "touch", *(folder / "made" for folder in folders))
        self.assertEqual(sorted(scratch.glob("*/made")),
                         [folder / "made" for folder in folders])

    def test_a_command_survives_the_exit_of_an_orphan(self):
        with Guest(Machine("6.12")) as guest:
            guest.run("sleep 1 &")
            guest.control.sendall(b"exit ")
            time.sleep(2)
            guest.send("7")
            self.assertEqual(guest.wait().status, 7)


tap.main()
