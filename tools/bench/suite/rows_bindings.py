# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each binding beside the fastest cryptographic generator of its language.

A program is told "ours" or "peer" and how long to run. It prints the ns that
one ID takes, and an ID.
"""

import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import peers
import toolchains
from lab import PROGRAMS, Figure, Lab, Row
from tree import BUILD, Failure, make

LISTS = ("userspace/bindings/node/packages", "userspace/bindings/python/packages")

UUID_UTILS = peers.Peer("uuid-utils", "uuid-utils",
                        "uuid-utils python=3.14 python-gil", "bin/python3")
SOURCES = PROGRAMS / "bindings"
OUT = BUILD / "bindings"
SECONDS = "0.1"

Command = Sequence[str | Path]


def build(*words: str) -> None:
    make("-f", "Makefile", "-f", SOURCES / "rates.mk", *words)


def python() -> Command:
    build("rate-python")
    return ["env", f"PYTHONPATH={OUT}/python/site", UUID_UTILS.need(),
            SOURCES / "rate.py"]


def node() -> Command:
    build("rate-node")
    return ["env", f"NODE_PATH={OUT}/node/node_modules", toolchains.NODE.need(),
            SOURCES / "rate.cjs"]


def go() -> Command:
    build("rate-go", f"GO_COMMAND={toolchains.go()}")
    peers.versions["Go"] = toolchains.GO_VERSION
    return [OUT / "go/rate"]


def rust() -> Command:
    crates = toolchains.crates()
    build("rate-rust", f"RUST_BIN={toolchains.CARGO.need().parent}", f"CRATES={crates}")
    [crate] = crates.glob("uuid-[0-9]*")
    peers.versions["Rust uuid"] = crate.name.removeprefix("uuid-")
    return [OUT / "rust/rate/target/release/rate"]


def compare(prepare: Callable[[], Command]) -> Callable[[Lab], Figure]:
    def measure(lab: Lab) -> Figure:
        def ns(side: str) -> float:
            figure, made = lab.run("native", *command, side, SECONDS).split()
            if uuid.UUID(made).version != 7:
                raise Failure(f"{command} {side} made {made}")
            return float(figure)

        command = prepare()
        return lab.interleave(lambda: ns("ours"), lambda: ns("peer"), most=9)

    return measure


def rows() -> list[Row]:
    return [Row(f"bindings.{prepare.__name__}", title, against, "native",
                compare(prepare), most=0.9) for prepare, title, against in (
        (python, "Python, a `uuid.UUID`", "uuid-utils' `uuid7()`, in its own type"),
        (go, "Go, a `uuid.UUID`", "The standard library's `uuid.NewV7`"),
        (rust, "Rust, a `Uuid`", "`Uuid::now_v7` with `fast-rng`"),
        (node, "Node, a string", "`crypto.randomUUIDv7()`"))]
