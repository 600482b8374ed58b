# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What one uuid7_next() costs a thread that does other work between its calls.

Boost is always run with the same number of threads or processes, and the same pause.
"""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from lab import Figure, Json, Lab, Row, label, paired
from results import number, table


class Pause(NamedTuple):
    title: str
    key: str
    round_ms: int
    most_with_module: float | None = None
    most_without: float | None = None


# For each name, its title and its key for uuid7-bench.
CALLERS = {"1": ("1 thread", "threads=1"), "2p": ("2 processes", "processes=2"),
           "2t": ("2 threads", "threads=2")}
SHORT_PAUSES = {"0": Pause("none", "pause=0", 40, 0.70, 1.0),
                "1us": Pause("1 µs", "pause=1us", 40, 0.70, 1.0),
                "10us": Pause("10 µs", "pause=10us", 80, 0.75, 1.1)}
# These are too noisy for a target. At 1 ms a round lasts a second, so that it
# has a thousand calls from each caller, and one renewal of its key.
LONG_PAUSES = {"100us": Pause("100 µs", "pause=100us", 250),
               "1ms": Pause("1 ms", "pause=1ms", 1000),
               "asleep": Pause("1 ms, asleep", "sleep=1ms", 1000)}
PAUSES = SHORT_PAUSES | LONG_PAUSES
CASES = [("1", "0"), ("1", "1us"), *(("2p", pause) for pause in PAUSES),
         *(("2t", pause) for pause in SHORT_PAUSES)]
# "mutex" is the same run as "native", against its second baseline.
COLUMNS = {"modelled": "Module", "native": "No module",
           "mutex": "No module, Boost with a mutex",
           "guest": "Module"}


@cache
def measure(lab: Lab, place: str, callers: str, pause: str) -> dict[str, Json]:
    """Each path's result, less what the timer shows for one that does nothing."""
    paths = ["next", "boost"] + ["boost-mutex"] * (
        (place, callers) == ("native", "2t"))
    keys, ms = f"{CALLERS[callers][1]},{PAUSES[pause].key}", PAUSES[pause].round_ms
    timer = lab.bench(place, f"nothing,{keys}", rounds=5, ms=ms // 4)[0]["call_ns"]
    found = lab.bench(place, *(f"{path},{keys}" for path in paths), ms=ms)
    return {result["path"]: result | {"net": [
        max(ns - timer, 1) for ns in result["rounds_call_ns"]]} for result in found}


def one_call(place: str, baseline: str, callers: str, pause: str,
             lab: Lab) -> Figure:
    found = measure(lab, place, callers, pause)
    return replace(paired(found["next"]["net"], found[baseline]["net"]),
                   details={"ours": found["next"]})


def rows() -> list[Row]:
    found = []
    for callers, pause in CASES:
        words, _, _, with_module, without = PAUSES[pause]
        targets: dict[str, float | None] = {"modelled": with_module, "native": without}
        if callers == "2t":
            targets |= {"native": None, "mutex": None}
        elif callers == "2p" and pause in SHORT_PAUSES:
            targets["guest"] = None
        for column, most in targets.items():
            place, baseline, against = (
                ("native", "boost-mutex", "Boost behind a mutex")
                if column == "mutex" else (column, "boost", "Boost"))
            found.append(Row(
                f"calls.{column}.{callers}-{pause}",
                f"Callers: {CALLERS[callers][0]}; pause: {words}", against,
                label(place), partial(one_call, place, baseline, callers, pause),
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
        ("Callers", "Pause", *(f"{words} ({labels[column]})"
                               for column, words in COLUMNS.items())),
        ([CALLERS[callers][0], PAUSES[pause].title,
          *(cell(f"calls.{column}.{callers}-{pause}") for column in COLUMNS)]
         for callers, pause in CASES))}
