# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The uuid7 command, timed as a whole process, beside the usual tools."""

import filecmp
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import peers
from lab import Figure, Lab, Row, scratch
from tree import BUILD, Failure

UUID7 = BUILD / "bin/uuid7"
LINES = 2_000_000
STARTS = 50

Command = Sequence[str | Path]

# One line in a hundred of the log lies in this millisecond.
WANTED_MS = 1_769_860_800_000
GREP: Command = [UUID7, "grep", "--since", f"@{WANTED_MS // 1000}",
                 "--until", f"@{WANTED_MS // 1000}.001"]
GREP_E = ["grep", "-E", f"{WANTED_MS >> 16:08x}-{WANTED_MS & 0xffff:04x}-"
          "7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"]


def seconds(command: Command, output: str | Path = os.devnull,
            source: str | Path = os.devnull) -> float:
    with open(source, "rb") as stdin, open(output, "wb") as stdout:
        start = time.perf_counter()
        done = subprocess.run(command, stdin=stdin, stdout=stdout,
                              stderr=subprocess.PIPE, text=True,
                              env={"LC_ALL": "C", "PATH": os.defpath})
        took = time.perf_counter() - start
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))}: {done.stderr.strip()}")
    return took


@cache
def id_file(count: int) -> Path:
    seconds([UUID7, "-n", str(count)], scratch(f"ids-{count}"))
    return scratch(f"ids-{count}")


@cache
def log_file() -> Path:
    old = scratch("old")
    seconds([UUID7, "-n", str(LINES // 100), "--at", f"@{WANTED_MS // 1000}"],
            old)
    with open(old) as olds, open(id_file(LINES)) as ids, \
            open(scratch("log"), "w") as log:
        for number, line in enumerate(ids):
            key = line if number % 100 else next(olds)
            log.write(f'level=info request={key[:-1]} status=200 '
                      f'path="/orders/{number}"\n')
    return scratch("log")


def make_many(lab: Lab) -> Figure:
    uuidgen = peers.need("util-linux")
    return lab.interleave(
        lambda: seconds([UUID7, "-n", "10M"]) * 1e9 / 10_000_000,
        lambda: seconds([uuidgen, "-7", "-C", "50000"]) * 1e9 / 50_000)


def make_one(lab: Lab) -> Figure:
    def start(*command: str | Path) -> float:
        return statistics.median(seconds(command) for _ in range(STARTS)) * 1e6

    uuidgen = peers.need("util-linux")
    return lab.interleave(lambda: start(UUID7), lambda: start(uuidgen, "-7"),
                          "µs")


def lines_a_second(lab: Lab, ours: Command, theirs: Command) -> Figure:
    figure = lab.interleave(
        lambda: LINES / 1e6 / seconds(ours, scratch("ours")),
        lambda: LINES / 1e6 / seconds(theirs, scratch("theirs")),
        "million lines a second")
    return Figure(figure.ours, figure.ours, figure.theirs, figure.unit)


def verify(lab: Lab) -> Figure:
    ids = id_file(LINES)
    return lines_a_second(lab, [UUID7, "verify", ids], ["sort", "-cu", ids])


def grep(lab: Lab) -> Figure:
    figure = lines_a_second(lab, [*GREP, log_file()], [*GREP_E, log_file()])
    if not filecmp.cmp(scratch("ours"), scratch("theirs"), shallow=False):
        raise Failure("uuid7 grep and grep -E chose different lines")
    return figure


def peak_kib(words: Command, count: int) -> int:
    """GNU time forks from a small process; a child of Python starts large."""
    counted = [str(word).replace("COUNT", str(count)) for word in words]
    seconds(["/usr/bin/time", "-f", "%M", "-o", scratch("kib"), UUID7, *counted],
            source=id_file(count))
    return int(scratch("kib").read_text())


def memory_constant(_: Lab) -> Figure:
    peaks = [(peak_kib(words, LINES // 4), peak_kib(words, LINES // 40))
             for words in (["-n", "COUNT"], ["verify"], ["tag"],
                           ["convert", "--to", "ulid"], ["inspect", "--json"],
                           ["grep", "--since", "-1h"])]
    large, small = max(peaks, key=lambda pair: pair[0] / pair[1])
    return Figure(large / small, large, small, "KiB")


def memory_unordered(_: Lab) -> Figure:
    """The worst of three sizes, as a table's cost depends on its last growth."""
    size = max(peak_kib(["verify", "--unordered"], count) * 1024 / count
               for count in (LINES * 3 // 5, LINES * 4 // 5, LINES))
    return Figure(size, size, None, "bytes an ID")


def rows() -> list[Row]:
    return [
        Row("command.many", "`uuid7 -n 10M`", "`uuidgen -7 -C`", "native",
            make_many, most=0.01),
        Row("command.one", "`uuid7`, start to exit", "`uuidgen -7`", "native",
            make_one, most=1),
        Row("command.verify", "`uuid7 verify`", "`sort -cu`", "native", verify,
            least=5),
        Row("command.grep", "`uuid7 grep`", "`grep -E`", "native", grep,
            least=5),
        Row("command.memory", "peak memory for 500k lines, worst command",
            "50k lines", "native", memory_constant, most=1.25),
        Row("command.unordered", "`uuid7 verify --unordered`, peak memory", "",
            "native", memory_unordered, most=48),
    ]
