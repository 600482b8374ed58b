# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The rows for 128-bit IDs from the module, the library and the core."""

from collections.abc import Callable

from lab import PROGRAMS, Figure, Lab, Row, guest_label, paired
from peers import Skip
from tree import Failure

BASELINES = {
    "boost": "Boost",
    "boost,threads=2": "Boost, two threads",
    "boost,processes=2": "Boost, two processes",
    "floor": "the floor",
    "proc": "`/proc` file",
}

# Name, title, case, baseline, and the targets in the guest and modelled.
RATIOS = (
    ("fill", "`uuid7_fill` of 4096", "fill", "boost", 0.22, 0.06),
    ("fill-floor", "`uuid7_fill` of 4096", "fill", "floor", None, 1.3),
    ("text", "4096 as text", "ioctl,format=text", "boost", 0.45, 0.10),
    ("ulid", "4096 as ULIDs", "ioctl,format=ulid", "boost", 0.45, 0.10),
    ("stream", "stream", "stream", "boost", 0.40, 0.12),
    ("sqpoll", "stream with SQPOLL", "stream-sqpoll", "boost", None, None),
    ("next", "`uuid7_next`", "next", "boost", 0.50, 0.18),
    ("neighbour", "`uuid7_next` beside 1,000 calls a second",
     "next,neighbour=1000", "boost", 0.9, None),
    ("threads", "`uuid7_next`, two threads together", "next,threads=2",
     "boost", 0.9, 0.6),
    ("processes", "`uuid7_next`, two processes together", "next,processes=2",
     "boost", 2.4, 0.95),
    ("threads-2", "`uuid7_next`, two threads together", "next,threads=2",
     "boost,threads=2", None, None),
    ("processes-2", "`uuid7_next`, two processes together", "next,processes=2",
     "boost,processes=2", None, None),
    ("streams-2", "streams, two processes together", "stream,processes=2",
     "boost,processes=2", None, None),
    ("single", "`uuid7_fill` of 1", "fill,batch=1", "boost", None, None),
)

HEAD_IDS = 1_000_000
HEAD = ("TIMEFORMAT=%3R; "
        f"{{ time head -n {HEAD_IDS} /dev/uuid7 >/dev/null; }} 2>&1")


def ratio(place: str, case: str, baseline: str,
          details: bool = False) -> Callable[[Lab], Figure]:
    def measure(lab: Lab) -> Figure:
        ours, theirs = lab.bench(place, case, baseline,
                                 full=details and not lab.quick)
        figure = paired(ours["rounds_ns_per_id"], theirs["rounds_ns_per_id"])
        figure.details = {"ours": ours, "theirs": theirs}
        return figure
    return measure


def label(place: str) -> str:
    return guest_label() if place == "guest" else place


def ratio_row(place: str, name: str, title: str, case: str, baseline: str,
              most: float | None) -> Row:
    details = name in ("next", "fill", "stream", "single", "fallback")
    return Row(f"{place}.{name}", title, BASELINES[baseline], label(place),
               ratio(place, case, baseline, details), most)


def head(lab: Lab) -> Figure:
    def ours() -> float:
        return float(lab.run("guest", "bash", "-c", HEAD)) * 1e9 / HEAD_IDS

    def theirs() -> float:
        return float(lab.bench("guest", "proc", rounds=1,
                               ms=100)[0]["ns_per_id"])
    return lab.interleave(ours, theirs)


def cost(place: str, case: str, key: str, unit: str) -> Callable[[Lab], Figure]:
    def measure(lab: Lab) -> Figure:
        value = lab.bench(place, case, rounds=1, ms=200, full=True)[0][key]
        if value is None:
            raise Skip(f"cannot count {unit}")
        return Figure(value, value, None, unit)
    return measure


def module_memory(lab: Lab) -> Figure:
    small, large = (int(word) / 1024 for word in lab.run(
        "guest", "python3", PROGRAMS / "request_memory.py", "/dev/uuid7",
        str(2**18), str(2**26)).split())
    if not small:
        raise Failure("the tracer saw no allocation, not even the keystream's")
    return Figure(large / small, large, small, "KiB")


def call_rows() -> list[Row]:
    unit = "system calls a million IDs"
    return [Row(f"guest.calls-{name}", title, "", guest_label(),
                cost("guest", case, "syscalls_per_million", unit), most)
            for name, title, case, most in (
                ("next", "`uuid7_next`", "next", 10_000),
                ("stream", "stream", "stream", 10_000),
                ("sqpoll", "stream with SQPOLL", "stream-sqpoll", 0))]


def memory_rows(place: str) -> list[Row]:
    return [Row(f"{place}.memory-{case}", title, "", label(place),
                cost(place, case, "memory_kib", "KiB"), 256)
            for case, title in (("next", "`uuid7_next`, a process"),
                                ("stream", "a stream"))]


def rows() -> list[Row]:
    return [
        *(ratio_row("guest", *row[:5]) for row in RATIOS),
        ratio_row("guest", "single-proc", "`uuid7_fill` of 1", "fill,batch=1",
                  "proc", 0.4),
        Row("guest.head", "`head -n 1000000 /dev/uuid7`",
            BASELINES["proc"], guest_label(), head, 0.08),
        *call_rows(),
        *memory_rows("guest"),
        Row("guest.memory-module", "the module, for a read of 64 MiB",
            "256 KiB read", guest_label(), module_memory, 1),
        *(ratio_row("modelled", *row[:4], row[5]) for row in RATIOS),
        *memory_rows("modelled"),
        ratio_row("native", "core", "the core's batch of 4096", "core",
                  "boost", 0.11),
        ratio_row("native", "core-floor", "the core's batch of 4096", "core",
                  "floor", None),
        ratio_row("native", "floor", "the floor", "floor", "boost", None),
        ratio_row("native", "fallback", "`uuid7_next` without the module",
                  "next", "boost", 0.95),
    ]
