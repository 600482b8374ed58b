#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The PostgreSQL extension, in real servers."""

import re
import subprocess
import time
import unittest
from pathlib import Path

import kmod
import peers
import server
import support
import tap
from tree import BUILD, SRC, Failure, run

EXTENSION = SRC / "userspace/plugins/postgresql"
OUTPUT = BUILD / "selftests/integration/plugins"
SAMPLES = Path(__file__).with_name("samples")

# For each SQL version, statements that use its sample, and what they must print.
SAMPLE_CHECKS = {
    "1.0": ([
        "INSERT INTO event DEFAULT VALUES",
        "SELECT tableoid::regclass, ulid FROM event WHERE at < '2023-01-01'",
        "SELECT later > id, uuid7_timestamp(twin) = uuid7_timestamp(id) FROM recent",
        "SELECT at FROM post",
        "DELETE FROM event_later",
    ], [f"event_2022|{support.V7_ULID}", "t|t", "2016-04-30 11:18:25.796+00"]),
    "1.1": ([
        "INSERT INTO visit (seen, day) VALUES (now(), now()) RETURNING id IS NOT NULL",
        "SELECT uuid7_timestamp(by_time), uuid7_timestamp(by_day) FROM visit_key WHERE n = 1",
        "SELECT (by_time_flake - by_day_flake) >> 22 FROM visit_key WHERE n = 1",
        "SELECT uuid7_timestamp(first_of('2022-02-22'))",
    ], ["t", "2022-02-22 19:22:22+00|2022-02-22 00:00:00+00", "69742000",
        "2022-02-22 00:00:00+00"]),
    "1.2": ([
        "INSERT INTO purchase DEFAULT VALUES RETURNING public_id <> id",
        "SELECT id FROM purchase WHERE public_id = published",
    ], ["t", support.V7]),
}
VERSIONS = list(SAMPLE_CHECKS)

# With few files allowed, a session soon runs out of those that it may reserve.
SETTINGS = ("shared_buffers=16MB", "max_files_per_process=80")

# Opens connections until the server refuses a descriptor, and counts them.
USE_UP_DESCRIPTORS = """DO $$ BEGIN
    FOR n IN 1 .. 50 LOOP
        BEGIN
            PERFORM dblink_connect(n::text, 'dbname=postgres user=admin host='
                                   || current_setting('unix_socket_directories'));
        EXCEPTION WHEN OTHERS THEN EXIT;
        END;
    END LOOP;
END $$; SELECT cardinality(dblink_get_connections())"""

# Each row holds a new ID, and the newest one that its maker had seen.
CHAIN = """
DROP TABLE IF EXISTS chain;
CREATE UNLOGGED TABLE chain (n serial PRIMARY KEY, maker text, id uuid DEFAULT uuid7(),
                             seen_maker text, seen uuid);
INSERT INTO chain (maker) VALUES ('psql')"""
HAND_OFF = """INSERT INTO chain (maker, seen_maker, seen)
SELECT 'pgbench', maker, id FROM chain ORDER BY n DESC LIMIT 1;"""


def sample(version):
    return (SAMPLES / f"postgresql-{version}.sql").read_text()


class Case(unittest.TestCase):
    # One of conda-forge's servers, or None for the system's.
    peer = None
    settings = SETTINGS

    @classmethod
    def setUpClass(cls):
        try:
            pg_config = server.equip(cls.peer) if cls.peer else Path("pg_config")
            cls.db = cls.enterClassContext(server.running(
                pg_config, staged=not cls.peer, settings=cls.settings))
        except peers.Skip as skip:
            raise unittest.SkipTest(skip) from None
        cls.sql = staticmethod(cls.db.sql)
        cls.sql("CREATE EXTENSION uuid7", "CREATE EXTENSION dblink")

    def refused(self, pattern, *statements):
        with self.assertRaisesRegex(Failure, re.compile(pattern, re.S)):
            self.sql(*statements)

    def start(self, program, *arguments, **options):
        process = self.enterContext(subprocess.Popen(
            [self.db.bin / program, *arguments], env=self.db.environment,
            text=True, **options))
        self.addCleanup(process.kill)
        return process

    def descriptors_taken_by(self, statement):
        before, after = (int(self.sql(first, USE_UP_DESCRIPTORS).split()[-1])
                         for first in ("SELECT", statement))
        return before - after

    def inverted_hand_offs(self, *events):
        """Four pgbench clients and a C program hand IDs round between events."""
        def handed_both_ways(since):
            return self.sql(
                f"SELECT count(*) FILTER (WHERE (maker, seen_maker) = ('C', 'pgbench')) > 50"
                f" AND count(*) FILTER (WHERE (maker, seen_maker) = ('pgbench', 'C')) > 50"
                f" FROM chain WHERE n > {since}") == "t"

        self.sql(CHAIN)
        script = self.db.folder / "hand_off.sql"
        script.write_text(HAND_OFF)
        makers = [self.start("pgbench", "-n", "-c4", "-T1800", "-f", script,
                             stdout=subprocess.DEVNULL),
                  self.start(OUTPUT / "hand_off")]
        for event in (lambda: None, *events):
            event()
            since = self.sql("SELECT max(n) FROM chain")
            support.wait_for(lambda: handed_both_ways(since))
        for maker in makers:
            self.assertIsNone(maker.poll())
            maker.kill()
        return int(self.sql("SELECT count(*) FROM chain WHERE id <= seen"))


class OnTheHost:
    def test_pg_regress(self):
        tests = re.search("REGRESS = (.*)", (EXTENSION / "Makefile").read_text())[1]
        output = OUTPUT / type(self).__name__
        try:
            self.db.client(self.db.lib / "pgxs/src/test/regress/pg_regress",
                           f"--bindir={self.db.bin}", f"--inputdir={EXTENSION}",
                           f"--outputdir={output}", *tests.split())
        except Failure as failure:
            self.fail(f"{failure}\n{(output / 'regression.diffs').read_text()}")

    def test_the_manuals_examples(self):
        self.sql("CREATE ROLE grocer LOGIN", "CREATE DATABASE shop OWNER grocer")
        as_owner = "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "shop", "grocer"
        self.assertIn("|signed up", self.db.client(
            *as_owner, data=support.examples("PostgreSQL")))
        self.assertEqual(self.db.client(*as_owner, data="SHOW uuid7.require_module"), "on")

    def restore(self, database, dump):
        self.sql(f"CREATE DATABASE {database}")
        self.db.client("psql", "-Xq", "-v", "ON_ERROR_STOP=1", database, data=dump)

    def check_samples(self, database, versions, installed):
        self.assertEqual(self.sql("SELECT extversion FROM pg_extension WHERE extname = 'uuid7'",
                                  database=database), installed)
        for statements, printed in map(SAMPLE_CHECKS.get, versions):
            self.assertEqual(self.sql(*statements, database=database).splitlines(), printed)

    def test_each_version_works_before_and_after_the_update_and_from_a_dump(self):
        """A database of each version holds that version's sample and the earlier ones."""
        for n, version in enumerate(VERSIONS):
            with self.subTest(version):
                held = VERSIONS[:n + 1]
                self.restore(f"kept{n}", f"CREATE EXTENSION uuid7 VERSION '{version}';\n"
                             + "".join(map(sample, held)))
                self.check_samples(f"kept{n}", held, version)
                self.restore(f"before{n}", self.db.client("pg_dump", f"kept{n}"))
                self.sql("ALTER EXTENSION uuid7 UPDATE", database=f"kept{n}")
                self.restore(f"after{n}", self.db.client("pg_dump", f"kept{n}"))
                for database in "kept", "before", "after":
                    self.check_samples(f"{database}{n}", held, VERSIONS[-1])

    def test_the_stored_dump_of_each_version_restores(self):
        for n, version in enumerate(VERSIONS):
            with self.subTest(version):
                self.restore(f"stored{n}", sample(version))
                self.check_samples(f"stored{n}", [version], VERSIONS[-1])

    def test_no_error_shows_the_key_to_the_client_or_in_the_log(self):
        key = "5ec2e7015ec2e7025ec2e7035ec2e704"
        self.sql(f"""CREATE FUNCTION reveal(public_id uuid) RETURNS void LANGUAGE plpgsql
                     AS $$ BEGIN PERFORM uuid7_decrypt(public_id, '{key}'); END $$""")
        calls = [f"uuid7_decrypt('{support.V7}', '\\x{key}')",
                 f"uuid7_encrypt(gen_random_uuid(), '{key}')",
                 f"uuid7_encrypt(uuid7(), '{key}0')",
                 f"uuid7_encrypt(uuid7(), '\\x{key}00')",
                 f"uuid7_encrypt('{key}', '{support.V7.replace('-', '')}')",
                 f"reveal('{support.V7}')"]
        for call in calls:
            with self.subTest(call), self.assertRaisesRegex(Failure, "22023") as caught:
                self.sql(f"SELECT {call}")
            self.assertNotIn(key[:8], str(caught.exception))
        log = (self.db.folder / "log").read_text()
        self.assertIn("cannot decrypt", log)
        self.assertNotIn(key[:8], log)

    def test_a_wait_ends_on_a_cancel(self):
        waiter = self.start("psql", "-Xc", "SET uuid7.max_wait = -1; "
                            "SELECT uuid7_after(uuid7('9000-01-01'))", stderr=subprocess.PIPE)
        support.wait_for(lambda: self.sql(
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity "
            "WHERE wait_event_type = 'Extension'"))
        self.assertIn("canceling statement due to user request",
                      waiter.communicate(timeout=60)[1])

    def test_no_inversion_while_the_clock_is_left_alone(self):
        self.assertEqual(self.inverted_hand_offs(), 0)

    @support.without_module
    def test_without_the_module(self):
        self.assertRegex(self.sql("SELECT uuid7_backend()"),
                         r"^process \(.*modprobe uuid7")
        self.refused("55000.*/dev/snowflake.*modprobe uuid7.*HINT",
                     "SELECT uuid7_snowflake()")
        self.assertEqual(self.descriptors_taken_by("SELECT uuid7()"), 0)

    @support.without_module
    def test_require_module_holds_only_while_it_is_on(self):
        required = "SET uuid7.require_module = on"
        for call in ("uuid7()", f"uuid7_after('{support.V7}')"):
            self.refused("55000.*require_module.*modprobe uuid7.*HINT",
                         "SELECT uuid7()", required, f"SELECT {call}")
        self.assertRegex(self.sql(
            required, "SELECT uuid7_backend(), uuid7(now())",
            "DO 'BEGIN PERFORM uuid7(); EXCEPTION WHEN OTHERS THEN END'",
            "RESET uuid7.require_module", "SELECT uuid7()"),
            f"\n{support.V7_PATTERN}$")


class Debian(OnTheHost, Case):
    def test_out_of_descriptors_is_an_error(self):
        if int(self.sql("SHOW server_version_num")) >= 160000:
            self.skipTest("from version 16 on, dblink cannot take the last one")
        self.refused("53000.*HINT:  Raise max_files_per_process",
                     USE_UP_DESCRIPTORS, "SELECT uuid7()")


class CondaForge16(OnTheHost, Case):
    peer = peers.Peer("PostgreSQL", "postgresql-16", "postgresql=16", "bin/postgres")


class CondaForge17(OnTheHost, Case):
    peer = peers.Peer("PostgreSQL", "postgresql-17", "postgresql=17", "bin/postgres")


class CondaForge18(OnTheHost, Case):
    peer = server.NEWEST


@support.in_guest
class WithTheModule(Case):
    settings = (*SETTINGS, "shared_preload_libraries=uuid7")

    def setUp(self):
        kmod.load("snowflake_node=1")

    def grant(self, layout):
        run("uuid7", "snowflake", "grant", "--force", "--node", 1, "--layout", layout)

    def test_no_inversion_through_backward_steps(self):
        self.assertEqual(self.inverted_hand_offs(*[support.step_clock_back] * 2), 0)

    def test_the_same_steps_invert_ids_without_the_module(self):
        kmod.unload()
        self.assertGreater(self.inverted_hand_offs(*[support.step_clock_back] * 2), 0)

    def test_a_new_session_finds_a_module_that_came_later(self):
        kmod.unload()
        self.assertRegex(self.sql("SELECT uuid7_backend()"), "^process")
        kmod.load()
        self.assertRegex(self.sql("SET uuid7.require_module = on",
                                  "SELECT uuid7_backend(), uuid7()"),
                         rf"^device\|{support.V7_PATTERN}$")

    def test_each_device_takes_one_descriptor(self):
        self.assertEqual(self.descriptors_taken_by(
            "SELECT uuid7(), uuid7_snowflake() FROM generate_series(1, 2)"), 2)

    def test_snowflakes_rise_and_carry_the_time(self):
        self.assertEqual(self.sql("""
            SELECT bool_and(id > before), bool_and(
                uuid7_snowflake_timestamp(id, 'twitter')
                BETWEEN now() - interval '1 min' AND now() + interval '1 min')
            FROM (SELECT id, lag(id, 1, 0) OVER (ORDER BY n) AS before FROM
                (SELECT n, uuid7_snowflake() AS id FROM generate_series(1, 10000) n) a) b
            """), "t|t")

    def test_a_snowflake_is_never_negative(self):
        self.grant("time=41,node=13,sequence=10,epoch=1970-01-01")
        self.refused("22003.*out of range for type bigint.*HINT",
                     "SELECT uuid7_snowflake()")

    def test_a_wait_for_a_snowflake_ends_at_the_timeout(self):
        start = int(time.time())
        self.grant(f"time=41,node=1,sequence=1,unit=60000,epoch={start}000")
        self.refused("57014.*statement timeout", "SET statement_timeout = '2s'",
                     "SELECT uuid7_snowflake() FROM generate_series(1, 3)")
        self.assertLess(time.time(), start + 60, "it waited for the next unit")

    def test_no_grant_is_an_error_with_the_cure(self):
        kmod.load()
        self.refused("55000.*uuid7 snowflake grant.*HINT", "SELECT uuid7_snowflake()")


tap.main()
