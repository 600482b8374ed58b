#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`make deb`: the packages, clean under lintian."""

import re
import tempfile
import unittest

import artifacts
import tap
from tree import BUILD, SRC, run


class Debs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        status = ("git", "-C", SRC, "status", "--porcelain", "--ignored")
        cls.before = run(*status)
        cls.debs = artifacts.build_debs()
        cls.after = run(*status)

    def test_every_package_and_nothing_in_the_tree(self):
        self.assertCountEqual(self.debs, artifacts.MAIN_DEBS + artifacts.PLUGIN_DEBS)
        self.assertEqual(self.before, self.after)

    def test_lintian(self):
        run("lintian", "--allow-root", "--fail-on", "error,warning",
            *BUILD.glob("deb/work/*.changes"))

    def test_only_the_agent_needs_curl(self):
        self.assertEqual([name for name, deb in self.debs.items() if "libcurl"
                          in run("dpkg-deb", "--field", deb, "Depends")],
                         ["uuid7-lease"])

    def test_files_are_where_their_hosts_look(self):
        for name, path in (
                ("postgresql-15-uuid7", "lib/postgresql/15/lib/uuid7.so"),
                ("postgresql-15-uuid7", "15/extension/uuid7.control"),
                ("postgresql-15-uuid7", "15/extension/uuid7--1.1--1.2.sql"),
                ("uuid7-tools", "docs/public-ids.md"),
                ("libnginx-mod-http-uuid7", "modules/ngx_http_uuid7_module.so"),
                ("libnginx-mod-http-uuid7", "mod-http-uuid7.conf"),
                ("libuuid7-dev", "include/uuid7.hpp"),
                ("libuuid7-dev", "cmake/uuid7/uuid7Config.cmake"),
                ("uuid7-tools", "libexec/uuid7/uuid7-full"),
                ("uuid7-dkms", "examples/kubernetes/pod.yaml"),
                ("uuid7-dkms", "selinux/packages/uuid7.cil"),
                ("uuid7-tools", "lib/systemd/system/uuid7-floor.service")):
            self.assertIn(f"/{path}\n", run("dpkg-deb", "-c", self.debs[name]))
        self.assertIn("nginx-abi", run(
            "dpkg-deb", "--field", self.debs["libnginx-mod-http-uuid7"], "Depends"))

    def test_the_development_package_has_every_example(self):
        listing = run("dpkg-deb", "-c", self.debs["libuuid7-dev"])
        self.assertCountEqual(
            re.findall(r"(?m)/examples/(\S+)$", listing),
            {path.name for path in SRC.glob("userspace/examples/*")} - {"build.mk"})

    def test_sqlite_loads_the_packaged_extension(self):
        root = self.enterContext(tempfile.TemporaryDirectory())
        run("dpkg-deb", "-x", self.debs["libsqlite3-mod-uuid7"], root)
        self.assertEqual(run(
            "sqlite3", ":memory:",
            f".load {root}/usr/lib/x86_64-linux-gnu/sqlite3/uuid7",
            "SELECT length(uuid7())"), "36\n")


tap.main()
