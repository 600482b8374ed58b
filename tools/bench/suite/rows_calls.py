# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The main table: what one uuid7_next() costs a writer who does other work.

Boost always has the same writers and the same pause.
"""

from collections.abc import Iterable
from functools import partial

from lab import Figure, Json, Lab, Row, label, paired
from render import table
from results import amount, inverted, number

PLACES = ("modelled", "native", "guest")
WRITERS = {"1": ("1", ""), "2p": ("2 processes", ",processes=2"),
           "2t": ("2 threads", ",threads=2")}

# For each pause, the target in each of PLACES.
ALONE = {"0": (0.3, 0.8, 0.9), "1us": (0.85, 0.85, None)}
TOGETHER = {"0": (0.8, 0.8, 1.0), "1us": (0.85, 0.85, 1.1),
            "10us": (1.3, 1.3, 1.7), "100us": (2, 2, None)}
CASES = {(writers, pause): targets for writers in WRITERS
         for pause, targets
         in (ALONE if writers == "1" else TOGETHER).items()}

# The case whose percentiles and hand-offs are measured too.
TYPICAL = ("2p", "1us")
HEADLINE = (("1", "0"), TYPICAL, ("2p", "10us"), ("2p", "100us"))


def name(place: str, writers: str, pause: str) -> str:
    return f"calls.{place}.{writers}-{pause}"


def pause_words(pause: str) -> str:
    return "none" if pause == "0" else pause.replace("us", " µs")


def title(writers: str, pause: str) -> str:
    who = "1 writer" if writers == "1" else WRITERS[writers][0]
    return f"{who}, {'no' if pause == '0' else pause_words(pause)} pause"


def one_call(place: str, writers: str, pause: str, lab: Lab) -> Figure:
    keys = f"{WRITERS[writers][1]},pause={pause}"
    return lab.ratio(place, f"next{keys}", f"boost{keys}", key="rounds_call_ns",
                     full=(writers, pause) == TYPICAL)


def log_lines(place: str, lab: Lab) -> Figure:
    ours, boost, none = (
        [1e9 / ns for ns in result["rounds_ns_per_id"]] for result in lab.bench(
            place, *(f"log-{ids},processes=2"
                     for ids in ("next", "boost", "none"))))
    figure = paired(ours, boost, "lines a second")
    figure.details = {"none": paired(ours, none).theirs}
    return figure


def rows() -> list[Row]:
    found = []
    for column, place in enumerate(PLACES):
        found += [Row(name(place, writers, pause), title(writers, pause),
                      "Boost", label(place),
                      partial(one_call, place, writers, pause), targets[column])
                  for (writers, pause), targets in CASES.items()]
        found.append(Row(f"calls.{place}.log", "JSON log lines, two processes",
                         "Boost", label(place), partial(log_lines, place)))
    return found


def heading(saved: Json, place: str) -> str:
    what = {"modelled": "With the module", "native": "Without it",
            "guest": "With it, in a guest"}[place]
    return f"{what} ({saved[name(place, *TYPICAL)]['label']})"


def against_boost(row: Json) -> str:
    if "value" not in row:
        return "not measured"
    return (f"**{number(row['value'], 2)}×** ({number(row['ours'])} ns, Boost "
            f"{number(row['theirs'])})")


def call_table(saved: Json, cases: Iterable[tuple[str, str]]) -> str:
    return table(
        ("Writers", "Pause", *(heading(saved, place) for place in PLACES)),
        ([WRITERS[writers][0], pause_words(pause),
          *(against_boost(saved[name(place, writers, pause)])
            for place in PLACES)] for writers, pause in cases))


def typical_details(saved: Json, place: str) -> Json:
    details: Json = saved[name(place, *TYPICAL)].get("details", {})
    return details


def latency_table(saved: Json) -> str:
    body = []
    for place in PLACES:
        for side, result in typical_details(saved, place).items():
            if side == "ours" or place != "modelled":
                body.append([
                    heading(saved, place) if side == "ours" else
                    f"Boost ({saved[name(place, *TYPICAL)]['label']})",
                    *(number(result[f"{key}_ns"])
                      for key in ("p50", "p99", "p999")), inverted(result)])
    return table(("", "p50", "p99", "p99.9", "Hand-offs inverted"), body)


def log_table(saved: Json) -> str:
    return table(
        ("Lines a second", "Our IDs", "Boost's", "No IDs", "Ours to Boost's"),
        ([heading(saved, place),
          *(number(rate) for rate in (row["ours"], row["theirs"],
                                      row["details"]["none"])),
          f"**{number(row['value'])}×**"]
         for place in PLACES if "value" in (row := saved[f"calls.{place}.log"])))


def headline(saved: Json) -> str:
    text = ("The time of one `uuid7_next` against Boost.UUID, with the same "
            "writers and the same pause between calls:\n\n"
            + call_table(saved, HEADLINE))
    module, alone = (typical_details(saved, place) for place in PLACES[:2])
    fill = saved["bulk.modelled.fill"]
    if module and alone and "value" in fill:
        text += (
            "\nHand-offs between two processes that came out of order: "
            f"{inverted(module['ours'])} with the module, "
            f"{inverted(alone['ours'])} without it,\nand "
            f"{inverted(alone['theirs'])} with Boost. In batches of 4096 an ID "
            f"takes {amount(fill['ours'], 'ns')} (modelled), against Boost's "
            f"{amount(fill['theirs'], 'ns')}.\n")
    return text


def tables(saved: Json) -> dict[str, str]:
    return {"calls": call_table(saved, CASES),
            "latency": latency_table(saved), "logger": log_table(saved),
            "headline": headline(saved)}
