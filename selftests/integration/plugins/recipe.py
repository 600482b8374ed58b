#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The manual's recipe for an existing table, in SQL and as a Django migration.

Each is interrupted once and run again, while pgbench writes to the table.
"""

import subprocess
import unittest
from pathlib import Path

import server
import support
import tap
from tree import BUILD, Failure

SECTION = "A key for an existing table"

# Half of the rows share one time. The rest are microseconds apart, in threes.
FILL = """INSERT INTO orders (created_at, total)
SELECT timestamptz '2020-01-01Z' + n % 2 * (n::bigint * 7919 % {rows} / 6) * interval '7 us', 0
FROM generate_series(1, {rows}) n"""

# It locks two rows, against the order in which the recipe takes them.
WRITER = r"""\set n random(1, {rows} - 2)
BEGIN;
INSERT INTO orders (created_at, total) VALUES (now(), 0);
UPDATE orders SET total = total + 1 WHERE id = :n + 2;
UPDATE orders SET total = total + 1 WHERE id = :n;
COMMIT;"""

CHECK = """SELECT count(*) FILTER (WHERE by_uid <> by_age),
    count(*) FILTER (WHERE uid::text !~ '{pattern}'),
    count(*) FILTER (WHERE id <= {rows} AND ms <> floor(extract(epoch FROM created_at) * 1000)),
    count(*) FILTER (WHERE id > {rows} AND abs(ms / 1000 - extract(epoch FROM created_at)) > 600),
    sum(total) - 2 * (count(*) - {rows})
FROM (SELECT *, ('x' || left(replace(uid::text, '-', ''), 12))::bit(48)::bigint AS ms,
             row_number() OVER (ORDER BY uid) AS by_uid,
             row_number() OVER (ORDER BY created_at, id) AS by_age FROM orders) ranked"""

SETTINGS = """
SECRET_KEY, USE_TZ, INSTALLED_APPS = "none", True, ["shop"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "postgres"}}
"""
MODEL = """
import libuuid7
from django.db import models

class Order(models.Model):
    class Meta:
        db_table = "orders"

    created_at = models.DateTimeField()
    total = models.IntegerField()
"""
FIELD = "    uid = models.UUIDField(default=libuuid7.uuid7, unique=True)\n"


class Small(unittest.TestCase):
    rows = 6000

    def setUp(self):
        self.db = self.enterContext(server.running(Path("pg_config"), staged=True))
        self.environment = self.db.environment | {
            "PYTHONPATH": f"{self.db.folder}:{BUILD}/bindings/python/site",
            "PYTHONDONTWRITEBYTECODE": "1", "DJANGO_SETTINGS_MODULE": "settings"}

    def start(self, *argv, **options):
        process = self.enterContext(subprocess.Popen(
            argv, env=self.environment, stdout=subprocess.DEVNULL, **options))
        self.addCleanup(process.kill)
        return process

    def write(self, name, text):
        path = self.db.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def interrupt(self, command):
        """A trigger stops the loop among the rows that share a time."""
        self.db.sql(f"""
            CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql AS
                $$ BEGIN RAISE 'interrupted'; END $$;
            CREATE TRIGGER stop BEFORE UPDATE ON orders FOR EACH ROW
                WHEN (new.id = {self.rows // 2} AND new.total = old.total)
                EXECUTE FUNCTION stop()""")
        self.assertIn(b"interrupted",
                      self.start(*command, stderr=subprocess.PIPE).communicate()[1])
        self.db.sql("DROP FUNCTION stop CASCADE")

    def await_a_write(self):
        newest = "SELECT max(id) FROM orders"
        before = self.db.sql(newest)
        support.wait_for(lambda: self.db.sql(newest) != before)

    def follow(self, *command):
        self.db.sql(FILL.format(rows=self.rows))
        writer = self.start(self.db.bin / "pgbench", "-n", "-R200", "-T3600", "-f",
                            self.write("writer.sql", WRITER.format(rows=self.rows)))
        self.await_a_write()
        self.interrupt(command)
        self.await_a_write()
        self.assertEqual(self.start(*command).wait(), 0)
        self.await_a_write()
        self.assertIsNone(writer.poll())
        writer.kill()
        self.assertEqual(self.db.sql(CHECK.format(
            rows=self.rows, pattern=support.V7_PATTERN)), "0|0|0|0|0")
        table = self.db.sql(r"\d orders")
        self.assertIn("uid|uuid||not null", table)
        self.assertEqual(self.db.sql(
            "SELECT pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE conrelid = 'orders'::regclass AND contype IN ('u', 'c')"), "UNIQUE (uid)")

    def test_sql(self):
        self.db.sql("CREATE EXTENSION uuid7", "CREATE TABLE orders "
                    "(id bigserial PRIMARY KEY, created_at timestamptz NOT NULL, total int)")
        self.follow(self.db.bin / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f",
                    self.write("recipe.sql", support.examples(SECTION)))

    def test_a_column_without_a_zone_is_refused_until_the_zone_is_named(self):
        self.db.sql("CREATE EXTENSION uuid7",
                    "CREATE TABLE orders (id bigserial PRIMARY KEY, created_at timestamp)",
                    "INSERT INTO orders (created_at) VALUES (now() AT TIME ZONE 'UTC')")
        psql = "psql", "-Xq", "-v", "ON_ERROR_STOP=1"
        recipe = "SET timezone = 'America/New_York';\n" + support.examples(SECTION)
        with self.assertRaisesRegex(Failure, "ERROR: .*AT TIME ZONE"):
            self.db.client(*psql, data=recipe)
        self.db.client(*psql, data=recipe.replace(
            "uuid7(created_at)", "uuid7(created_at AT TIME ZONE 'UTC')"))
        self.db.sql("INSERT INTO orders DEFAULT VALUES")
        self.assertEqual(self.db.sql("SELECT id FROM orders ORDER BY uid").split(), ["1", "2"])

    def test_django(self):
        manage = "/usr/bin/python3", "-m", "django"
        self.write("settings.py", SETTINGS)
        self.write("shop/models.py", MODEL)
        for words in ["makemigrations", "shop"], ["migrate"]:
            self.assertEqual(self.start(*manage, *words).wait(), 0)
        self.write("shop/models.py", MODEL + FIELD)
        self.write("shop/migrations/0002_uid.py", support.examples(SECTION, "python3"))
        self.follow(*manage, "migrate")
        self.assertEqual(self.start(*manage, "makemigrations", "--check").wait(), 0)


class Million(Small):
    rows = 1_000_000


tap.main()
