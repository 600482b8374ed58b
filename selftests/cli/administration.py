#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The commands that need the module: status, floor, reset and Snowflakes."""

import fcntl
import hashlib
import os
import re
import struct
import time
from pathlib import Path

import tap
from command import SRC, V7, GuestCase, v7_at

SAMPLE = SRC / "selftests/cli/floor.v1"
SAMPLE_FLOOR = "05c06d9a-0000-7000-8000-000000000000"
NOBODY = {"user": 65534, "group": 65534}
TWITTER = struct.pack("QI4B", 1288834974657, 1, 41, 10, 12, 0)


def now_ms():
    return time.time_ns() // 10**6


def lease(node, from_ms, until_ms):
    """What uuid7-lease tells the kernel: UUID7_IOC_INFO, then UUID7_IOC_GRANT."""
    with open("/dev/snowflake", "r+b", buffering=0) as device:
        nonce = fcntl.ioctl(device, 0x80A0D702, bytes(160))[88:96]
        fcntl.ioctl(
            device, 0x4038D712,
            TWITTER + struct.pack("3Q", node, from_ms, until_ms) + nonce +
            struct.pack("2I", 1, 0))


class Floor(GuestCase):
    def setUp(self):
        super().setUp()
        self.load()
        self.path = self.folder / "floor"

    def test_a_floor_shows_as_a_lead_until_a_reset(self):
        self.assertEqual(self.out("status", "--check"), "ok")
        floor = v7_at(now_ms() + 3600000)
        self.assertIn(b"ahead", self.call("floor", floor).stderr)
        self.call("floor", V7)
        self.assertRising([floor, self.out(), self.out(), self.out("floor")])
        self.assertTrue(3300 < self.status()["lead_seconds"] <= 3600)
        self.assertRegex(self.out("status"), r"clock lead +\d\d min")
        self.assertIn("lead", self.out("status", "--check", status=1))
        self.call("status", "--check", "--max-lead", "2h")

        self.call("reset")
        self.assertLess(self.out(), floor)
        self.assertEqual(self.status()["counters"]["resets"], "1")

    def test_a_saved_floor_holds_over_a_reload(self):
        self.assertIn(b"none to restore",
                      self.call("floor", "--restore", self.path).stderr)
        self.call("floor", v7_at(now_ms() + 3600000))
        last = self.out()
        self.call("floor", "--save", self.path)
        self.load()
        self.assertLess(self.out(), last)
        self.call("floor", "--restore", self.path)
        self.assertGreater(self.out(), last)

    def test_a_save_lowers_only_when_forced_or_after_a_reset(self):
        sample = SAMPLE.read_bytes()
        self.path.write_bytes(sample)
        self.assertIn(b"kept", self.call("floor", "--save", self.path).stderr)
        self.assertEqual(self.path.read_bytes(), sample)
        self.call("floor", "--save", self.path, "--force")
        self.assertLess(self.path.read_bytes(), sample)

        self.path.write_bytes(sample)
        self.call("floor", "--restore", self.path)
        self.assertGreater(self.out(), SAMPLE_FLOOR)
        self.call("reset")
        self.call("floor", "--save", self.path)
        self.assertLess(self.path.read_bytes(), sample)

    def test_a_damaged_file_is_refused_and_kept(self):
        sample = SAMPLE.read_bytes()
        later = b"uuid7-floor 2\nfloor 0\n"
        later += b"sha256 %s\n" % hashlib.sha256(later).hexdigest().encode()
        for content in b"", sample.replace(b"05c0", b"05c1"), later:
            self.path.write_bytes(content)
            for action in "--restore", "--save":
                self.refused("--force", "floor", action, self.path)
            self.assertEqual(self.path.read_bytes(), content)
        self.assertLess(self.out("floor"), SAMPLE_FLOOR)

    def test_a_save_replaces_only_a_regular_file(self):
        os.mkfifo(self.path)
        self.refused("regular file", "floor", "--force", "--save", self.path)
        self.assertTrue(self.path.is_fifo())

    def test_refusals(self):
        self.refused("version 7", "floor", V7.replace("-7", "-4"), status=1)
        self.refused("2248", "floor", v7_at(2**43), status=1)
        for args in ("floor", V7), ("reset",), ("snowflake", "grant", "--node", "1"):
            self.refused("needs root", *args, **NOBODY)


class Snowflakes(GuestCase):
    def setUp(self):
        super().setUp()
        self.load()

    def test_no_node_is_guessed(self):
        self.refused("node", "-t", "snowflake")
        found = self.status()["snowflake"]
        self.assertHas(found, state="no_node", node=None)
        self.assertEqual(found["refusals"]["no_node"], "1")
        self.call("status", "--check", "--require-grant", status=1)
        self.refused("in the future", "snowflake", "grant", "--node", "0",
                     "--layout", "time=41,node=0,sequence=12,epoch=2200-01-01")
        self.refused("used up", "snowflake", "grant", "--node", "0", "--layout",
                     "time=20,node=0,sequence=12,epoch=2020-01-01")

    def test_ids_have_the_granted_fields(self):
        for layout, fields in (
                ("twitter", {"datacenter": 1, "worker": 2}),
                ("discord", {"worker": 1, "process": 2}),
                ("instagram", {"shard": 34}), ("sonyflake", {"machine": 34}),
                ("sonyflake2", {"machine": 34}),
                ("time=39,node=6,sequence=8,epoch=2025-01-01T00:00:00Z,unit=10",
                 {})):
            before = now_ms()
            self.call("snowflake", "grant", "--layout", layout, "--node", "34",
                      "--force")
            ids = self.lines("-t", layout, "-n", "1500", "--pad")
            self.assertRising(ids)
            found = self.inspect(ids[-1], "--as", layout)
            self.assertHas(found, node_id=34, **fields)
            self.assertTrue(before - 10 <= found["unix_ms"] <= now_ms() + 10)

    def test_a_layout_that_outgrows_signed_columns_gets_a_warning(self):
        grant = "snowflake", "grant", "--node", "1", "--force", "--layout"
        for layout, words in (
                ("time=41,node=13,sequence=10,epoch=1970-01-01", "passed 2^63 on 2004"),
                ("discord", "pass 2^63 on 2084")):
            warning = self.call(*grant, layout).stderr.decode()
            self.assertIn(words, warning)
            self.assertIn("signed 64-bit columns", warning)
        self.assertEqual(self.call(*grant, "twitter").stderr, b"")

    def test_a_change_needs_force(self):
        grant = "snowflake", "grant", "--node"
        self.call(*grant, "2")
        self.call(*grant, "2")
        self.refused("--force", *grant, "3")
        self.refused("node 2 of layout twitter", *grant, "2", "--layout",
                     "discord")
        self.refused("another layout", "-t", "discord")
        self.assertHas(self.status()["snowflake"], state="ok", node=2,
                       layout="twitter", lease_left_seconds=None,
                       epoch_end="2080-07-10T17:30:30.209Z")

    def test_a_lease_and_its_end(self):
        lease(7, now_ms() - 60000, now_ms() - 30000)
        self.refused("lease", "-t", "snowflake")
        self.assertIn("expired", self.out("status", "--check", status=1))
        self.assertRegex(self.out("status"), r"expired \d+ s ago")
        metrics = self.metrics()
        self.assertEqual(metrics["uuid7_snowflake_up"], 0)
        self.assertEqual(
            metrics['uuid7_snowflake_refusals_total{cause="expired"}'], 1)
        self.assertLess(metrics["uuid7_snowflake_lease_left_seconds"], -29)

        lease(7, now_ms() + 600000, now_ms() + 900000)
        self.call("-t", "snowflake")
        found = self.status()["snowflake"]
        self.assertTrue(200 < found["lease_left_seconds"] < 301
                        and found["lead_seconds"] > 400)
        self.assertEqual(self.out("status", "--check"), "ok")
        self.refused("has a lease", "snowflake", "grant", "--node", "7")

    def metrics(self):
        samples, typed = {}, set()
        for line in self.lines("status", "--prometheus"):
            if line.startswith("# TYPE"):
                typed.add(line.split()[2])
            elif not line.startswith("# HELP"):
                match = re.fullmatch(
                    r'((\w+)(?:\{(?:\w+="[^"]*",?)+\})?) (\S+)', line)
                self.assertIn(match[2], typed)
                self.assertNotIn(match[1], samples)
                samples[match[1]] = float(match[3])
        return samples


class Status(GuestCase):
    def test_ids_come_from_the_device_and_are_counted(self):
        # The module cannot count the IDs that a program makes in a window.
        self.load("hold_us=300", "windows=0")
        self.assertRising(
            self.lines("-n", "2000") + [self.out("tag", stdin="x")])
        found = self.status()
        self.assertHas(found, backend="device", hold_us=300, cause=None,
                       stream={"transport": "io_uring"})
        self.assertEqual(found["counters"]["ids"], "2001")
        self.assertEqual(
            Path("/sys/class/misc/uuid7/ids").read_text(), "2001\n")
        self.assertHas(self.status(**NOBODY), backend="device", counters=None)
        self.assertHas(found, order="host", clone_protection="none")
        self.assertLessEqual({"windows", "writers"}, set(found["counters"]))

    def test_why_windows_are_not_in_use(self):
        self.load("windows=0")
        self.assertHas(self.status()["windows"], state="off")
        self.assertRegex(self.out("status"), "windows +not in use: .*windows=0")
        metrics = self.lines("status", "--prometheus")
        self.assertIn('uuid7_windows_info{state="off"} 1', metrics)
        self.assertIn('uuid7_order_info{order="host"} 1', metrics)

        self.load()
        state = self.status()["windows"]["state"]
        self.assertIn(state, ("on", "clock_unfit"))
        self.call("floor", v7_at(now_ms() + 3600000))
        self.assertHas(self.status()["windows"],
                       state="ids_ahead" if state == "on" else state)


tap.main()
