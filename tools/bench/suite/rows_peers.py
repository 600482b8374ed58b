# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Other generators: their time against Boost's, and their inversions."""

import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import peers
import server
from lab import PROGRAMS, Figure, Json, Lab, Row
from render import table
from results import amount, inverted, outcome

RATE_SECONDS = "0.1"
HANDOFF_SECONDS = "0.5"

RATE_SQL = """
SELECT extract(epoch FROM clock_timestamp() - statement_timestamp()) * 1e9 / n
FROM (SELECT count(uuidv7()) n FROM (SELECT generate_series(1, 100000))) ids"""

# A sequence is shared at once, outside transactions, so it serves as the baton.
HANDOFF_SQL = """DO $$
DECLARE
    stop timestamptz := clock_timestamp() + interval '{seconds} s';
    made burst[] := '{{}}';
    head uuid; tail uuid; turn bigint;
BEGIN
    WHILE clock_timestamp() < stop LOOP
        turn := pg_sequence_last_value('baton');
        CONTINUE WHEN turn % 2 <> {index};
        head := uuidv7();
        tail := head;
        FOR i IN 2 .. random(1, 16) LOOP
            tail := uuidv7();
        END LOOP;
        PERFORM nextval('baton');
        made := array_append(made, (turn, head, tail)::burst);
    END LOOP;
    INSERT INTO burst SELECT * FROM unnest(made);
END $$"""

INVERSIONS_SQL = """
SELECT count(*), count(*) FILTER (WHERE b.head <= a.tail)
FROM burst a JOIN burst b ON b.turn = a.turn + 1"""


def against_boost(lab: Lab, rate: Callable[[], float], handoffs: int,
                  inversions: int) -> Figure:
    def boost() -> float:
        return float(lab.bench("native", "boost", rounds=1)[0]["ns_per_id"])

    figure = lab.interleave(rate, boost, most=3)
    figure.details = {"ours": {"handoffs": handoffs, "inversions": inversions}}
    return figure


def both(task: Callable[[int], str]) -> list[str]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(task, (0, 1)))


def script(lab: Lab, *command: str | Path) -> Figure:
    # A peer that dies leaves the other waiting for the baton.
    limited = ("timeout", "60", *command)
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as baton:
        baton.truncate(17)
        counts = [line.split() for line in both(lambda index: lab.run(
            "native", *limited, "handoff", HANDOFF_SECONDS, baton.name,
            str(index)))]
    return against_boost(
        lab, lambda: float(lab.run("native", *command, "rate", RATE_SECONDS)),
        sum(int(n) for n, _ in counts) - 1, sum(int(n) for _, n in counts))


def cpython(lab: Lab) -> Figure:
    return script(lab, peers.need("python"), "-I", PROGRAMS / "peer_cpython.py")


def node(lab: Lab) -> Figure:
    if not shutil.which("node"):
        raise peers.Skip("needs node")
    peers.need("node")
    peers.versions["Node"] = lab.run("native", "node", "-v").strip("v\n")
    return script(lab, "node", PROGRAMS / "peer_node.mjs")


def postgresql(lab: Lab) -> Figure:
    sql = lab.stack.enter_context(server.running()).sql
    sql("CREATE TABLE burst (turn bigint, head uuid, tail uuid);"
        "CREATE SEQUENCE baton; SELECT nextval('baton')")
    both(lambda index: sql(HANDOFF_SQL.format(seconds=HANDOFF_SECONDS,
                                              index=index)))
    handoffs, inversions = map(int, sql(INVERSIONS_SQL).split("|"))
    return against_boost(lab, lambda: float(sql(RATE_SQL)), handoffs,
                         inversions)


def built_in(path: str, lab: Lab) -> Figure:
    return lab.ratio("native", path, "boost", full=True)


def rows() -> list[Row]:
    def row(name: str, title: str, measure: Callable[[Lab], Figure]) -> Row:
        return Row(f"peers.{name}", title, "Boost", "native", measure)

    return [row("boost", "Boost.UUID", partial(built_in, "boost")),
            row("libuuid", "libuuid", partial(built_in, "libuuid")),
            row("proc", "`/proc` file (version 4)", partial(built_in, "proc")),
            row("cpython", "CPython `uuid.uuid7()`", cpython),
            row("node", "Node, npm `uuid`", node),
            row("postgresql", "PostgreSQL `uuidv7()`", postgresql)]


def tables(saved: Json) -> dict[str, str]:
    def cells(row: Json) -> list[str]:
        if row["status"] == "skipped":
            return [row["title"], "not measured", "", ""]
        return [row["title"], amount(row["ours"], "ns"), outcome(row),
                inverted(row["details"]["ours"])]
    return {"peers": table(
        ("Generator", "Time an ID", "Against Boost", "Hand-offs inverted"),
        (cells(saved[row.name]) for row in rows()))}
