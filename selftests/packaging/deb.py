#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`make deb`: the five packages, clean under lintian."""

import unittest

import debs
import tap
from tree import BUILD, SRC, run


class Debs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        status = ("git", "-C", SRC, "status", "--porcelain", "--ignored")
        cls.before = run(*status)
        cls.debs = {deb.name.split("_")[0]: deb for deb in debs.build()}
        cls.after = run(*status)

    def test_five_packages_and_nothing_in_the_tree(self):
        self.assertEqual(tuple(self.debs), debs.NAMES)
        self.assertEqual(self.before, self.after)

    def test_lintian(self):
        run("lintian", "--allow-root", "--fail-on", "error,warning",
            *BUILD.glob("deb/work/*.changes"))

    def test_only_the_agent_needs_curl(self):
        self.assertEqual([name for name, deb in self.debs.items() if "libcurl"
                          in run("dpkg-deb", "--field", deb, "Depends")],
                         ["uuid7-lease"])


tap.main()
