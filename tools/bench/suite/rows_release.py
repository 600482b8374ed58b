# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""This library against the first release's, both on that release's module."""

import shutil
from functools import cache, partial
from pathlib import Path

import kernels
from lab import MACHINE, OUTPUT, Figure, Json, Lab, Row, guest_label, make, paired
from peers import Skip
from tree import JOBS, SRC, Failure, cached, locked, run

RELEASE = "fc73323"
ROUNDS = 7

# Name, title and case.
CASES = (
    ("1-0", "1 writer, no pause", "next,pause=0"),
    ("1-1us", "1 writer, 1 µs", "next,pause=1us"),
    ("2p-1us", "2 processes, 1 µs", "next,processes=2,pause=1us"),
    ("2t-1us", "2 threads, 1 µs", "next,threads=2,pause=1us"),
)


def unpack_release(folder: Path) -> None:
    try:
        run("git", "-C", SRC, "archive", "-o", folder / "source.tar", RELEASE)
    except Failure:
        raise Skip(f"needs the commit {RELEASE} from git's history") from None
    shutil.unpack_archive(folder / "source.tar", folder)


def released_file(target: str) -> Path:
    """Builds a file in the release's own tree, such as .build/bin/uuid7."""
    folder = cached(f"bench-{RELEASE}", unpack_release)
    with locked(folder):
        run("make", "-C", folder, f"-j{JOBS}", "BUILD=.build", target)
    return folder / target


def released_module() -> Path:
    def build(folder: Path) -> None:
        unpack_release(folder)
        run(*kernel.kbuild(folder, f"-j{JOBS}", "modules"))

    kernel = kernels.get(MACHINE.kernel)
    return cached(f"bench-{RELEASE}-{kernel.release}", build) / "uuid7.ko"


@cache
def rounds(lab: Lab) -> list[list[list[Json]]]:
    """By round, then by library, then by case."""
    module, library = released_module(), released_file(".build/lib/libuuid7.a")
    make(OUTPUT / "released", f"RELEASED_LIBRARY={library}")
    lab.guest.load_module(None)
    try:
        lab.run("guest", "insmod", module)
        return [[lab.bench("guest", *(case for _, _, case in CASES), rounds=1,
                           program=OUTPUT / program)
                 for program in ("peers", "released")]
                for _ in range(min(lab.rounds, ROUNDS))]
    finally:
        lab.guest.load_module(MACHINE.parameters)


def measure(index: int, lab: Lab) -> Figure:
    return paired([new[index]["call_ns"] for new, _ in rounds(lab)],
                  [old[index]["call_ns"] for _, old in rounds(lab)])


def rows() -> list[Row]:
    return [Row(f"release.guest.{name}", title, "the library of 1.0.0",
                guest_label(), partial(measure, index), most=1)
            for index, (name, title, _) in enumerate(CASES)]
