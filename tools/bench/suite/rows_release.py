# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""This library against the first release's, both on that release's module."""

import shutil
from functools import cache, partial
from pathlib import Path

import kernels
from lab import MACHINE, OUTPUT, Figure, Json, Lab, Row, guest_label, make, paired
from peers import Skip
from tree import JOBS, SRC, Failure, cached, run

RELEASE = "fc73323"
LIBRARY = ".build/lib/libuuid7.a"
ROUNDS = 7

# Name, title and case.
CASES = (
    ("1-0", "1 writer, no pause", "next,pause=0"),
    ("1-1us", "1 writer, 1 µs", "next,pause=1us"),
    ("2p-1us", "2 processes, 1 µs", "next,processes=2,pause=1us"),
    ("2t-1us", "2 threads, 1 µs", "next,threads=2,pause=1us"),
)


def build_release(kernel: kernels.Kernel, folder: Path) -> None:
    try:
        run("git", "-C", SRC, "archive", "-o", folder / "source.tar", RELEASE)
    except Failure:
        raise Skip(f"needs the commit {RELEASE} from git's history") from None
    shutil.unpack_archive(folder / "source.tar", folder)
    run("make", "-C", folder, f"-j{JOBS}", "BUILD=.build", LIBRARY)
    run(*kernel.kbuild(folder, f"-j{JOBS}", "modules"))


@cache
def rounds(lab: Lab) -> list[list[list[Json]]]:
    """By round, then by library, then by case."""
    kernel = kernels.get(MACHINE.kernel)
    folder = cached(f"bench-{RELEASE}-{kernel.release}",
                    partial(build_release, kernel))
    make(OUTPUT / "released", f"RELEASED_LIBRARY={folder / LIBRARY}")
    lab.guest.load_module(None)
    try:
        lab.run("guest", "insmod", folder / "uuid7.ko")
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
    return [Row(f"release.guest.{name}", title, "its own library",
                guest_label(), partial(measure, index), most=1)
            for index, (name, title, _) in enumerate(CASES)]
