# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""merge and grep on logs, beside sort, grep and jq."""

import filecmp
import json
import random
import statistics
import subprocess
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lab import Figure, Lab, Row, scratch
from rows_command import UUID7, seconds
from tree import Failure

LISTS = ("tools/bench/packages.logs",)

START_MS = 1_769_817_600_000
LINES = 1_000_000
LINES_PER_MS = 5
TEXT = 'level=info status=200 method=GET path="/orders/123456" took=123ms\n'
WINDOW_MS = 100

Command = Sequence[str | Path]


def rising_id(number: int) -> str:
    ms = START_MS + number // LINES_PER_MS
    return (f"{ms >> 16:08x}-{ms & 0xffff:04x}-7{number % LINES_PER_MS:03x}-8000-"
            f"{number * 0x9e3779b97f4b & 0xffffffffffff:012x}")


@cache
def service_logs(count: int) -> list[Path]:
    """Each line starts with its ID, the one layout that sort can merge."""
    files: dict[Path, list[str]] = {scratch(f"service-{count}-{n}"): [] for n in range(8)}
    for number, path in enumerate(random.Random(1).choices(list(files), k=count)):
        files[path].append(f"{rising_id(number)} {TEXT}")
    for path, lines in files.items():
        path.write_text("".join(lines))
    return list(files)


def compare(lab: Lab, ours: Command, theirs: Command, most: int) -> Figure:
    """Output is kept once, to be compared, and dropped in the timed rounds."""
    seconds(*ours, output=scratch("ours"))
    seconds(*theirs, output=scratch("theirs"))
    if not filecmp.cmp(scratch("ours"), scratch("theirs"), shallow=False):
        raise Failure(f"{ours[1]} and {theirs[0]} printed different lines")
    return lab.interleave(lambda: seconds(*ours) * 1e3, lambda: seconds(*theirs) * 1e3, "ms", most)


def merge(lab: Lab) -> Figure:
    logs = service_logs(LINES)
    return compare(lab, [UUID7, "merge", *logs], ["sort", "-m", *logs], 9)


def grep_id(lab: Lab) -> Figure:
    logs, wanted = service_logs(LINES), rising_id(LINES // 2)
    return compare(lab, [UUID7, "grep", "--id", wanted, *logs], ["grep", "-hF", wanted, *logs], 9)


def json_field(lab: Lab) -> Figure:
    with open(scratch("json"), "w") as log:
        for number in range(LINES // 10):
            print(json.dumps({
                "level": "info", "msg": f'order "{number}" placed', "user": rising_id(number // 7),
                "http": {"method": "GET", "path": f"/orders/{number}", "status": 200,
                         "took_ms": number % 997},
                "id": rising_id(number)}, separators=(",", ":")), file=log)
    since, until = rising_id(25_000), rising_id(30_000)
    return compare(
        lab, [UUID7, "grep", "--field", "id", "--since", since, "--until", until, scratch("json")],
        ["jq", "-c", f'select(.id >= "{since}" and .id < "{until}")', scratch("json")], 5)


def measured(*words: str | Path) -> Command:
    """GNU time forks from a small process; a child of Python starts large."""
    return ["/usr/bin/time", "-f", "%M", "-o", scratch("kib"), UUID7, "merge", *words]


def peak_kib() -> int:
    return int(scratch("kib").read_text())


def follow(count: int, per_second: float) -> float:
    """Stamps lines into one of two followed files. Gives the seconds until the last is out."""
    busy, quiet, burst = scratch("busy"), scratch("quiet"), TEXT.encode() * 500
    quiet.touch()
    with open(busy, "wb") as log, subprocess.Popen(
            measured("--follow", f"--window={WINDOW_MS}ms", busy, quiet), stdout=subprocess.PIPE) as merger:
        assert merger.stdout
        # merge ends when its reader does.
        reader = subprocess.Popen(["head", "-c", str(count * (37 + len(TEXT)))],
                                  stdin=merger.stdout, stdout=subprocess.DEVNULL)
        merger.stdout.close()
        start = time.perf_counter()
        with subprocess.Popen([UUID7, "tag"], stdin=subprocess.PIPE, stdout=log) as tag:
            assert tag.stdin
            for sent in range(0, count, 500):
                if (early := start + sent / per_second - time.perf_counter()) > 0:
                    time.sleep(early)
                tag.stdin.write(burst)
        reader.wait()
        took = time.perf_counter() - start
    if merger.returncode:
        raise Failure(f"merge --follow ended with status {merger.returncode}")
    return took - WINDOW_MS / 1e3


def follow_rate(lab: Lab) -> Figure:
    rate = statistics.median(3 / follow(3 * LINES, float("inf")) for _ in range(min(lab.rounds, 3)))
    return Figure(rate, rate, None, "million lines a second")


def memory(followed: bool) -> Figure:
    peaks = []
    for count in (3 * LINES, 3 * LINES // 10) if followed else (LINES, LINES // 10):
        if followed:
            follow(count, LINES)
        else:
            seconds(*measured(*service_logs(count)))
        peaks.append(peak_kib())
    return Figure(peaks[0] / peaks[1], peaks[0], peaks[1], "KiB")


def rows() -> list[Row]:
    return [
        Row("logs.merge", "`uuid7 merge`, 8 files, 1M lines", "`LC_ALL=C sort -m`", "native",
            merge, most=1.2),
        Row("logs.memory", "`uuid7 merge`, peak memory for 1M lines", "100k lines", "native",
            lambda _: memory(False), most=1.25),
        Row("logs.id", "`uuid7 grep --id`, 8 files, 1M lines", "`LC_ALL=C grep -F`", "native",
            grep_id, most=3),
        Row("logs.field", "`uuid7 grep --field`, 100k lines of JSON", "`jq`", "native",
            json_field, most=0.5),
        Row("logs.follow", "`uuid7 merge --follow`, from `uuid7 tag` to a pipe", "", "native",
            follow_rate, least=1),
        Row("logs.follow-memory", "the same, peak memory for 3 s at 1M lines a second", "0.3 s",
            "native", lambda _: memory(True), most=1.25),
    ]
