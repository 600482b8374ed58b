# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Benchmark rows that compare the PostgreSQL extension with the server's own keys."""

from collections.abc import Callable
from functools import cache

import peers
import server
from lab import Figure, Lab, Row
from server import Server

OURS = "uuid7()"
CALLS = 100_000
ROWS = 1_000_000
CLIENTS = 16
ROWS_AN_INSERT = 10

# A measurement takes the server, the SQL expression that makes a key, and a number
# of rows.
Measure = Callable[[Server, str, int], float]


@cache
def start(lab: Lab) -> Server:
    """Starts the one server that all of these rows share."""
    db = lab.stack.enter_context(server.running(server.equip(server.NEWEST)))
    if db.sql("CREATE EXTENSION uuid7", "SELECT uuid7_backend()") == "device":
        raise peers.Skip("the module is loaded, so there is no fallback")
    return db


def seconds(db: Server, statement: str) -> float:
    """Times a statement by the server's clock, after loading the extension."""
    now = "SELECT extract(epoch FROM clock_timestamp())"
    first, last = db.sql(f"DO 'BEGIN PERFORM {OURS}; END'", now, statement,
                         now).split()
    return float(last) - float(first)


def new_table(db: Server, default: str) -> None:
    db.sql("DROP TABLE IF EXISTS keys",
           f"CREATE TABLE keys (id uuid PRIMARY KEY DEFAULT {default}, n int)",
           "CHECKPOINT")


def call(db: Server, default: str, _: int) -> float:
    """Returns the nanoseconds that making one key takes."""
    return 1e9 / CALLS * seconds(
        db, f"DO 'BEGIN PERFORM count({default}) "
            f"FROM (SELECT generate_series(1, {CALLS})); END'")


def copy(db: Server, default: str, count: int) -> float:
    """Returns the seconds that loading the rows takes, when each gets a new key."""
    source = db.folder / "rows"
    db.sql(f"COPY (SELECT generate_series(1, {count})) TO '{source}'")
    new_table(db, default)
    return seconds(db, f"COPY keys (n) FROM '{source}'")


def index(db: Server, default: str, count: int) -> float:
    """Returns the size of the key's index in MiB, after concurrent inserts."""
    new_table(db, default)
    db.client("pgbench", "--no-vacuum", "--protocol=prepared", "--file=-",
              f"--client={CLIENTS}", "--jobs=2",
              f"--transactions={count // CLIENTS // ROWS_AN_INSERT}",
              data="INSERT INTO keys (n) VALUES "
                   + ", ".join(["(:client_id)"] * ROWS_AN_INSERT))
    return int(db.sql("SELECT pg_relation_size('keys_pkey')")) / 2**20


def row(name: str, title: str, measure: Measure, rival: str, unit: str,
        rounds: int, most: float | None = None) -> Row:
    def compare(lab: Lab) -> Figure:
        db, count = start(lab), ROWS // 20 if lab.quick else ROWS
        return lab.interleave(lambda: measure(db, OURS, count),
                              lambda: measure(db, rival, count), unit, rounds)

    return Row(f"databases.{name}", title, f"`{rival}`", "native", compare, most)


def rows() -> list[Row]:
    loading = f"`COPY` of {ROWS:,} rows with a default key"
    return [
        row("call", f"A call of `{OURS}`", call, "uuidv7()", "ns", 9, 0.15),
        row("copy", loading, copy, "uuidv7()", "s", 5, 0.6),
        row("copy-random", loading, copy, "gen_random_uuid()", "s", 3),
        row("index", f"The key's index, after {CLIENTS} clients insert {ROWS:,} rows",
            index, "gen_random_uuid()", "MiB", 1),
    ]
