#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Both headers: every constant, ioctl number, struct size and field.

The names come from the headers' text and the values from the compiler. The
recorded values are then asserted at compile time, for 32 and for 64 bits.
"""

import platform
import re
import tempfile
import unittest
from pathlib import Path

import baseline
from tree import SRC, run

HEADERS = {"linux/uuid7.h": SRC / "uapi", "uuid7.h": SRC / "userspace/include"}
PRELUDE = """
#include <stddef.h>
#include <uuid7.h>
#define FIELD_SIZE(type, field) sizeof(((type *)0)->field)
"""
# -m32 looks for <asm/types.h> in a link that only gcc-multilib adds.
WIDTHS = ([["-m64"], ["-m32", "-idirafter/usr/include/x86_64-linux-gnu"]]
          if platform.machine() == "x86_64" else [[]])


def expressions():
    for name, folder in HEADERS.items():
        text = re.sub(r"/\*.*?\*/", "", (folder / name).read_text(), flags=re.S)
        yield from re.findall(r"^#define (UUID7_\w+)[ \t]+\S", text, re.M)
        for tag, body, typedef in re.findall(
                r"(struct \w*) ?{(.*?)} ?(\w*);", text, re.S):
            kind = typedef or tag
            yield from (f"sizeof({kind})", f"_Alignof({kind})")
            for field in re.findall(r"(\w+)(?:\[\w+\])?;", body):
                yield f"offsetof({kind}, {field})"
                yield f"FIELD_SIZE({kind}, {field})"


def compile_text(text, *options, execute=False):
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "probe.c"), Path(folder, "probe")
        source.write_text(text)
        run("cc", "-Wall", "-Wextra", "-Werror",
            *(f"-I{folder}" for folder in HEADERS.values()), *options, source,
            *(["-o", program] if execute else ["-fsyntax-only"]))
        return run(program) if execute else None


def gather():
    prints = "".join(
        f'printf("%s == %#llx\\n", "{text}", (unsigned long long)({text}));\n'
        for text in expressions())
    return compile_text(f"{PRELUDE}#include <stdio.h>\nint main(void) {{{prints}}}",
                        execute=True).splitlines()


class Headers(unittest.TestCase):
    def test_all_is_recorded(self):
        baseline.check(self, "headers", gather())

    def test_32_and_64_bits_agree_with_the_record(self):
        asserts = "".join(f'_Static_assert({line}, "{line}");\n'
                          for line in baseline.read("headers"))
        for width in WIDTHS:
            compile_text(PRELUDE + asserts, *width)

    def test_no_implicit_padding(self):
        for width in WIDTHS:
            compile_text("#include <uuid7.h>\n", "-Wpadded", *width)

    def test_each_stands_alone_in_c_and_cxx(self):
        for name in HEADERS:
            for language, standard in (("c", "c90"), ("c", "c17"),
                                       ("c++", "c++11"), ("c++", "c++20")):
                with self.subTest(header=name, standard=standard):
                    compile_text(f"#include <{name}>\n" * 2, "-pedantic",
                                 f"-std={standard}", "-x", language)


baseline.main(gather)
