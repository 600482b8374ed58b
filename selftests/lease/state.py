#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests the lease agent with a state file, as an operator would run it."""

import errno
import fcntl
import hashlib
import os
import re
import shutil
import signal
import socket
import time

import tap
from hosts import HOUR, PATIENCE, SAMPLES, Case, fields, layout

YEAR = 366 * 24 * HOUR


def sealed(text):
    """Returns the text with the checksum line that a state file ends with."""
    return f"{text}sha256 {hashlib.sha256(text.encode()).hexdigest()}\n"


class State(Case):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "new folder/lease"
        self.host = self.standin("a", "--layout", layout(), "--node", "2",
                                 "--state", self.path)

    def record_ms(self):
        return int(fields(self.path.read_text())["until_ms"])

    def init(self):
        self.succeeds(self.host.once("--init"))

    def stays_stopped(self, text, *options):
        """Checks that the agent refuses to run, keeps the record and grants nothing."""
        before = self.path.read_bytes()
        self.fails(self.host.once(*options), 3, text)
        self.assertEqual(self.path.read_bytes(), before)
        self.assertEqual(self.host.info().error, errno.ENODATA)

    def test_only_init_creates_the_record(self):
        self.fails(self.host.once(), 3, "--init")
        self.init()
        self.assertEqual(self.host.info().until_ms, self.record_ms())
        self.host.load()
        self.stays_stopped("exists already", "--init")
        self.path.unlink()
        self.fails(self.host.once("--force"), 3, "does not exist")
        self.assertFalse(self.path.exists())

    def test_record_is_synced_before_the_grant(self):
        self.init()
        done = self.host.run(["strace", "-e", "trace=fsync,renameat,pwrite64",
                              *self.host.command("--once")])
        self.assertEqual(re.findall(r"^(\w+)\(", done.stderr, re.M),
                         ["fsync", "renameat", "fsync", "pwrite64"])

    def test_failed_sync_gives_no_grant(self):
        self.init()
        self.host.load()
        for nth in (1, 2):
            done = self.host.run(["strace", "-o", "/dev/null", "-e",
                                  f"inject=fsync:error=EIO:when={nth}",
                                  *self.host.command("--once")])
            self.fails(done, 1, "cannot write")
            self.assertEqual(self.host.info().error, errno.ENODATA)

    def test_restart_extends_the_grant(self):
        self.init()
        first = self.host.info()
        self.succeeds(self.host.once())
        second = self.host.info()
        self.assertEqual((second.from_ms, second.lead_ms), (first.from_ms, 0))
        self.assertGreater(second.until_ms, first.until_ms)

    def test_reload_leads_by_at_most_a_term(self):
        self.init()
        record_ms = self.record_ms()
        self.host.load()
        self.succeeds(self.host.once())
        info = self.host.info()
        self.assertEqual(info.from_ms, record_ms)
        self.assertLessEqual(info.lead_ms, 60_000 + 50)
        self.assertGreaterEqual(info.until_ms, record_ms + 60_000)

    def test_damaged_record(self):
        self.init()
        good = self.path.read_text()
        self.host.load()
        for text in ("", good[:-1], good[:100], good + "\n", good * 9,
                     good.replace("until_ms=1", "until_ms=0"), "\0" * len(good),
                     sealed("uuid7-lease 1\nlayout=twitter\n")):
            self.path.write_text(text)
            self.stays_stopped("damaged")
        self.stays_stopped("damaged", "--init")
        self.stays_stopped("damaged", "--force")
        started_ms = time.time() * 1000
        self.succeeds(self.host.once("--init", "--force"))
        self.assertGreater(self.host.info().from_ms, started_ms + 59_000)

    def test_other_kinds_of_record_are_never_replaced(self):
        self.path.parent.mkdir()
        for head, text in (("uuid7-lease 2", "another version"),
                           ("uuid7-floor 1", "another kind")):
            self.path.write_text(sealed(f"{head}\nx\n"))
            self.stays_stopped(text, "--init", "--force")

    def test_sample_of_version_1_opens(self):
        self.path.parent.mkdir()
        shutil.copy(SAMPLES / "state-v1", self.path)
        self.succeeds(self.host.once("--layout", "twitter", "--identity",
                                     "sample", "--max-skew", "36500d"))
        self.assertEqual(self.host.info().from_ms, 1767225600000)

    def test_sample_with_a_custom_layout_opens(self):
        """How format_layout() spells a layout is part of the stored formats."""
        self.path.parent.mkdir()
        shutil.copy(SAMPLES / "state-v1-custom", self.path)
        self.succeeds(self.host.once(
            "--layout", "time=39,node=16,sequence=8,epoch=1577836800123,"
            "unit=10,node-low", "--identity", "sample", "--max-skew", "36500d"))
        self.assertEqual(self.host.info().from_ms, 1767225600000)

    def test_foreign_record(self):
        self.init()
        record_ms = self.record_ms()
        self.host.load()
        self.host.name = "b"
        self.stays_stopped("another machine (a)", "--force")
        self.succeeds(self.host.once("--init", "--force"))
        self.assertEqual(self.host.info().from_ms, record_ms)

    def test_other_layout_or_node_needs_force(self):
        for change in (("--node", "3"), ("--layout", "discord")):
            self.succeeds(self.host.once("--init", "--force"))
            self.fails(self.host.once(*change), 3, "issuing IDs as node 2")
            self.succeeds(self.host.once("--force", *change))
            self.host.load()
            self.stays_stopped("is for node")

    def test_fork_stops_a_running_agent_for_good(self):
        self.host.start("--init", "--term", "1s")
        self.host.says("leased")
        self.host.control("fork")
        self.assertEqual(self.host.agent.wait(PATIENCE), 3)
        self.stays_stopped("was cloned")
        self.host.load()
        self.stays_stopped("was cloned", "--force")
        self.succeeds(self.host.once("--init", "--force", "--node", "3"))
        self.succeeds(self.host.once("--node", "3"))

    def test_fork_without_an_agent(self):
        self.init()
        self.host.control("fork")
        self.fails(self.host.once(), 3, "was cloned")
        self.succeeds(self.host.once("--init", "--force"))
        self.succeeds(self.host.once())

    def test_fork_just_before_a_shutdown(self):
        self.host.start("--init")
        self.host.says("leased")
        self.host.control("fork")
        self.host.agent.terminate()
        self.assertEqual(self.host.agent.wait(PATIENCE), 3)
        self.host.load()
        self.stays_stopped("was cloned")

    def test_second_agent_is_kept_out(self):
        self.host.start("--init")
        self.host.says("leased")
        link = self.folder / "link"
        link.symlink_to(self.path)
        for path in (self.path, link):
            self.fails(self.host.once("--state", path), 1, "another uuid7-lease")

    def test_other_users_cannot_hold_up_a_renewal(self):
        self.init()
        self.assertEqual(os.stat(f"{self.path}.lock").st_mode & 0o077, 0)
        for path in (self.path, self.path.parent):
            readable = os.open(path, os.O_RDONLY)
            self.addCleanup(os.close, readable)
            fcntl.flock(readable, fcntl.LOCK_EX)
        self.succeeds(self.host.once())

    def test_clock_before_the_epoch(self):
        self.host.set_clock(-int(time.time()) + HOUR)
        self.fails(self.host.once("--init"), 1, "epoch is in the future")
        self.assertFalse(self.path.exists())
        self.host.set_clock(0)
        self.init()
        # A board with no battery boots like this. Its record supplies the time.
        self.host.set_clock(-int(time.time()) + HOUR)
        self.host.load()
        self.succeeds(self.host.once())
        self.assertEqual(self.host.info().error, 0)

    def test_clock_years_ahead_and_not_synchronised(self):
        self.init()
        record_ms = self.record_ms()
        self.host.set_clock(2 * YEAR)
        done = self.host.run(["strace", "-o", "/dev/null", "-e",
                              "inject=adjtimex,clock_adjtime:error=EPERM",
                              *self.host.command("--once")])
        self.fails(done, 1, "clock is implausible")
        self.assertEqual(self.record_ms(), record_ms)

    def test_time_field_used_up(self):
        self.fails(self.host.once("--init", "--layout",
                                  "time=20,node=4,sequence=1,epoch=2020-01-01"),
                   1, "used up")
        self.assertFalse(self.path.exists())

    def test_not_before(self):
        self.fails(self.host.once("--init", "--not-before", "2200-01-01"), 3,
                   "too far ahead")
        self.succeeds(self.host.once("--init", "--not-before", "+1h"))
        self.assertGreater(self.host.info().from_ms / 1000, time.time() + 3000)

    def test_remedy_for_a_record_from_a_backup(self):
        self.init()
        backup = self.path.read_bytes()
        self.succeeds(self.host.once("--term", "2h"))
        granted_ms = self.host.info().until_ms
        self.host.load()
        self.path.write_bytes(backup)
        self.stays_stopped("exists already", "--init", "--not-before", "+3h")
        self.path.unlink()
        self.fails(self.host.once(), 3, "--not-before")
        self.succeeds(self.host.once("--init", "--not-before", "+3h"))
        self.assertGreater(self.host.info().from_ms, granted_ms)

    def test_missing_module(self):
        self.host.control("unload")
        self.fails(self.host.once("--init"), 1, "modprobe uuid7")
        self.host.load()
        self.host.start("--init", "--term", "1s")
        self.host.says("leased")
        self.host.control("unload")
        self.host.says("modprobe uuid7")
        self.host.load()
        self.host.expect(lambda: not self.host.info().error, "a grant")

    def test_denied_device_makes_way_for_a_restart(self):
        self.host.start("--init")
        self.host.says("leased")
        self.host.control("deny")
        self.assertEqual(self.host.agent.wait(PATIENCE), 1)
        self.host.says("device cgroup")

    def test_readiness_follows_the_grant(self):
        manager = self.enterContext(socket.socket(socket.AF_UNIX,
                                                  socket.SOCK_DGRAM))
        self.host.env["NOTIFY_SOCKET"] = str(self.folder / "notify")
        manager.bind(self.host.env["NOTIFY_SOCKET"])
        manager.settimeout(PATIENCE)
        self.fails(self.host.once(), 3, "does not exist")
        self.assertRegex(manager.recv(4096), b"^STATUS=.*does not exist")
        self.host.start("--init")
        self.assertRegex(manager.recv(4096), b"^STATUS=node 2: leased")
        self.assertEqual(manager.recv(4096), b"READY=1")
        self.assertEqual(self.host.info().error, 0)
        self.host.agent.send_signal(signal.SIGTERM)
        self.assertEqual(manager.recv(4096), b"STOPPING=1")
        self.assertEqual(self.host.agent.wait(PATIENCE), 0)
        self.assertEqual(self.host.info().error, 0)


tap.main()
