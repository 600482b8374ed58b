# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What IDs cost besides time: system calls and memory."""

from functools import partial

from lab import Figure, Lab, Row, guest_label, label
from tree import Failure

# Name, title, case and target.
SYSCALLS = (
    ("2p-100us", "2 processes, pauses of 100 µs", "next,processes=2,pause=100us", 0.002),
    ("2p-1ms", "2 processes, pauses of 1 ms", "next,processes=2,pause=1ms", 0.01),
    ("16p-5us", "16 processes, pauses of 5 µs", "next,processes=16,pause=5us", 0.002),
    ("stream", "A stream", "stream", 0.01),
    # The polling thread goes to sleep if its reader is held up, and waking it
    # is a system call. So the target is a tenth of what a plain stream makes.
    ("sqpoll", "The same, with SQPOLL", "stream-sqpoll", 0.0001),
)
# Place, name, title and case. The stand-in does the kernel's work on the
# callers' stacks, so the real module is weighed.
MEMORY = (
    ("guest", "stream", "A stream", "stream"),
    ("guest", "256t", "256 threads", "next,threads=256,pause=5us"),
    ("native", "256t", "256 threads, no module", "next,threads=256,pause=5us"),
)
MEMORY_KIB = 256


def syscalls(case: str, lab: Lab) -> Figure:
    """The round is long enough to hold what is renewed once a second."""
    result, = lab.bench("guest", case, rounds=1, ms=2000, full=True)
    if result["syscalls_per_million"] is None:
        raise Failure("the guest could not count system calls")
    calls = result["syscalls_per_million"] / 1e6
    return Figure(calls, calls, None, "calls an ID",
                  details={"ours": result})


def memory(place: str, case: str, lab: Lab) -> Figure:
    """Subtracts the threads' own memory, as measured with a path that takes none."""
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
