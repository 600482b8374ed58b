#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lint's own rules and its memory, on a made-up tree."""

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
                     "tools/bench/a.h", "tools/bench/programs/a.h",
                     "selftests/harness/standin/a.h", "userspace/bindings/go/a.h"):
            write(name)
        for name, included, allowed in (
                ("tools/cli/formats/x.c", '"../a.h"', True),
                ("tools/cli/x.c", '"../common/a.h"', True),
                ("tools/cli/x.c", "<uuid7.h>", True),
                ("tools/cli/x.c", "<stdio.h>", True),
                ("userspace/lib/x.c", '"core/a.h"', True),
                ("module/x.c", '"core/a.h"', True),
                ("selftests/lib/x.c", '"../../module/a.h"', True),
                ("tools/bench/programs/x.c", '"core/a.h"', True),
                ("tools/bench/programs/x.c", '"../a.h"', True),
                ("tools/bench/programs/x.c",
                 '"../../../selftests/harness/standin/a.h"', True),
                ("userspace/plugins/nginx/x.c", "<uuid7.h>", True),
                ("tools/bench/x.c", '"core/a.h"', False),
                ("tools/bench/x.c", '"programs/a.h"', False),
                ("tools/bench/programs/x.c", '"../../../module/a.h"', False),
                ("tools/cli/x.c", '"core/a.h"', False),
                ("tools/lease/x.c", '"a.h"', False),
                ("userspace/plugins/nginx/x.c", '"core/a.h"', False),
                ("userspace/plugins/nginx/x.c", '"../../lib/a.h"', False),
                ("userspace/bindings/node/x.c", '"../go/a.h"', False),
                ("userspace/examples/x.c", '"../../tools/common/a.h"', False),
                ("tools/lease/x.c", '"../cli/a.h"', False),
                ("tools/common/x.c", '"../cli/a.h"', False),
                ("tools/cli/x.c", '"../../userspace/lib/a.h"', False),
                ("tools/cli/x.c", '"../../module/core/a.h"', False),
                ("tools/cli/x.c", "<t.h>", False),
                ("userspace/lib/x.c", '"../../module/a.h"', False),
                ("module/core/x.h", '"../a.h"', False),
                ("module/x.c", "<uuid7.h>", False)):
            with self.subTest(name=name, included=included):
                found = rules.includes(write(name, f"#include {included}\n"))
                self.assertEqual(not found, allowed)

    def test_imports_go_one_way(self):
        for name in ("tools/testbed/guest.py", "tools/bench/suite/lab.py",
                     "selftests/harness/tap.py", "selftests/own/lab.py"):
            write(name)
        for name, text, allowed in (
                ("selftests/cli/x.py", "from guest import Guest", True),
                ("selftests/cli/x.py", "import tap", True),
                ("selftests/own/x.py", "import lab", True),
                ("tools/bench/suite/x.py", "import guest, lab", True),
                ("selftests/cli/x.py", "from lab import Row", False),
                ("tools/testbed/x.py", "import os, lab", False),
                ("tools/bench/suite/x.py", "import tap", False)):
            with self.subTest(name=name, text=text):
                self.assertEqual(not rules.imports(write(name, text)), allowed)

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
        for name, text, allowed in (
                ("module/x.c", tag + rules.DUAL, True),
                ("module/x.c", tag + "GPL-2.0-only", False),
                ("module/x.c", "int x;", False),
                ("uapi/x.h", tag + rules.DUAL, False),
                ("selftests/x.c", tag + "GPL-2.0-only" + harness, True),
                ("selftests/x.c", tag + rules.DUAL + harness, False)):
            with self.subTest(name=name, text=text):
                self.assertEqual(not rules.licence(write(name, text)), allowed)


tap.main()
