# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the rows of `make bench` are made from: Row, Figure, and the Lab that runs programs.

A row is measured in one of three places. "native" is the host without the module,
"modelled" is the host with the stand-in device, and "guest" is QEMU with the real module.
"""

import contextlib
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import debian
import peers
from guest import Guest
from machine import Machine, has_kvm
from tree import BUILD, SRC, Failure, cached

PROGRAMS = SRC / "tools/bench/programs"
OUTPUT = BUILD / "bench"
GUEST_SECONDS = 600
BOOST = peers.Peer("Boost", "boost", "libboost-headers>=1.86",
                   "include/boost/uuid/time_generator_v7.hpp")

# The guest must keep the TSC: on the HPET, Boost would be six times slower.
MACHINE = Machine(cpu="qemu64", append="clocksource=tsc tsc=reliable")

Json = dict[str, Any]


@dataclass
class Figure:
    """What a row measured. Its target applies to `value`; `ours` and `theirs` are in `unit`."""

    value: float
    ours: float
    theirs: float | None
    unit: str
    spread: tuple[float, float] | None = None
    details: Json = field(default_factory=dict)


def paired(ours: Sequence[float], theirs: Sequence[float],
           unit: str = "ns") -> Figure:
    """The median of the rounds' ratios. The two sides of a round ran back to back."""
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    return Figure(statistics.median(ratios), statistics.median(ours),
                  statistics.median(theirs), unit, (min(ratios), max(ratios)))


@cache
def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=OUTPUT)


def scratch(name: str) -> Path:
    """A path for a row's data, which is removed when the run ends."""
    return Path(scratch_folder().name, name)


@cache
def need_kernel_chacha() -> None:
    """Fetches the kernel's ChaCha20 for the stand-in, or raises Skip.

    A CPU that cannot run those routines needs nothing: its stand-in keeps libsodium's.
    """
    if not {"avx2", "xsavec"} <= set(Path("/proc/cpuinfo").read_text().split()):
        return
    try:
        cached("linux-chacha", lambda folder: debian.unpack_linux_source(
            folder, "arch/x86/crypto/chacha-avx*.S"))
    except Failure as failure:
        raise peers.Skip(f"cannot fetch the kernel's ChaCha20: {failure}") from None


def guest_label() -> str:
    return "native" if has_kvm() else "emulated"


def label(place: str) -> str:
    """The word under which figures from a place are published."""
    return guest_label() if place == "guest" else place


class Lab:
    """Runs programs for the rows. All of them share one guest."""

    def __init__(self, rounds: int, quick: bool) -> None:
        self.rounds = rounds
        self.quick = quick
        self.hosts: dict[str, Json] = {}
        # What a section starts, such as a server, ends with that section.
        self.stack = contextlib.ExitStack()
        self.booted: Guest | None = None

    def close(self) -> None:
        """Ends what the rows started, and the guest. Fails if its kernel logged a warning."""
        guest, self.booted = self.booted, None
        with guest or contextlib.nullcontext():
            self.stack.close()

    @property
    def guest(self) -> Guest:
        self.booted = self.booted or Guest(MACHINE)
        return self.booted

    def run(self, place: str, *argv: str | Path) -> str:
        done: Any
        if place == "guest":
            done = self.guest.run(argv, GUEST_SECONDS)
            status = done.status
        else:
            done = subprocess.run(argv, capture_output=True, text=True,
                                  stdin=subprocess.DEVNULL)
            status = done.returncode
        if status:
            raise Failure(f"{' '.join(map(str, argv))}: {done.stderr.strip()}")
        return str(done.stdout)

    def bench(self, place: str, *cases: str, rounds: int | None = None,
              ms: int = 40, full: bool = False,
              environment: Mapping[str, str] | None = None) -> list[Json]:
        """Runs uuid7-bench with the peers, in the guest, modelled or native."""
        if any("boost" in case for case in cases):
            BOOST.need()
        if place == "modelled":
            need_kernel_chacha()
        report = json.loads(self.run(
            place, "env", *map("=".join, (environment or {}).items()),
            OUTPUT / ("modelled" if place == "modelled" else "peers"),
            "--json", f"--duration={ms}ms",
            f"--rounds={rounds or self.rounds}",
            *([] if full else ["--rate-only"]), *cases))
        if place == "guest" and report["clocksource"] != "tsc":
            raise Failure(f"the guest's clock is {report['clocksource']}")
        results: list[Json] = report.pop("results")
        self.hosts["guest" if place == "guest" else "host"] = report
        for result in results:
            check_route(place, result)
        return results

    def ratio(self, place: str, case: str, baseline: str, *,
              full: bool = False,
              environment: Mapping[str, str] | None = None) -> Figure:
        """Times one case of uuid7-bench against another, in alternating rounds."""
        ours, theirs = self.bench(place, case, baseline, environment=environment,
                                  full=full and not self.quick)
        figure = paired(ours["rounds_ns_per_id"], theirs["rounds_ns_per_id"])
        figure.details = {"ours": ours, "theirs": theirs}
        return figure

    def interleave(self, ours: Callable[[], float], theirs: Callable[[], float],
                   unit: str = "ns", most: int = 5) -> Figure:
        """Calls two measuring functions in turn, for at most `most` rounds."""
        pairs = [(ours(), theirs()) for _ in range(min(self.rounds, most))]
        return paired([a for a, _ in pairs], [b for _, b in pairs], unit)


def check_route(place: str, result: Json) -> None:
    """Refuses a result whose IDs came by another route than the row's title claims."""
    path, via = result["path"], result.get("via")
    if result["status"] != "ok":
        raise Failure(f"{path}: {result.get('reason')}")
    if place == "native" and path in ("next", "fill") and via != "fallback":
        raise peers.Skip("the module is loaded, so there is no fallback")
    wanted = {"next": "ioctl", "fill": "ioctl", "stream": "io_uring",
              "stream-sqpoll": "sqpoll"}
    if place != "native" and wanted.get(path, via) != via:
        raise Failure(f"{path} went through {via}, not {wanted[path]}")


@dataclass(frozen=True)
class Row:
    """One figure of `make bench`. Its name starts with "SECTION.". Its target is `most` or `least`."""

    name: str
    title: str
    against: str
    label: str
    measure: Callable[[Lab], Figure]
    most: float | None = None
    least: float | None = None

    @property
    def section(self) -> str:
        return self.name.partition(".")[0]

    def verdict(self, value: float) -> str:
        if self.most is not None:
            return "met" if value <= self.most else "missed"
        if self.least is not None:
            return "met" if value >= self.least else "missed"
        return "measured"
