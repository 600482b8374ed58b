#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests what the built library exports and imports, and the size of its state."""

import os
import platform
import re
import subprocess
import unittest
from pathlib import Path

import tap

SRC = Path(os.environ["UUID7_SRC"])
BUILD = Path(os.environ["UUID7_BUILD"])
LIBRARY = BUILD / "lib/libuuid7.so"
CALLS = set(re.findall(r"^\w[\w *]*\b(uuid7_\w+)\(",
                       (SRC / "userspace/include/uuid7.h").read_text(), re.M))


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    if done.returncode:
        raise AssertionError(f"{argv}: {done.returncode}\n{done.stderr}")
    return done.stdout


def symbols(*options):
    return {line.split()[-1].split("@")[0]
            for line in run("nm", *options).splitlines() if " " in line}


class Symbols(unittest.TestCase):
    def test_exports_just_what_the_header_declares(self):
        self.assertEqual(symbols("-D", "--defined-only", LIBRARY),
                         CALLS | {"LIBUUID7_1.0", "LIBUUID7_1.1", "LIBUUID7_1.2",
                                  "LIBUUID7_1.3"})
        self.assertRegex(run("readelf", "-d", LIBRARY), r"SONAME.*\[libuuid7.so.1\]")

    def test_the_archive_keeps_to_its_prefix(self):
        names = symbols("-g", "--defined-only", LIBRARY.with_suffix(".a"))
        self.assertEqual([name for name in names
                          if not name.startswith(("uuid7_", "__x86."))], [])

    def test_has_no_means_to_print_abort_or_keep_state_per_thread(self):
        banned = re.compile("printf|puts|write|perror|syslog|abort|assert|mutex|sodium"
                            "|^_?exit|^(err|warn)x?$|pthread_(create|key|atfork)|tls")
        imports = symbols("-D", "--undefined-only", LIBRARY)
        self.assertIn("mmap", " ".join(imports))
        self.assertEqual(list(filter(banned.search, imports)), [])

    @unittest.skipUnless(platform.machine() == "x86_64", "needs 4 KiB pages")
    def test_all_its_state_is_under_256_kib(self):
        _, data, bss, *_ = run("size", LIBRARY).splitlines()[1].split()
        self.assertLess(int(data) + int(bss), 256 << 10)


tap.main()
