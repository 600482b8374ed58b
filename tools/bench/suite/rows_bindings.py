# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each binding beside the fastest peer in its language.

Each language has a program in programs/bindings. It is given a job, "ours" or
"peer", and how many seconds to run. It prints the ns that one ID takes, and its
last result: unix ms for the job "time", and otherwise an ID.
"""

import uuid
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import peers
import toolchains
from debian import Archive
from lab import PROGRAMS, Figure, Lab, Row
from tree import BUILD, Failure, cached, make

LISTS = ("userspace/bindings/node/packages", "userspace/bindings/python/packages")

UUID_UTILS = peers.Peer("uuid-utils", "uuid-utils",
                        "uuid-utils python=3.14 python-gil", "bin/python3")
SOURCES = PROGRAMS / "bindings"
OUT = BUILD / "bindings"
SECONDS = "0.05"
# The time in RFC 9562's example, which is the ID that the programs read.
EXAMPLE_MS = "1645557742000"

Command = Sequence[str | Path]


def build(*words: str) -> None:
    make("-f", "Makefile", "-f", SOURCES / "rates.mk", *words)


@cache
def python() -> Command:
    build("rate-python")
    return ["env", f"PYTHONPATH={OUT}/python/site", UUID_UTILS.need(),
            SOURCES / "rate.py"]


@cache
def node() -> Command:
    build("rate-node")
    return ["env", f"NODE_PATH={OUT}/node/node_modules", toolchains.NODE.need(),
            SOURCES / "rate.cjs"]


@cache
def go() -> Command:
    root = cached("go-google-uuid", lambda folder: Archive("sid").unpack(
        ["golang-github-google-uuid-dev"], folder))
    build("rate-go", f"GO_COMMAND={toolchains.go()}",
          f"GOOGLE_UUID={root}/usr/share/gocode/src/github.com/google/uuid")
    peers.versions["Go"] = toolchains.GO_VERSION
    return [OUT / "go/rate"]


@cache
def rust() -> Command:
    crates = toolchains.crates()
    build("rate-rust", f"RUST_BIN={toolchains.CARGO.need().parent}", f"CRATES={crates}")
    [crate] = crates.glob("uuid-[0-9]*")
    peers.versions["Rust uuid"] = crate.name.removeprefix("uuid-")
    return [OUT / "rust/rate/target/release/rate"]


def is_right(job: str, result: str) -> bool:
    return result == EXAMPLE_MS if job == "time" else uuid.UUID(result).version == 7


def row(language: Callable[[], Command], job: str, title: str, against: str,
        most: float) -> Row:
    def measure(lab: Lab) -> Figure:
        def ns(side: str) -> float:
            figure, result = lab.run("native", *command, job, side, SECONDS).split()
            if not is_right(job, result):
                raise Failure(f"{command} {job} {side} gave {result}")
            return float(figure)

        command = language()
        return lab.interleave(lambda: ns("ours"), lambda: ns("peer"), most=9)

    name = language.__name__ + ("" if job == "new" else f".{job}")
    return Row(f"bindings.{name}", title, against, "native", measure, most=most)


def rows() -> list[Row]:
    return [
        row(python, "new", "Python, a `uuid.UUID`",
            "uuid-utils' `uuid7()`, in its own type", 0.9),
        row(python, "batch", "Python, each ID in a batch of a million",
            "uuid-utils' `uuid7()` in a loop", 0.8),
        row(python, "at", "Python, `uuid7_at` of a `datetime`",
            "uuid-utils' `uuid7()` of an integer", 3),
        row(python, "time", "Python, `time_of`", "`datetime.fromtimestamp`", 1.5),
        row(go, "new", "Go, a `uuid.UUID`", "The standard library's `uuid.NewV7`", 0.9),
        row(go, "string", "Go, `String`", "google/uuid's `String`", 1.2),
        row(go, "parse", "Go, `Parse`", "google/uuid's `Parse`", 1.2),
        row(go, "time", "Go, `Time`", "google/uuid's `Time`, which is an integer", 3),
        row(rust, "new", "Rust, a `Uuid`", "`Uuid::now_v7` with `fast-rng`", 0.9),
        row(node, "new", "Node, a string", "`crypto.randomUUIDv7()`", 0.9)]
