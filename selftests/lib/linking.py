#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The header, the symbols and uuid7.pc, as a program that uses them meets them."""

import os
import platform
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap

SRC = Path(os.environ["UUID7_SRC"])
BUILD = Path(os.environ["UUID7_BUILD"])
LIBRARY = BUILD / "lib/libuuid7.so"
CALLS = set(re.findall(r"^\w[\w *]*\b(uuid7_\w+)\(",
                       (SRC / "userspace/include/uuid7.h").read_text(), re.M))
CLIENT = """#include <uuid7.h>
int main(void)
{
    struct uuid7_stream *stream;
    uuid7_t id;

    return uuid7_stream_open(&stream, 0) || uuid7_stream_next(stream, &id);
}
"""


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
                         CALLS | {"LIBUUID7_1.0", "LIBUUID7_1.1", "LIBUUID7_1.2"})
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

    def test_the_manual_covers_every_call(self):
        text = (SRC / "docs/man/libuuid7.3").read_text()
        self.assertEqual([call for call in CALLS if call not in text], [])


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("make", "-C", SRC, "install-lib", f"BUILD={os.path.relpath(BUILD, SRC)}",
            f"PREFIX={cls.prefix}", env={"PATH": os.environ["PATH"]})

    def build_and_run(self, *compiler, static=()):
        lib = self.prefix / "lib"
        flags = run("pkg-config", "--cflags", "--libs", *static, "uuid7",
                    env=os.environ | {"PKG_CONFIG_PATH": lib / "pkgconfig"})
        client = self.prefix / "client"
        run(*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "-", *static,
            "-o", client, *flags.split(), input=CLIENT)
        run(client, env={"LD_LIBRARY_PATH": lib})

    def test_c99(self):
        self.build_and_run("cc", "-xc", "-std=c99")

    def test_cplusplus(self):
        self.build_and_run("c++", "-xc++", "-std=c++11")

    def test_static(self):
        self.build_and_run("cc", "-xc", static=["--static"])


tap.main()
