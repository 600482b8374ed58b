#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Times, and the commands that use them: bounds, grep and tag."""

import bz2
import lzma
import os
import sqlite3
import subprocess
import time
import uuid

import tap
from command import UUID7, V7, V7_MS, Case, ulid_of, v7_at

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
                ("year first", "01/02/2026"), ("ambiguous", "1769860800"),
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


class Grep(Case):
    def picks(self, wanted, others, *args):
        text = "".join(f"{line}\n" for line in others + wanted + others)
        self.assertEqual(self.lines("grep", *args, stdin=text), wanted)

    def test_every_kind_anywhere_in_a_line(self):
        ksuid = self.out("-t", "ksuid", "--at", "@1645557742")
        self.picks([V7, f'{{"id":"{V7.upper()}"}}\r', f"req-{V7}-retry", f"x_{V7}_y",
                    f"{v7_at(1)} then {V7}", "0x" + V7.replace("-", ""),
                    f"/u/{ulid_of(V7_MS << 80).lower()}.png", f"ksuid={ksuid};",
                    f"\033[1;32m{V7}\033[0m", f"\033[31m\033[K{ksuid}",
                    "C232AB00-9414-11EC-B3C8-9F6BDECED846 \udcff\0",
                    "1EC9414C-232A-6B00-B3C8-9F6BDECED846", v7_at(V7_MS + 999)],
                   ["", v7_at(V7_MS - 1), v7_at(V7_MS + 1000), f"a{V7}", f"{V7}0",
                    V7.replace("-7cc3", "-4cc3"), V7[:-1]], *SECOND)

    def test_every_offset_in_the_line(self):
        self.picks([("a-b c" * 20)[:n] + ":" + V7 for n in range(100)], [],
                   *SECOND)

    def test_hashes_and_words_are_not_ids_from_centuries_away(self):
        session = "3k9d0s8f7g6h5j4k3l2m1n0p9q"
        wanted = [V7, V7.replace("-", ""), ulid_of(V7_MS << 80)]
        self.picks(wanted, ["d41d8cd98f007204a9800998ecf8427e", session,
                            "AbstractSingletonProxyBeans"],
                   "--since", "2020-01-01")
        self.picks(wanted, ["d41d8cd98f001004a9800998ecf8427e"],
                   "--until", "2023-01-01")
        self.picks([session], [V7], "--since", "2020-01-01", "--as", "ulid")

    def test_a_compressed_log_is_not_one_without_a_match(self):
        for module, tool in (bz2, "bzcat"), (lzma, "xzcat"):
            self.refused(tool, "grep", *SECOND,
                         stdin=module.compress(V7.encode()))
        self.refused("zstdcat", "grep", *SECOND, stdin=b"\x28\xb5\x2f\xfd\0")
        self.refused("spreadsheet", "grep", *SECOND, stdin=b"PK\3\4\0")

    def test_snowflakes_need_their_layout(self):
        self.picks(["msg=175928847299117063,"], ["200 1462015105796", V7],
                   "--as", "discord", "--until", "2017-01-01")
        self.refused("layout", "grep", *SECOND, "--as", "snowflake")

    def test_no_match(self):
        self.assertEqual(self.out("grep", *SECOND, stdin="x\n", status=1), "")

    def test_long_lines_and_several_files(self):
        line = "word " * 200000 + V7
        path = self.file("log", line)
        self.assertEqual(self.lines("grep", *SECOND, path, "-", path, stdin=V7),
                         [line, V7, line])
        self.refused("limit of 16777216", "grep", *SECOND, "/dev/zero")


class Tag(Case):
    def test_any_bytes_pass_through(self):
        lines = [b"\xff\xfe\0\r", *[b""] * 70000, b"x" * 300000, b"no newline"]
        tagged = self.call("tag", stdin=b"\n".join(lines)).stdout.split(b"\n")
        self.assertTrue([line[36:]
                         for line in tagged] == [b" " + x for x in lines])
        self.assertRising([line[:36] for line in tagged])
        self.assertEqual(self.out("tag"), "")

    def test_a_line_is_stamped_and_passed_on_as_it_arrives(self):
        with subprocess.Popen([UUID7, "tag"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as tag:
            for _ in range(3):
                time.sleep(0.05)
                before = time.time_ns() // 10**6
                os.write(tag.stdin.fileno(), b"line\n")
                ms = ms_of(tag.stdout.readline())
                self.assertTrue(before <= ms <= time.time() * 1000)

    def test_type_and_separator(self):
        self.assertRegex(self.out("tag", "-t", "ulid", "--separator", "\t%s",
                                  stdin="x"), "^[0-9A-Z]{26}\t%sx$")
        self.refused("tag takes", "tag", "-t", "v5")


tap.main()
