# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The uuid7 command, timed as a whole process: one ID, and a long run."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from lab import Figure, Lab, Row
from rows_peers import UTIL_LINUX
from tree import BUILD, Failure

UUID7 = BUILD / "bin/uuid7"
STARTS = 100
MANY = 20_000_000

Arguments = Sequence[str]


def seconds(*command: str | Path, output: str | Path = os.devnull) -> float:
    """Runs a command, and returns the time from its start to its exit."""
    with open(output, "wb") as stdout:
        start = time.perf_counter()
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=stdout,
                              stderr=subprocess.PIPE, text=True,
                              env={"LC_ALL": "C", "PATH": os.defpath})
        took = time.perf_counter() - start
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))}: {done.stderr.strip()}")
    return took


def against_uuidgen(ours: Arguments, theirs: Arguments) -> Callable[[Lab], Figure]:
    """Compares the time that a script waits for one run of each command."""
    def start(*command: str | Path) -> float:
        return statistics.median(seconds(*command) for _ in range(STARTS)) * 1e6

    def measure(lab: Lab) -> Figure:
        uuidgen = UTIL_LINUX.need()
        return lab.interleave(lambda: start(UUID7, *ours),
                              lambda: start(uuidgen, *theirs), "µs", 9)
    return measure


def against_v7(kind: str) -> Callable[[Lab], Figure]:
    """Compares the time for each ID of a long run with that of the default type."""
    def each(name: str) -> float:
        return seconds(UUID7, "-t", name, "-n", str(MANY)) * 1e9 / MANY

    return lambda lab: lab.interleave(lambda: each(kind), lambda: each("v7"))


def rows() -> list[Row]:
    v5 = "--namespace", "@dns", "--name", "example.org"
    return [
        Row("command.one", "`uuid7`, start to exit", "`uuidgen -7`", "native",
            against_uuidgen((), ("-7",)), most=1),
        # This stands for every use that needs the second program, uuid7-full.
        Row("command.full", "`uuid7 -t v5`, start to exit", "`uuidgen --sha1`", "native",
            against_uuidgen(("-t", "v5", *v5), ("--sha1", *v5)), most=2.5),
        Row("command.v4", "`uuid7 -t v4 -n 20M`, each ID", "`uuid7 -n 20M`", "native",
            against_v7("v4"), most=2.2),
        Row("command.nanoid", "`uuid7 -t nanoid -n 20M`, each ID", "`uuid7 -n 20M`", "native",
            against_v7("nanoid"), most=4)]
