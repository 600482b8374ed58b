#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Checks how the bindings are built: their versions, and Go's own tests.

calls.py tests what they do.
"""

import json
import re
import tomllib
import unittest

import tap
from driver import OUT, SITE
from tree import SRC, Failure, make, run

[VERSION] = re.findall(r'MODULE_VERSION\("(.*)"\)', (SRC / "module/main.c").read_text())
BINDINGS = SRC / "userspace/bindings"


class Versions(unittest.TestCase):
    """Every package has the module's version.

    Cargo and npm read it from a manifest before any code runs, so there it is a copy.
    """

    def test_wheel(self):
        self.assertTrue((SITE / f"libuuid7-{VERSION}.dist-info").exists())

    def test_crate(self):
        manifest = tomllib.loads((BINDINGS / "rust/Cargo.toml").read_text())
        self.assertEqual(manifest["package"]["version"], VERSION)

    def test_npm_package(self):
        for name in "package.json", "package-lock.json":
            manifest = json.loads((BINDINGS / "node" / name).read_text())
            self.assertEqual(manifest["version"], VERSION, name)


class Go(unittest.TestCase):
    def test_its_own_tests(self):
        make("-f", "Makefile",
             "-f", "selftests/integration/bindings/drivers/drivers.mk", "go-tests")

    def test_a_program_needs_no_shared_library_of_ours(self):
        self.assertNotRegex(run("objdump", "-p", OUT / "go/driver"), "NEEDED.*(uuid7|uring)")

    def test_without_cgo_the_error_says_so(self):
        with self.assertRaisesRegex(Failure, "needs_cgo__set_CGO_ENABLED_to_1"):
            run("go", "build", cwd=SRC / "userspace/bindings/go", env={
                "CGO_ENABLED": "0", "GOCACHE": str(OUT / "go/cache"), "GOPROXY": "off"})


tap.main()
