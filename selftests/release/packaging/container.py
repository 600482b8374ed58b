#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The nodes and the library as a rootless container has them.

An ordinary user makes user and mount namespaces, covers /dev with a tmpfs that
holds only the nodes it binds, and loses io_uring.
"""

import errno
import os
import signal
import subprocess
import tempfile
import unittest

import clients
import tap

NOBODY = 65534
NODES = ("uuid7", "ulid", "snowflake")
HELPERS = f"{os.environ['UUID7_BUILD']}/selftests/release/packaging"

ENTER = """
mount -n -t tmpfs tmpfs "$0"
for node in null $NODES; do
    : >"$0/$node"
    mount -n --bind "/dev/$node" "$0/$node"
done
mount -n --rbind "$0" /dev
exec "$@"
"""


def read_id():
    with open("/dev/uuid7", "rb", buffering=0) as node:
        return node.read(37).decode().strip()


@unittest.skipUnless(os.environ.get("UUID7_GUEST"), "needs a guest")
class Container(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # The build may lie in a home that others cannot enter.
        cls.folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        build = os.environ["UUID7_BUILD"]
        subprocess.run(["install", "-m755", f"{HELPERS}/client",
                        f"{HELPERS}/no_uring", f"{build}/libexec/uuid7/uuid7-full",
                        f"{build}/lib/libuuid7.so.1", cls.folder], check=True)
        os.rename(f"{cls.folder}/uuid7-full", f"{cls.folder}/uuid7")
        os.mkdir(f"{cls.folder}/dev")
        os.chmod(cls.folder, 0o755)

    def inside(self, script, nodes=NODES, block="errno"):
        return subprocess.run(
            ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec",
             ENTER, f"{self.folder}/dev", "no_uring", block, "sh", "-ec", script],
            user=NOBODY, group=NOBODY, extra_groups=[], cwd="/", text=True,
            capture_output=True, env={
                "PATH": f"{self.folder}:/usr/bin:/bin", "NODES": " ".join(nodes),
                "LD_LIBRARY_PATH": self.folder})

    def output(self, script, **options):
        done = self.inside(script, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_nodes_and_library_share_the_hosts_order(self):
        before = read_id()
        output = self.output(
            "head -qn1 /dev/uuid7 /dev/ulid /dev/snowflake; client")
        after = read_id()
        text, ulid, snowflake, rest = output.split("\n", 3)
        ids = clients.check(self, rest, f"device ioctl {-errno.EPERM}")
        self.assertTrue(before < text < ids[1000] < ids[-1] < after)
        self.assertRegex(ulid, "^[0-7][0-9A-HJKMNP-TV-Z]{25}$")
        self.assertEqual(int(snowflake) >> 12 & 1023, 1)

    def test_only_streams_try_io_uring(self):
        done = self.inside("uuid7 -n 1000; uuid7 -t snowflake; exec client",
                           block="kill")
        self.assertEqual(len(done.stdout.split()), 1001, done.stderr)
        self.assertEqual(done.returncode, -signal.SIGSYS)

    def test_root_inside_cannot_administer(self):
        done = self.inside("uuid7 floor 03bb2cc3-d800-7000-8000-000000000000")
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn("/dev/uuid7", done.stderr)
        self.assertLess(read_id(), "03bb2cc3")

    def test_without_the_nodes_it_falls_back_and_says_why(self):
        done = self.inside("client; uuid7 status --check >&2", nodes=())
        clients.check(self, done.stdout, f"process process {-errno.ENOENT}")
        self.assertEqual(done.returncode, 1)
        self.assertIn("--device", done.stderr)


tap.main()
