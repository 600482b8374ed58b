# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""merge, grep and verify on logs, beside sort, jq and the first release."""

import filecmp
import json
import random
from functools import cache
from pathlib import Path

from lab import Figure, Lab, Row, scratch
from rows_command import (LINES, UUID7, WANTED_MS, Command, id_file, log_file,
                          seconds)
from rows_release import released_file
from tree import Failure

LISTS = ("tools/bench/packages.logs",)

MIDNIGHT_MS = 1_769_817_600_000
DAY_MS = 86_400_000
FILES = 8
MERGED_LINES = 1_000_000
LINES_PER_MS = 5
JSON_LINES = 100_000


def time_digits(ms: int) -> str:
    return f"{ms >> 16:08x}-{ms & 0xffff:04x}"


def span(since_ms: int, until_ms: int) -> list[str]:
    return ["--since", f"@{since_ms // 1000}", "--until", f"@{until_ms // 1000}"]


def rising_id(number: int) -> str:
    ms, step = divmod(number, LINES_PER_MS)
    return (f"{time_digits(MIDNIGHT_MS + ms)}-7{step:03x}-8000-"
            f"{number * 0x9e3779b97f4b & 0xffffffffffff:012x}")


@cache
def service_logs(count: int) -> list[Path]:
    """Each line starts with its ID, the one layout that sort can merge."""
    files: list[list[str]] = [[] for _ in range(FILES)]
    for number, lines in enumerate(random.Random(1).choices(files, k=count)):
        lines.append(f"{rising_id(number)} level=info status=200 method=GET "
                     f'path="/orders/{number}" took={number % 997}ms\n')
    paths = [scratch(f"service-{count}-{index}") for index in range(FILES)]
    for path, lines in zip(paths, files):
        path.write_text("".join(lines))
    return paths


def compare(lab: Lab, ours: Command, theirs: Command, most: int = 5) -> Figure:
    """Output is kept once, to be compared, and dropped in the timed rounds."""
    seconds(ours, scratch("ours"))
    seconds(theirs, scratch("theirs"))
    if not filecmp.cmp(scratch("ours"), scratch("theirs"), shallow=False):
        raise Failure(f"{ours[1]} and {theirs[0]} printed different lines")
    return lab.interleave(lambda: seconds(ours) * 1e3,
                          lambda: seconds(theirs) * 1e3, "ms", most)


def merge(lab: Lab) -> Figure:
    logs = service_logs(MERGED_LINES)
    return compare(lab, [UUID7, "merge", *logs], ["sort", "-m", *logs])


def merge_memory(_: Lab) -> Figure:
    def peak_kib(count: int) -> int:
        seconds(["/usr/bin/time", "-f", "%M", "-o", scratch("kib"), UUID7,
                 "merge", *service_logs(count)])
        return int(scratch("kib").read_text())

    large, small = peak_kib(MERGED_LINES), peak_kib(MERGED_LINES // 10)
    return Figure(large / small, large, small, "KiB")


def sorted_day(lab: Lab) -> Figure:
    step_ms, day = 200, scratch("day")
    burst = "".join(
        f"TIME-7{line:03x}-8000-{line:012x} level=info status=200 method=GET "
        f'path="/orders/{line:04}/items" agent="curl/7.88.1"\n'
        for line in range(20)).encode()
    with open(day, "wb") as log:
        for ms in range(MIDNIGHT_MS, MIDNIGHT_MS + DAY_MS, step_ms):
            log.write(burst.replace(b"TIME", time_digits(ms).encode()))
    if day.stat().st_size < 10**9:
        raise Failure("the day's log is less than 1 GB")
    since_ms = MIDNIGHT_MS + 14 * 3_600_000
    scan: Command = [UUID7, "grep", *span(since_ms, since_ms + 300_000), day]
    try:
        return compare(lab, [*scan, "--sorted"], scan, most=3)
    finally:
        day.unlink()


def json_field(lab: Lab) -> Figure:
    """The key comes last, so that stopping at it saves nothing."""
    with open(scratch("json"), "w") as log:
        for number in range(JSON_LINES):
            print(json.dumps({
                "level": "info", "msg": f'order "{number}" placed',
                "user": rising_id(number // 7),
                "http": {"method": "GET", "path": f"/orders/{number}",
                         "status": 200, "took_ms": number % 997},
                "id": rising_id(number)}, separators=(",", ":")), file=log)
    since_ms, until_ms = MIDNIGHT_MS + 5000, MIDNIGHT_MS + 6000
    return compare(
        lab, [UUID7, "grep", "--field", "id", *span(since_ms, until_ms),
              scratch("json")],
        ["jq", "-c", f'select(.id >= "{time_digits(since_ms)}" and '
         f'.id < "{time_digits(until_ms)}")', scratch("json")], most=3)


def beside_release(lab: Lab, *words: str | Path) -> Figure:
    released = released_file(".build/bin/uuid7")
    return compare(lab, [UUID7, *words], [released, *words], most=9)


def plain_grep(lab: Lab) -> Figure:
    return beside_release(lab, "grep", *span(WANTED_MS, WANTED_MS + 1000),
                          log_file())


def rows() -> list[Row]:
    million = f"{LINES // 10**6}M lines"
    return [
        Row("logs.merge", "`uuid7 merge`, 8 files, 1M lines",
            "`LC_ALL=C sort -m`", "native", merge, most=1),
        Row("logs.memory", "`uuid7 merge`, peak memory for 1M lines",
            "100k lines", "native", merge_memory, most=1.25),
        Row("logs.sorted", "`uuid7 grep --sorted`, 5 minutes of a 1 GB day",
            "without `--sorted`", "native", sorted_day, most=0.02),
        Row("logs.field", "`uuid7 grep --field`, 100k lines of JSON", "`jq`",
            "native", json_field, most=1 / 3),
        Row("logs.grep", f"`uuid7 grep`, {million}", "the first release",
            "native", plain_grep, most=1),
        Row("logs.verify", f"`uuid7 verify`, {million}", "the first release",
            "native", lambda lab: beside_release(lab, "verify", id_file(LINES)),
            most=1),
    ]
