# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The main table: what one uuid7_next() costs a writer who does other work.

Boost always has the same writers and the same pause.
"""

from dataclasses import replace
from functools import cache, partial

from lab import Figure, Json, Lab, Row, label, paired
from render import table
from results import number

# For each name, its words and its key for uuid7-bench.
WRITERS = {"1": ("1", "threads=1"), "2p": ("2 processes", "processes=2"),
           "2t": ("2 threads", "threads=2")}
# Also a round's ms, and the targets with the module and without. At 1 ms, a
# round takes a second: it then has a thousand calls a writer, and its share of
# what is renewed once a second.
PAUSES = {"0": ("none", "pause=0", 40, 0.75, 0.9),
          "1us": ("1 µs", "pause=1us", 40, 0.75, 0.9),
          "10us": ("10 µs", "pause=10us", 80, 0.75, 0.95),
          "100us": ("100 µs", "pause=100us", 250, 1.0, 1.3),
          "1ms": ("1 ms", "pause=1ms", 1000, 1.0, 1.3),
          "asleep": ("1 ms, asleep", "sleep=1ms", 1000, 0.75, 0.95)}
CASES = [(writers, pause) for writers in WRITERS for pause in PAUSES
         if writers != "1" or pause in ("0", "1us")]
# "mutex" is the same run as "native", against its second baseline.
COLUMNS = {"modelled": "Module", "native": "No module",
           "mutex": "No module, Boost with a mutex",
           "guest": "Module"}


@cache
def measure(lab: Lab, place: str, writers: str, pause: str) -> dict[str, Json]:
    """Each path's result, less what the timer shows for one that does nothing."""
    paths = ["next", "boost"] + ["boost-mutex"] * (
        (place, writers) == ("native", "2t"))
    keys, ms = f"{WRITERS[writers][1]},{PAUSES[pause][1]}", PAUSES[pause][2]
    timer = lab.bench(place, f"nothing,{keys}", rounds=5, ms=ms // 4)[0]["call_ns"]
    found = lab.bench(place, *(f"{path},{keys}" for path in paths), ms=ms)
    return {result["path"]: result | {"net": [
        max(ns - timer, 1) for ns in result["rounds_call_ns"]]} for result in found}


def one_call(place: str, baseline: str, writers: str, pause: str,
             lab: Lab) -> Figure:
    found = measure(lab, place, writers, pause)
    return replace(paired(found["next"]["net"], found[baseline]["net"]),
                   details={"ours": found["next"]})


def rows() -> list[Row]:
    found = []
    for writers, pause in CASES:
        words, _, _, with_module, without = PAUSES[pause]
        targets: dict[str, float | None] = {"modelled": with_module, "native": without}
        if writers == "2t":
            targets |= {"native": None, "mutex": 1}
        elif writers == "2p":
            targets["guest"] = None
        for column, most in targets.items():
            place, baseline, against = (
                ("native", "boost-mutex", "Boost behind a mutex")
                if column == "mutex" else (column, "boost", "Boost"))
            found.append(Row(
                f"calls.{column}.{writers}-{pause}",
                f"Writers: {WRITERS[writers][0]}; pause: {words}", against,
                label(place), partial(one_call, place, baseline, writers, pause),
                most))
    return found


def tables(saved: Json) -> dict[str, str]:
    def cell(name: str) -> str:
        row = saved.get(name, {})
        if "value" not in row:
            return "not measured" if row else ""
        return (f"**{number(row['value'], 2)}×** ({number(row['ours'])}/"
                f"{number(row['theirs'])})")

    labels = {row.name.split(".")[1]: saved[row.name]["label"] for row in rows()}
    return {"calls": table(
        ("Writers", "Pause", *(f"{words} ({labels[column]})"
                               for column, words in COLUMNS.items())),
        ([WRITERS[writers][0], PAUSES[pause][0],
          *(cell(f"calls.{column}.{writers}-{pause}") for column in COLUMNS)]
         for writers, pause in CASES))}
