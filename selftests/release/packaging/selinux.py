#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Compiles the SELinux label into Debian's policy, and reads the result.

No policy is loaded, so this does not show what an enforcing host does.
"""

import bz2
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap
from debian import Archive
from tree import SRC, cached, run

DEVICES = ("uuid7", "ulid", "snowflake")


def debian_policy(folder):
    Archive().unpack(["selinux-policy-default", "policycoreutils"], folder)
    for module in folder.glob("usr/share/selinux/default/*.pp.bz2"):
        subprocess.run([folder / "usr/libexec/selinux/hll/pp", "-",
                        folder / f"{module.name}.cil"],
                       input=bz2.decompress(module.read_bytes()), check=True)


class Label(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("secilc", "--mls=true", "--multiple-decls", "--disable-neverallow",
            "-o", "policy", "-f", "contexts", SRC / "tools/packaging/uuid7.cil",
            *cached("selinux", debian_policy).glob("*.cil"), cwd=cls.folder)

    def search(self, *words):
        return run("sesearch", *words, "-c", "chr_file", self.folder / "policy")

    def test_the_devices_get_the_label(self):
        contexts = (self.folder / "contexts").read_text()
        made = self.search("--type_trans", "-s", "kernel_t", "-t", "device_t")
        for name in DEVICES:
            self.assertRegex(contexts, rf"/dev/{name}\s+-c\s+\S+:uuid7_device_t")
            self.assertRegex(made, rf'uuid7_device_t "?{name}"?;')

    def test_confined_services_may_read_and_not_write(self):
        for domain in ("httpd_t", "postgresql_t"):
            rules = self.search("--allow", "-s", domain, "-t", "uuid7_device_t")
            self.assertRegex(rules, "getattr ioctl map open read")
            self.assertNotIn("write", rules)


tap.main()
