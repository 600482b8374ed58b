#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The conditions from "uuid7 bounds --sql", on real databases and column types."""

import os
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import tap
from command import V7_MS, Case

# A column name that needs every kind of quoting.
NAME = 'the "id` --'
SINCE_MS, UNTIL_MS = V7_MS, V7_MS + 40000
TIMES = (V7_MS - 10**9, V7_MS - 30000, V7_MS - 1000, V7_MS - 1, V7_MS,
         V7_MS + 20000, UNTIL_MS - 1, UNTIL_MS, UNTIL_MS + 30000, V7_MS + 10**9)
EACH = 10
TEXTS = ("", "--upper", "--to hex", "-t v6", "-t ulid", "-t ulid --lower",
         "-t ksuid", "--to typeid --prefix user", "--to base58 --pad")
BINARIES = ("--to raw", "-t ulid --to raw")
TWITTER_EPOCH_MS = 1288834974657


def seconds(ms):
    return f"@{ms // 1000}.{ms % 1000:03}"


class Queries:
    def literals(self, options, ms):
        if "twitter" in options:
            return [str((ms - TWITTER_EPOCH_MS << 22) + low)
                    for low in (*range(EACH - 1), 2**22 - 1)]
        raw = "raw" in options
        ids = self.lines("--at", seconds(ms), "-n", str(EACH),
                         *options.replace("raw", "hex").split())
        return [self.binary % x if raw else f"'{x}'" for x in ids]

    def check(self, column_type, *spellings):
        """Each row holds its time, so the wanted rows are known."""
        mark = self.name_quote
        name = mark + NAME.replace(mark, mark * 2) + mark
        for options in spellings:
            rows = ", ".join(f"({literal}, {ms})" for ms in TIMES
                             for literal in self.literals(options, ms))
            where = self.out("bounds", "--since", seconds(SINCE_MS), "--until",
                             seconds(UNTIL_MS), "--sql", NAME, "--dialect",
                             self.dialect, *options.split())
            found = self.query(
                f"CREATE TEMPORARY TABLE t ({name} {column_type} PRIMARY KEY, "
                f"ms bigint); INSERT INTO t VALUES {rows};",
                f"SELECT ms FROM t WHERE {where} ORDER BY ms;")
            self.assertEqual(
                found, [ms for ms in TIMES for _ in range(EACH)
                        if SINCE_MS <= ms < UNTIL_MS], (column_type, where))


class Server(Case):
    """A throwaway server, reached only through a socket in the test's folder."""

    def start(self, serve, init=None):
        # Neither server runs as root.
        user = {} if os.geteuid() else {"user": 65534, "group": 65534}
        if user:
            shutil.chown(self.folder, **user)
        options = {"cwd": self.folder, "stdout": subprocess.DEVNULL,
                   "env": {"PATH": f"/usr/sbin:{os.defpath}"}, **user}
        if init:
            subprocess.run(init, check=True, **options)
        server = self.enterContext(
            subprocess.Popen(serve, stderr=subprocess.DEVNULL, **options))
        self.addCleanup(server.terminate)
        while self.send("SELECT 1;").returncode:
            self.assertIsNone(server.poll())
            time.sleep(0.1)

    def send(self, text):
        return subprocess.run(self.client, input=text, text=True, env={},
                              capture_output=True)

    def query(self, setup, select):
        done = self.send(setup + select)
        self.assertEqual((done.returncode, done.stderr), (0, ""), select)
        return list(map(int, done.stdout.split()))


class SQLite(Queries, Case):
    dialect, name_quote, binary = "sqlite", '"', "X'%s'"

    def query(self, setup, select):
        db = sqlite3.connect(":memory:")
        self.addCleanup(db.close)
        db.executescript(setup)
        return [ms for (ms,) in db.execute(select)]

    def test_each_column_type(self):
        self.check("TEXT", *TEXTS)
        self.check("TEXT COLLATE NOCASE", "-t ksuid")
        self.check("UUID", "")
        self.check("BLOB", *BINARIES)
        self.check("INTEGER", "-t twitter")

    def test_a_misspelled_column_is_an_error(self):
        where = self.out("bounds", "--since", "now", "--sql", "di", "--dialect",
                         "SQLite")
        with self.assertRaisesRegex(sqlite3.OperationalError, "no such column"):
            self.query("CREATE TABLE t (id)", f"SELECT 1 FROM t WHERE {where}")


class PostgreSQL(Queries, Server):
    dialect, name_quote, binary = "postgresql", '"', "decode('%s', 'hex')"

    def test_each_column_type(self):
        tools = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self.client = (tools / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h",
                       self.folder, "-U", "test", "postgres")
        self.start((tools / "postgres", "-D", "data", "-k", self.folder,
                    "--listen_addresses=", "--fsync=off"),
                   init=(tools / "initdb", "--no-sync", "--auth=trust",
                         "--no-locale", "--encoding=UTF8", "--username=test", "data"))
        self.check("text", *TEXTS)
        self.check('varchar(99) COLLATE "en-US-x-icu"', *TEXTS)
        self.check("uuid", "", "-t v6", "-t ulid --to text")
        self.check("bytea", *BINARIES, "-t ksuid --to raw")
        self.check("bigint", "-t twitter")


class MariaDB(Queries, Server):
    dialect, name_quote, binary = "mysql", "`", "UNHEX('%s')"

    def test_each_column_type(self):
        own = ("--no-defaults", f"--datadir={self.folder}/data",
               f"--socket={self.folder}/socket")
        (self.folder / "data/test").mkdir(parents=True)
        for folder in "data", "data/test":
            (self.folder / folder).chmod(0o777)
        self.client = ("/usr/bin/mariadb", own[0], own[2], "-NB", "test")
        self.start(("/usr/sbin/mariadbd", *own, "--skip-networking",
                    "--skip-grant-tables"))
        self.check("VARCHAR(99) CHARACTER SET utf8mb4", *TEXTS)
        self.check("UUID", "", "-t v6")
        self.check("BINARY(16)", *BINARIES)
        self.check("BINARY(20)", "-t ksuid --to raw")
        self.check("BIGINT", "-t twitter")


tap.main()
