#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The SQLite extension, from Python and from the sqlite3 shell.

The system's Python runs this: other builds often cannot load extensions.
"""

import multiprocessing
import re
import sqlite3
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path

import support
import tap
from support import V7, V7_MS, V7_ULID
from tree import BUILD, make, run

EXTENSION = BUILD / "plugins/sqlite/uuid7.so"
V7_BLOB = uuid.UUID(V7).bytes
TAKE_AN_ID = ("uuid7_timestamp_ms", "uuid7_to_text", "uuid7_to_blob",
              "uuid7_to_ulid")
TABLE = """CREATE TABLE event (
    id TEXT NOT NULL UNIQUE DEFAULT (uuid7()),
    raw BLOB NOT NULL UNIQUE DEFAULT (uuid7_blob()),
    ms INTEGER AS (uuid7_timestamp_ms(id)),
    writer INTEGER,
    CHECK (uuid7_to_blob(id) < raw))"""


def connect(path=":memory:"):
    db = sqlite3.connect(path, timeout=120, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(str(EXTENSION))
    db.execute("PRAGMA trusted_schema = OFF")
    db.execute("PRAGMA synchronous = OFF")
    return db


def write(path, writer, turns, after_turn):
    """Inserts a few rows on each turn, and passes the turn to the next writer."""
    db = connect(path)
    for _ in range(25):
        turns[writer].acquire()
        db.executemany("INSERT INTO event (writer) VALUES (?)", [[writer]] * 3)
        after_turn()
        turns[(writer + 1) % len(turns)].release()


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.db = connect()
        self.addCleanup(self.db.close)

    def one(self, expression, *values):
        return self.db.execute(f"SELECT {expression}", values).fetchone()[0]

    def ids_of_writers(self, after_turn=lambda: None):
        """Four processes, forked after a first ID, fill one database."""
        path = self.folder / "db"
        self.one("uuid7()")
        turns = [multiprocessing.Semaphore(writer == 0) for writer in range(4)]
        run("sqlite3", "-cmd", f".load {EXTENSION}", path, TABLE)
        writers = [multiprocessing.get_context("fork").Process(
            target=write, args=(path, writer, turns, after_turn), daemon=True)
            for writer in range(4)]
        for writer in writers:
            writer.start()
        for writer in writers:
            writer.join()
            self.assertEqual(writer.exitcode, 0)
        ids = run("sqlite3", "-cmd", f".load {EXTENSION}", path,
                  "SELECT id FROM event ORDER BY rowid").split()
        self.assertEqual(len(ids), 4 * 25 * 3)
        return ids


class Functions(Case):
    def refused(self, function, value, message):
        with self.subTest(function=function, value=value):
            with self.assertRaisesRegex(sqlite3.OperationalError,
                                        re.escape(f"{function}: {message}")):
                self.one(f"{function}(?)", value)

    def test_new_ids_rise_and_carry_the_time(self):
        start = time.time_ns() // 10**6
        rows = self.db.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 1000) "
            "SELECT uuid7(), uuid7_blob() FROM n").fetchall()
        ids = [value for text, blob in rows
               for value in (text, str(uuid.UUID(bytes=blob)))]
        self.assertEqual(support.inversions(ids), 0)
        self.assertRegex(" ".join(ids), f"^({support.V7_PATTERN} ?){{2000}}$")
        self.assertAlmostEqual(self.one("uuid7_timestamp_ms(?)", ids[0]), start,
                               delta=60_000)

    def test_every_spelling_converts(self):
        for value in (V7, V7.upper(), V7.replace("-", ""), f"{{{V7}}}",
                      f' "{V7}"\r\n', f"urn:uuid:{V7}", V7_ULID, V7_ULID.lower(),
                      V7_BLOB):
            self.assertEqual([self.one(f"{name}(?)", value) for name in TAKE_AN_ID],
                             [V7_MS, V7, V7_BLOB, V7_ULID], value)

    def test_a_utf16_database(self):
        self.db.execute("PRAGMA encoding = 'UTF-16le'")
        self.db.execute(TABLE)
        self.db.execute("INSERT INTO event (id) VALUES (uuid7_to_text(?))", [V7_BLOB])
        self.assertEqual(self.one("ms || uuid7_to_ulid(id) FROM event"),
                         f"{V7_MS}{V7_ULID}")

    def test_null_gives_null(self):
        for name in (*TAKE_AN_ID, "uuid7_lower_bound", "uuid7_at"):
            self.assertIsNone(self.one(f"{name}(NULL)"))

    def test_another_version_has_no_time(self):
        self.assertIsNone(self.one("uuid7_timestamp_ms(?)", str(uuid.uuid4())))

    def test_a_malformed_id_is_named(self):
        for name in TAKE_AN_ID:
            self.refused(name, "it's %s", "'it''s %s' is not an ID")
            self.refused(name, "", "'' is not an ID")
            self.refused(name, V7[:-1], f"'{V7[:-1]}' is not an ID")
            self.refused(name, f"{V7}\0", f"'{V7}' is not an ID")
            self.refused(name, "é" * 10**6, f"'{'é' * 100}' is not an ID")
            self.refused(name, "8" + V7_ULID[1:], f"'8{V7_ULID[1:]}' is out of range")
            self.refused(name, b"\x01\xff", "X'01FF' is not an ID")
            self.refused(name, b"", "X'' is not an ID")
            self.refused(name, 1234567890123456, "1234567890123456 is not an ID")

    def test_lower_bound(self):
        for ms in (V7_MS, V7_MS + 0.9, str(V7_MS)):
            self.assertEqual(self.one("uuid7_lower_bound(?)", ms),
                             "017f22e2-79b0-7000-8000-000000000000")
        for ms in (0, 999_999, 10**10, 2**48 - 1):
            self.assertEqual(self.one("uuid7_timestamp_ms(uuid7_lower_bound(?))", ms), ms)

    def test_a_bad_time_is_named(self):
        for name in "uuid7_lower_bound", "uuid7_at":
            for ms in (-1, -0.5, 2**48, 2**63 - 1):
                self.refused(name, ms, f"{ms} is out of range")
            self.refused(name, "2022-02-22", "'2022-02-22' is not a number")

    def test_unix_seconds_and_julian_days_are_refused(self):
        for name in "uuid7_lower_bound", "uuid7_at":
            for time_ in ("unixepoch()", "strftime('%s', 'now')", "julianday()",
                          "1645557742.5", "1000000", "9999999999"):
                with self.assertRaisesRegex(
                        sqlite3.OperationalError,
                        f"^{name}: .* unix milliseconds: if it is unix seconds, multiply"):
                    self.one(f"{name}({time_})")
            self.assertEqual(
                self.one(f"uuid7_timestamp_ms({name}(unixepoch('1970-05-01') * 1000))"),
                120 * 86_400_000)

    def test_ids_for_one_time_rise(self):
        for ms in (0, V7_MS, 2**48 - 1):
            ids = [id for id, in self.db.execute(
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 1000) "
                f"SELECT uuid7_at({ms}) FROM n")]
            self.assertEqual(support.inversions(ids), 0)
            self.assertEqual({self.one("uuid7_timestamp_ms(?)", id) for id in ids}, {ms})

    def test_ids_sort_by_the_microsecond(self):
        ids = [self.one("uuid7_at(?)", V7_MS + us / 1000) for us in range(2000, 0, -1)]
        self.assertEqual(support.inversions(ids[::-1]), 0)

    def test_a_range_is_an_index_search(self):
        self.db.execute(TABLE)
        self.db.executemany("INSERT INTO event (id) VALUES (uuid7_lower_bound(?))",
                            [[V7_MS + n] for n in range(10)])
        query = ("SELECT ms FROM event WHERE id >= uuid7_lower_bound(?) "
                 "AND id < uuid7_lower_bound(?)", [V7_MS + 3, V7_MS + 5])
        self.assertEqual(self.db.execute(*query).fetchall(),
                         [(V7_MS + 3,), (V7_MS + 4,)])
        plan = self.db.execute(f"EXPLAIN QUERY PLAN {query[0]}", query[1]).fetchone()
        self.assertRegex(plan[-1], r"SEARCH .* INDEX .*\(id>\? AND id<\?\)")

    def test_an_untrusted_schema_may_use_them(self):
        self.db.executescript(f"""{TABLE};
            CREATE INDEX by_ulid ON event (uuid7_to_ulid(id));
            CREATE VIEW fresh AS SELECT uuid7() AS id, uuid7_backend();
            CREATE TRIGGER echo AFTER INSERT ON event WHEN new.writer BEGIN
                INSERT INTO event (id) SELECT id FROM fresh;
            END;
            INSERT INTO event (writer) VALUES (1)""")
        self.assertEqual(self.one("count(ms) FROM event"), 2)

    def test_a_new_id_cannot_be_indexed(self):
        self.db.execute(TABLE)
        for call in "uuid7()", "uuid7_at(ms)":
            with self.assertRaisesRegex(sqlite3.OperationalError, "non-deterministic"):
                self.db.execute(f"CREATE INDEX wrong ON event ({call})")

    @support.without_module
    def test_says_why_it_has_no_module(self):
        self.assertRegex(self.one("uuid7_backend()"), r"^process \(.*modprobe uuid7")


class Shell(Case):
    def test_installed_extension(self):
        make("install-sqlite", f"PREFIX={self.folder}")
        done = subprocess.run(["sqlite3"], capture_output=True, text=True, env={},
                              input=f""".load {self.folder}/lib/sqlite3/uuid7
            PRAGMA trusted_schema = OFF;
            {TABLE};
            INSERT INTO event DEFAULT VALUES;
            SELECT id, length(raw) FROM event;
            SELECT uuid7_to_blob('nonsense');""")
        self.assertRegex(done.stdout, rf"^{support.V7_PATTERN}\|16\n$")
        self.assertIn("uuid7_to_blob: 'nonsense' is not an ID", done.stderr)
        make("uninstall-sqlite", f"PREFIX={self.folder}")
        self.assertEqual(list(self.folder.rglob("*.so")), [])

    def test_the_manuals_example(self):
        self.assertRegex(run("sqlite3", "-cmd", f".load {EXTENSION}", ":memory:",
                             support.examples("SQLite")),
                         rf"^{support.V7_PATTERN}\|signed up\n$")

    def test_exports_only_its_entry_point(self):
        self.assertEqual(run("nm", "-Dj", "--defined-only", EXTENSION).split(),
                         ["sqlite3_extension_init"])


class Processes(Case):
    def test_keys_rise_in_the_order_of_the_writes(self):
        self.assertEqual(support.inversions(self.ids_of_writers()), 0)


@support.in_guest
class WithTheModule(Case):
    def test_keys_rise_through_backward_steps(self):
        self.assertEqual(self.one("uuid7_backend()"), "device")
        self.assertEqual(support.inversions(
            self.ids_of_writers(support.step_clock_back)), 0)


tap.main()
