# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What IDs cost besides time: system calls and memory."""

from functools import partial

from lab import Figure, Json, Lab, Row, guest_label, label
from render import table
from results import amount
from tree import Failure

# Name, title, case and target.
SYSCALLS = (
    ("16p", "16 processes, 5 µs between calls", "next,processes=16,pause=5us",
     0.05),
    ("64t", "64 threads, 5 µs between calls", "next,threads=64,pause=5us", 0.05),
    ("next", "`uuid7_next` in a tight loop", "next", 0.01),
    ("stream", "a stream", "stream", 0.01),
    ("sqpoll", "a stream with SQPOLL", "stream-sqpoll", 0),
)
# Place, name, title and case. The stand-in does the kernel's work on the
# callers' stacks, so many threads are weighed on the real module.
MEMORY = (
    ("guest", "next", "`uuid7_next` in a tight loop", "next"),
    ("modelled", "next", "`uuid7_next` in a tight loop", "next"),
    ("modelled", "stream", "a stream", "stream"),
    ("guest", "256t", "256 threads", "next,threads=256,pause=5us"),
    ("native", "256t", "256 threads, no module", "next,threads=256,pause=5us"),
)
MEMORY_KIB = 256


def syscalls(case: str, lab: Lab) -> Figure:
    result, = lab.bench("guest", case, rounds=1, ms=150, full=True)
    if result["syscalls_per_million"] is None:
        raise Failure("the guest could not count system calls")
    calls = result["syscalls_per_million"] / 1e6
    return Figure(calls, calls, None, "system calls an ID",
                  details={"ours": result})


def memory(place: str, case: str, lab: Lab) -> Figure:
    """The /proc file takes no memory, so it shows what the threads take."""
    ours, bare = lab.bench(place, case, ",".join(["proc", *case.split(",")[1:]]),
                           rounds=1, ms=1 if "threads" in case else 40,
                           full=True)
    kib = max(ours["memory_kib"] - bare["memory_kib"], 0)
    return Figure(kib, kib, None, "KiB a process")


def rows() -> list[Row]:
    return [
        *(Row(f"usage.guest.calls-{name}", title, "", guest_label(),
              partial(syscalls, case), most)
          for name, title, case, most in SYSCALLS),
        *(Row(f"usage.{place}.memory-{name}", title, "", label(place),
              partial(memory, place, case), MEMORY_KIB)
          for place, name, title, case in MEMORY),
    ]


def tables(saved: Json) -> dict[str, str]:
    return {"usage": table(("What", "Where", "Figure"), (
        [row.title, saved[row.name]["label"],
         amount(saved[row.name]["ours"], saved[row.name]["unit"])]
        for row in rows() if "value" in saved[row.name]))}
