#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""libuuid7.so against its recorded symbols, versions and types."""

import platform
import subprocess
import unittest

import baseline
from tree import BUILD, SRC, run

LIBRARY = BUILD / "lib/libuuid7.so.1"
RECORD = baseline.FOLDER / "libuuid7.xml"
PUBLIC = SRC / "userspace/include"


def gather():
    return run("abidw", "--no-corpus-path", "--no-comp-dir-path",
               "--no-show-locs", "--no-elf-needed", "--type-id-style", "hash",
               "--exported-interfaces-only", "--drop-private-types",
               "--headers-dir", PUBLIC, LIBRARY).splitlines()


class Library(unittest.TestCase):
    @unittest.skipUnless(platform.machine() == "x86_64", "recorded on x86-64")
    def test_abidiff(self):
        # Without debug information abidiff would compare the names alone.
        self.assertIn(".debug_info", run("readelf", "-S", LIBRARY))
        done = subprocess.run(
            ["abidiff", "--no-default-suppression", "--exported-interfaces-only",
             "--drop-private-types", "--headers-dir2", PUBLIC, RECORD, LIBRARY],
            capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_record_has_each_signature_and_no_path(self):
        text = RECORD.read_text()
        self.assertEqual(text.count(" elf-symbol-id="), text.count("<elf-symbol "))
        self.assertNotIn("='/", text)


baseline.main(gather)
