#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What DKMS is given: the module's sources, and the kernels to build them for.

system.py has the real DKMS build and load them, in the slow tier.
"""

import tempfile
import unittest
from pathlib import Path

import tap
from tree import SRC, run

# DKMS sources its configuration in bash, and matches a release with =~.
ADMITTED = """
. "$0"
for release; do
    if [[ $release =~ $BUILD_EXCLUSIVE_KERNEL ]]; then echo "$release"; fi
done
"""


class Sources(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stage = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("make", "-C", SRC, "install-dkms-sources", f"DESTDIR={stage}")
        cls.sources, = stage.glob("usr/src/uuid7-*")

    def admitted(self, releases):
        return run("bash", "-ec", ADMITTED, self.sources / "dkms.conf", *releases).split()

    def test_they_hold_the_whole_module(self):
        def code(tree):
            return {path.relative_to(tree) for folder in ("module", "uapi")
                    for path in (tree / folder).rglob("*.[ch]")}

        self.assertIn(Path("module/main.c"), code(self.sources))
        self.assertEqual(code(self.sources), code(SRC))

    def test_linux_6_1_and_later_are_admitted(self):
        releases = ["6.1.0-18-amd64", "6.8.0-45-generic", "6.10.3", "6.12.0-55.9.1.el10_0.x86_64",
                    "7.0.0-rc1", "10.0.1"]
        self.assertEqual(self.admitted(releases), releases)

    def test_rhel_9_6_and_later_are_admitted(self):
        releases = ["5.14.0-570.12.1.el9_6.x86_64", "5.14.0-570.12.1.el9_6.aarch64+64k",
                    "5.14.0-570.el9.x86_64", "5.14.0-611.5.1.el9_7.x86_64+rt",
                    "5.14.0-1000.1.1.el9_10.x86_64"]
        self.assertEqual(self.admitted(releases), releases)

    def test_rhel_before_9_6_is_skipped(self):
        self.assertEqual(self.admitted([
            "4.18.0-553.el8_10.x86_64", "5.14.0-70.13.1.el9_0.x86_64",
            "5.14.0-284.11.1.el9_2.x86_64", "5.14.0-427.13.1.el9_4.x86_64",
            "5.14.0-503.570.1.el9_5.x86_64", "5.14.0-569.el9.x86_64"]), [])

    def test_other_old_kernels_are_skipped(self):
        """Some of them are also 5.14, or have a high build number, or say el9."""
        self.assertEqual(self.admitted([
            "5.10.0-28-amd64", "5.14.0-1059-oem", "5.14.21-150500.55.65-default",
            "5.15.0-600.el9uek.x86_64", "6.0.0-6-amd64"]), [])


tap.main()
