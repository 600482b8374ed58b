# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""rate.py JOB ours|peer SECONDS: times one job, as rows_bindings.py describes."""

import importlib
import sys
import time
import timeit
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

EXAMPLE = UUID("017f22e2-79b0-7cc3-98c4-dc0c0c07398f")
EXAMPLE_SECONDS = 1645557742
MILLION = 1_000_000

# For each job, our expression and the peer's.
JOBS = {
    "new": ("uuid7()", "uuid7()"),
    "batch": ("uuid7_batch(MILLION)[-1]", "[uuid7() for _ in range(MILLION)][-1]"),
    "at": ("uuid7_at(when)", "uuid7(EXAMPLE_SECONDS)"),
    "time": ("time_of(EXAMPLE)", "fromtimestamp(EXAMPLE_SECONDS, UTC)"),
}


def main() -> None:
    job, side, seconds = sys.argv[1:]
    package = importlib.import_module("libuuid7" if side == "ours" else "uuid_utils")
    expression = JOBS[job][side == "peer"]
    names: dict[str, Any] = globals() | vars(package) | {
        "when": datetime.fromtimestamp(EXAMPLE_SECONDS, UTC),
        "fromtimestamp": datetime.fromtimestamp}
    calls, ids_per_call = (1, MILLION) if job == "batch" else (1000, 1)
    # timeit turns the garbage collector off, but a user's program has it on.
    timer = timeit.Timer(f"made = {expression}", globals=names,
                         setup="global made; import gc; gc.enable()")
    # In a virtual machine, the first use of a page also faults on the host.
    timer.timeit(calls)
    start, ids = time.monotonic(), 0
    while time.monotonic() - start < float(seconds):
        timer.timeit(calls)
        ids += calls * ids_per_call
    ns = (time.monotonic() - start) * 1e9 / ids
    made = names["made"]
    print(ns, round(made.timestamp() * 1000) if job == "time" else made)


main()
