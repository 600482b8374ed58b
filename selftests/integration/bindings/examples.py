#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the examples for Java and rsyslog, as `make install` ships them.

loggers.py runs the recipes for loggers, and selftests/lib/examples.py the rest.
"""

import shutil
import socket
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path

import tap
from tree import SRC, run


def wait_for(condition):
    """Has no time limit of its own: the runner's ends a wait that never succeeds."""
    while not condition():
        time.sleep(0.05)


class Examples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("make", "-C", SRC, "install-examples", f"PREFIX={cls.folder}")
        cls.shipped = cls.folder / "share/doc/uuid7/examples"

    def setUp(self):
        self.first = run("uuid7").strip()

    def check(self, lines, count):
        """Each line must start with a new ID, in order with those made around the test."""
        ids = [self.first, *(line.split()[0] for line in lines), run("uuid7").strip()]
        self.assertEqual([uuid.UUID(id).version for id in ids], [7] * (count + 2))
        self.assertEqual(ids, sorted(set(ids)))

    def test_java(self):
        self.check(run("java", "-cp", "/usr/share/java/jna.jar",
                       self.shipped / "Uuid7.java").splitlines(), 5)

    def test_rsyslog(self):
        path, log, config = (self.folder / name for name in ("socket", "log", "conf"))
        config.write_text(
            f'module(load="imuxsock" SysSock.Name="{path}")\n' +
            (self.shipped / "rsyslog.conf").read_text()
            .replace("/usr/bin/uuid7", shutil.which("uuid7"))
            .replace("/var/log/uuid7.log", str(log)))
        daemon = self.enterContext(subprocess.Popen(
            ["/usr/sbin/rsyslogd", "-n", "-iNONE", "-f", config]))
        self.addCleanup(daemon.terminate)
        wait_for(path.exists)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client:
            for number in range(300):
                client.sendto(b"<14>shop: two\nlines %d" % number, str(path))
        wait_for(lambda: log.exists() and "lines 299\n" in log.read_text())
        lines = [line for line in log.read_text().splitlines() if "shop:" in line]
        self.check(lines, 300)
        self.assertEqual([int(line.split()[-1]) for line in lines], list(range(300)))


tap.main()
