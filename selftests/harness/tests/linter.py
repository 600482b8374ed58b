#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lint's own rules report each fault in a made-up tree, and its memory hides none."""

import contextlib
import sys
import tempfile
import unittest
from pathlib import Path

import tap
from tree import SRC

sys.path.append(str(SRC / "tools/lint"))
import memory
import rules


def write(name, text=""):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


class Rules(unittest.TestCase):
    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(contextlib.chdir(folder))

    def test_includes_go_one_way(self):
        for name in ("uapi/linux/uuid7.h", "userspace/include/uuid7.h",
                     "userspace/lib/a.h", "module/a.h", "module/core/a.h",
                     "tools/common/a.h", "tools/cli/a.h", "selftests/harness/t.h",
                     "tools/bench/programs/a.h", "userspace/bindings/go/a.h"):
            write(name)
        for name, included in (
                ("tools/bench/x.c", '"core/a.h"'),
                ("tools/bench/x.c", '"programs/a.h"'),
                ("tools/bench/programs/x.c", '"../../../module/a.h"'),
                ("tools/cli/x.c", '"core/a.h"'),
                ("tools/lease/x.c", '"a.h"'),
                ("userspace/plugins/nginx/x.c", '"core/a.h"'),
                ("userspace/plugins/nginx/x.c", '"../../lib/a.h"'),
                ("userspace/bindings/node/x.c", '"../go/a.h"'),
                ("userspace/examples/x.c", '"../../tools/common/a.h"'),
                ("tools/lease/x.c", '"../cli/a.h"'),
                ("tools/common/x.c", '"../cli/a.h"'),
                ("tools/cli/x.c", '"../../userspace/lib/a.h"'),
                ("tools/cli/x.c", '"../../module/core/a.h"'),
                ("tools/cli/x.c", "<t.h>"),
                ("userspace/lib/x.c", '"../../module/a.h"'),
                ("module/core/x.h", '"../a.h"'),
                ("module/x.c", "<uuid7.h>")):
            with self.subTest(name=name, included=included):
                self.assertTrue(rules.includes(write(name, f"#include {included}\n")))

    def test_imports_go_one_way(self):
        for name in ("tools/bench/suite/lab.py", "selftests/harness/tap.py"):
            write(name)
        for name, text in (
                ("selftests/cli/x.py", "from lab import Row"),
                ("tools/testbed/x.py", "import os, lab"),
                ("tools/bench/suite/x.py", "import tap")):
            with self.subTest(name=name, text=text):
                self.assertTrue(rules.imports(write(name, text)))

    def test_a_clean_check_is_run_again_only_after_a_change(self):
        source = write("x.c", '#include "x.h"\n')

        def check(header, complaints, *options):
            write("x.h", header)
            return memory.remembered(Path("memory"), ["gcc", *options],
                                     memory.with_headers(source, []),
                                     lambda: complaints)

        self.assertEqual(check("int a;", ["bad"]), ["bad"])
        self.assertEqual(check("int a;", ["bad"]), ["bad"])
        self.assertEqual(check("int a;", []), [])
        self.assertEqual(check("int a;", ["not run"]), [])
        self.assertEqual(check("int b;", ["bad"]), ["bad"])
        self.assertEqual(check("int a;", ["bad"], "-O2"), ["bad"])

    def test_licence_tags(self):
        tag = "// SPDX-License-Identifier: "
        harness = "\n#include <kselftest_harness.h>"
        for name, text in (
                ("module/x.c", tag + "GPL-2.0-only"),
                ("module/x.c", "int x;"),
                ("uapi/x.h", tag + rules.DUAL),
                ("selftests/x.c", tag + rules.DUAL + harness)):
            with self.subTest(name=name, text=text):
                self.assertTrue(rules.licence(write(name, text)))


tap.main()
