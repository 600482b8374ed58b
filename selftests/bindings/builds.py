#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Every package has the module's version.

Cargo and npm read it from a manifest before any code runs, so there it is a copy.
"""

import json
import re
import tomllib
import unittest

import tap
from driver import SITE
from tree import SRC

[VERSION] = re.findall(r'MODULE_VERSION\("(.*)"\)', (SRC / "module/main.c").read_text())
BINDINGS = SRC / "userspace/bindings"


class Versions(unittest.TestCase):
    def test_wheel(self):
        self.assertTrue((SITE / f"libuuid7-{VERSION}.dist-info").exists())

    def test_crate(self):
        manifest = tomllib.loads((BINDINGS / "rust/Cargo.toml").read_text())
        self.assertEqual(manifest["package"]["version"], VERSION)

    def test_npm_package(self):
        for name in "package.json", "package-lock.json":
            manifest = json.loads((BINDINGS / "node" / name).read_text())
            self.assertEqual(manifest["version"], VERSION, name)


tap.main()
