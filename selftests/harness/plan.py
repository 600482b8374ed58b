# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads the suites' plan files, and turns a tier of them into jobs.

A line is `TIER WHERE SECONDS PROGRAM [ARGUMENTS]`, or `may-skip WHERE REASON`.
docs/testing.md has more.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import kernels
from machine import Machine
from tree import BUILD, SRC, Failure

# What a run of each tier takes in.
SELFTESTS = SRC / "selftests"
TIERS = {"quick": ("quick",), "slow": ("quick", "slow"),
         "debug": ("quick", "debug")}
OPTIONS = ("kernel", "cpus", "cpu", "memory", "append", "parameters", "kbuild",
           "root", "drivers", "qemu")
# Stands for every quick program of a plain `guest` line.
EVERY = "*"
DEBUG_SLOWDOWN = 10


@dataclass(frozen=True)
class Line:
    suite: str
    tier: str
    where: str
    seconds: float
    argv: tuple[str, ...]


@dataclass(frozen=True)
class Skip:
    """Lets a suite's tests skip in CI, for a reason that starts like this."""

    suite: str
    where: str
    reason: str

    def covers(self, job: "Job") -> bool:
        if self.suite != job.line.suite:
            return False
        if self.where == "host" or not job.machine:
            return self.where == "host" and not job.machine
        return all(getattr(job.machine, name) == value
                   for name, value in options(self.where).items())


@dataclass(frozen=True)
class Job:
    line: Line
    # None is the host.
    machine: Machine | None
    place: str
    may_skip: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.line.suite}/{shlex.join(self.line.argv)} [{self.place}]"

    @property
    def folder(self) -> Path:
        build = self.machine.build if self.machine else BUILD
        return build / "selftests" / self.line.suite

    @property
    def command(self) -> list[str]:
        name, *arguments = self.line.argv
        script = SELFTESTS / self.line.suite / name
        return [str(script if script.is_file() else self.folder / name),
                *arguments]


def options(where: str) -> dict[str, Any]:
    """The Machine fields that `guest:NAME=VALUE,...` sets."""
    place, _, text = where.partition(":")
    if place != "guest":
        raise ValueError(f"a place is host or guest[:OPTIONS], not {where}")
    found: dict[str, list[str]] = {}
    # A value may hold commas, as in cpu=qemu64,+rdrand.
    for item in filter(None, re.split(f",(?=(?:{'|'.join(OPTIONS)})=)", text)):
        name, _, value = item.partition("=")
        if name not in OPTIONS:
            raise ValueError(f"a guest has no option {name}")
        if name == "kernel" and value not in kernels.NAMES:
            raise ValueError(f"no kernel is called {value}")
        found.setdefault(name, []).append(value)
    return {name: int(values[-1]) if name in ("cpus", "memory")
            else tuple(values) if name in ("kbuild", "drivers", "qemu")
            else " ".join(values) for name, values in found.items()}


def parse(suite: str, text: str) -> Line | Skip:
    # A reason is plain text, in which an apostrophe is no quote.
    words = text.strip().split(maxsplit=2)
    line: Line | Skip
    if words[0] == "may-skip" and len(words) == 3:
        line = Skip(suite, words[1], words[2])
    elif words[0] in TIERS and len(words := shlex.split(text, True)) >= 4:
        line = Line(suite, words[0], words[1], float(words[2]),
                    tuple(words[3:]))
    else:
        raise ValueError(f"expected {'|'.join(TIERS)} WHERE SECONDS PROGRAM, "
                         "or may-skip WHERE REASON")
    if line.where != "host":
        options(line.where)
    return line


def suite_of(path: Path) -> str:
    """Names the suite that a plan belongs to, such as "lib" or "cli/logs"."""
    if path.is_relative_to(SELFTESTS):
        return str(path.parent.relative_to(SELFTESTS))
    return path.parent.name


def find(names: Sequence[str]) -> list[Path]:
    """Returns the plans of the named suites, or all plans if none is named.

    "cli" also selects the suites below that folder, and "logs" is short for
    "cli/logs". selftests/Makefile reads names in the same way.
    """
    found: list[Path] = []
    for name in names or ["."]:
        plans = (sorted((SELFTESTS / name).rglob("plan")) or
                 [path for folder in sorted(SELFTESTS.iterdir())
                  if (path := folder / name / "plan").exists()])
        if not plans:
            raise Failure(f"there is no suite called {name}")
        found += plans
    return list(dict.fromkeys(found))


def read(path: Path) -> Iterator[Line | Skip]:
    for number, text in enumerate(path.read_text().splitlines(), 1):
        try:
            if text.strip() and not text.lstrip().startswith("#"):
                yield parse(suite_of(path), text)
        except ValueError as error:
            raise Failure(f"{path}:{number}: {error}") from None


def expand(lines: Sequence[Line]) -> Iterator[Line]:
    for line in lines:
        if line.argv != (EVERY,):
            yield line
            continue
        for other in lines:
            if (other.tier, other.where) == ("quick", "guest"):
                yield replace(line, suite=other.suite, argv=other.argv)


def place(line: Line, names: Sequence[str]) -> Iterator[Job]:
    if line.where == "host":
        yield Job(line, None, "host")
        return
    fields = options(line.where)
    named = fields.pop("kernel", None)
    if named in kernels.DEFAULT and named not in names:
        return
    rest = re.sub(r"kernel=[^,]*,?", "", line.where.partition(":")[2])
    for name in [named] if named else names:
        # Between them, the two kernels cover SIMD and its absence.
        usual = Machine(name, cpu="qemu64" if name == "6.1" else "max",
                        memory=2048 if name == "debug" else Machine.memory)
        yield Job(line, replace(usual, **fields), f"{name} {rest}".strip(" ,"))


def for_debug(lines: Sequence[Line]) -> Iterator[Line]:
    """The debug tier, and the quick guest lines that name no kernel."""
    for line in lines:
        if line.tier == "debug":
            yield line
        elif line.where != "host" and "kernel" not in options(line.where):
            yield replace(line, seconds=line.seconds * DEBUG_SLOWDOWN)


def jobs(plans: Sequence[Path], tier: str, names: Sequence[str]) -> list[Job]:
    entries = [entry for path in plans for entry in read(path)]
    skips = [entry for entry in entries if isinstance(entry, Skip)]
    lines = [line for line in expand([entry for entry in entries
                                      if isinstance(entry, Line)])
             if line.tier in TIERS[tier]]
    if tier == "debug":
        names = ["debug"]
        lines = list(for_debug(lines))
    placed = dict.fromkeys(job for line in lines for job in place(line, names))
    return [replace(job, may_skip=tuple(
        skip.reason for skip in skips if skip.covers(job))) for job in placed]
