#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Times, and the bounds of a range."""

import sqlite3
import time
import uuid

import tap
from command import V7_MS, Case, ulid_of, v7_at

NOON = 1769860800000
SECOND = "--since", "@1645557742", "--until", "@1645557743"


def ms_of(text):
    return uuid.UUID(text[:36]).int >> 80


class Times(Case):
    def since(self, text, **options):
        return ms_of(self.out("bounds", "--since", text, **options))

    def test_spellings(self):
        for text, offset in (
                ("2026-01-31T12:00:00Z", 0), ("2026-01-31t12:00:00.25z", 250),
                ("2026-01-31 17:30:00+05:30", 0), ("2026-01-31 04:00 -0800", 0),
                ("2026-01-31 12:00:00,5 UTC", 500), ("2026/1/31 12:00", 0),
                ("2026-01-31 13:00:00+01", 0), ("2026-01-31", -43200000),
                ("2026-01-31T12:00:00Z\r\n", 0), ("2026-01-31\r", -43200000),
                ("2026-01-31T11:59:60Z", 0), ("@1769860800.001", 1),
                ("2026-01-31T12:00:00.000000001Z", 1)):
            self.assertEqual(self.since(text), NOON + offset, text)

    def test_relative(self):
        for text, offset in (("-1h", -3600), ("+1.5m", 90), ("now", 0),
                             ("Now ", 0), ("-10 mins", -600), ("+1 min", 60),
                             ("-1d12h", -129600), ("2 days ago", -172800)):
            before = time.time()
            found = self.since(text) / 1000 - offset
            self.assertTrue(before - 0.002 <= found <= time.time() + 0.002,
                            text)

    def test_refusals(self):
        self.since("2024-02-29")
        for cause, text in (
                ("no such date", "2026-02-31"), ("no such date", "2100-02-29"),
                ("no such date", "2026-13-01"), ("no such time", "2026-01-31 24:00"),
                ("not a time", "-"), ("year first", "01/02/2026"), ("ambiguous", "1769860800"),
                ("milliseconds", "@1769860800000"), ("sign", "1h"),
                ("offset", "2026-01-31 12:00 PST"), ("duration", "-1M"),
                ("offset", "2026-01-31 12:00+25:00"), ("not a time", "")):
            self.refused(cause, "bounds", "--since", text)

    def test_no_offset_is_utc_and_says_so_elsewhere(self):
        for zone, text, warned in (("CET-1", "2026-01-31 12:00", True),
                                   ("CET-1", "2026-01-31 12:00Z", False),
                                   ("UTC0", "2026-01-31 12:00", False)):
            done = self.call("bounds", "--since", text, env={"TZ": zone})
            self.assertEqual(ms_of(done.stdout.decode()), NOON)
            self.assertEqual(b"UTC" in done.stderr, warned)


class Bounds(Case):
    def test_until_is_exclusive(self):
        self.assertEqual(self.lines("bounds", *SECOND), [
            v7_at(V7_MS), v7_at(V7_MS + 999, "7fff-bfff-ffffffffffff")])
        self.assertEqual(self.lines("bounds", *SECOND, "-t", "ulid"), [
            ulid_of(V7_MS << 80), ulid_of((V7_MS + 1000 << 80) - 1)])
        self.assertEqual(self.lines("bounds", *SECOND, "-t", "v6"), [
            "1ec9414c-232a-6b00-8000-000000000000",
            "1ec9414c-2cb4-617f-bfff-ffffffffffff"])
        seconds = f"{1645557742 - 1400000000:08x}"
        self.assertEqual(
            self.lines("bounds", *SECOND, "-t", "ksuid", "--to", "hex"),
            [seconds + "0" * 32, seconds + "f" * 32])
        unit = (V7_MS - 1409529600000) // 10
        self.assertEqual(self.lines("bounds", *SECOND, "-t", "sonyflake"),
                         [str(unit << 24), str((unit + 100 << 24) - 1)])

    def test_open_ends_and_the_ends_of_a_type(self):
        self.assertEqual(self.lines("bounds", "--until", "now")[0], v7_at(0))
        for kind, wanted in (("twitter", ["0", str(2**63 - 1)]),
                             ("discord", ["0", str(2**64 - 1)]),
                             ("ulid", ["0" * 26, "7" + "Z" * 25])):
            self.assertEqual(
                self.lines("bounds", "--since", "1900-01-01", "--until",
                           "20000-01-01", "-t", kind), wanted)
        self.assertEqual(self.lines("bounds", "--since", "now", "-t", "v6")[1],
                         "ffffffff-ffff-6fff-bfff-ffffffffffff")

    def test_refusals(self):
        self.refused("--since", "bounds")
        self.refused("empty", "bounds", "--since", "now", "--until", "now")
        self.refused("no ID", "bounds", "--until", "1970-01-01")
        self.refused("sort by time", "bounds", *SECOND, "-t", "v1")
        self.refused("sort by time", "bounds", *SECOND, "--to", "guid-bytes")

    def test_sql_picks_the_rows_whatever_the_column_is_called(self):
        column = 'a" OR 1; --'
        ids = [uuid.UUID(v7_at(V7_MS + step)) for step in (-1, 0, 999, 1000)]
        for form, spell in ("text", str), ("raw", lambda x: x.bytes):
            db = sqlite3.connect(":memory:")
            db.execute('CREATE TABLE t ("a"" OR 1; --")')
            db.executemany("INSERT INTO t VALUES (?)",
                           [[spell(x)] for x in ids])
            where = self.out("bounds", *SECOND, "--sql", column, "--to", form)
            self.assertEqual(
                db.execute(f"SELECT * FROM t WHERE {where}").fetchall(),
                [(spell(x), ) for x in ids[1:3]])
        self.assertRegex(
            self.out("bounds", *SECOND, "-t", "discord", "--sql", "a`b",
                     "--dialect", "mysql"), r"^`a``b` BETWEEN \d+ AND \d+$")


tap.main()
