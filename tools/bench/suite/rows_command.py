# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The uuid7 command, timed as a whole process, beside uuidgen."""

import os
import statistics
import subprocess
import time
from pathlib import Path

from lab import Figure, Lab, Row
from rows_peers import UTIL_LINUX
from tree import BUILD, Failure

UUID7 = BUILD / "bin/uuid7"
STARTS = 100


def seconds(*command: str | Path, output: str | Path = os.devnull) -> float:
    with open(output, "wb") as stdout:
        start = time.perf_counter()
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=stdout,
                              stderr=subprocess.PIPE, text=True,
                              env={"LC_ALL": "C", "PATH": os.defpath})
        took = time.perf_counter() - start
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))}: {done.stderr.strip()}")
    return took


def make_one(lab: Lab) -> Figure:
    def start(*command: str | Path) -> float:
        return statistics.median(seconds(*command) for _ in range(STARTS)) * 1e6

    uuidgen = UTIL_LINUX.need()
    return lab.interleave(lambda: start(UUID7), lambda: start(uuidgen, "-7"), "µs", 9)


def rows() -> list[Row]:
    return [Row("command.one", "`uuid7`, start to exit", "`uuidgen -7`", "native",
                make_one, most=1)]
