# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each binding beside its language's usual generator, making the same type.

Debian 12's Go and Rust packages are too old to make version 7, so those two
peers are unpacked from Debian 13.
"""

import re
import uuid
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import peers
from debian import Archive
from lab import PROGRAMS, Figure, Lab, Row
from tree import BUILD, CACHE, SRC, Failure, cached, run

LISTS = tuple(f"userspace/bindings/{name}/packages"
              for name in ("go", "node", "python", "rust"))

SOURCES = PROGRAMS / "bindings"
OUT = BUILD / "bindings"
SECONDS = "0.1"
GO_PEER = "golang-github-google-uuid-dev"
CRATES = ("uuid", "getrandom", "libc", "cfg-if", "rand", "rand-chacha", "rand-core")
# Debian 12 has these in versions that need fewer other crates.
OLDER_CRATES = ("cc", "ppv-lite86")

Command = Sequence[str | Path]


def unpack_peers(folder: Path) -> None:
    archive = Archive("trixie")
    archive.unpack([GO_PEER, *(f"librust-{name}-dev" for name in CRATES)], folder)
    Archive().unpack([f"librust-{name}-dev" for name in OLDER_CRATES], folder)
    (folder / "go-package").write_text(archive.apt("apt-cache", "show", GO_PEER))


@cache
def build() -> None:
    folder = cached("peers-go-rust", unpack_peers)
    run("make", "-C", SRC, "-f", "Makefile", "-f", SOURCES / "rates.mk",
        f"BUILD={BUILD}", f"CACHE={CACHE}", f"PEERS={folder}", "rates")
    peers.versions["google/uuid"] = re.findall(
        r"^Version: ([\d.]+)", (folder / "go-package").read_text(), re.M)[0]
    for crate in folder.glob("usr/share/cargo/registry/uuid-*"):
        peers.versions["Rust uuid"] = crate.name.removeprefix("uuid-")


def python(side: str) -> Command:
    return ["env", f"PYTHONPATH={OUT}/python/site", peers.need("python"),
            SOURCES / "rate.py", "libuuid7" if side == "ours" else "uuid"]


def node(side: str) -> Command:
    folders = f"{OUT}/node/node_modules:{peers.need('node').parents[1]}"
    return ["env", f"NODE_PATH={folders}", "node", SOURCES / "rate.cjs",
            "libuuid7" if side == "ours" else "uuid"]


def go(side: str) -> Command:
    return ["env", f"LD_LIBRARY_PATH={BUILD}/lib", OUT / "go/rate/rate", side]


def rust(side: str) -> Command:
    return [OUT / "rust/rate" / ("fast-rng" if side == "tuned" else "v7"), side]


def compare(command: Callable[[str], Command], peer: str) -> Callable[[Lab], Figure]:
    def ns(lab: Lab, side: str) -> float:
        figure, made = lab.run("native", *command(side), SECONDS).split()
        if uuid.UUID(made).version != 7:
            raise Failure(f"{command(side)} made {made}")
        return float(figure)

    def measure(lab: Lab) -> Figure:
        build()
        return lab.interleave(lambda: ns(lab, "ours"), lambda: ns(lab, peer))

    return measure


def rows() -> list[Row]:
    return [Row(f"bindings.{name}", title, against, "native", measure, most=most)
            for name, title, against, measure, most in (
        ("python", "Python, a `uuid.UUID`", "Python 3.14's `uuid.uuid7()`",
         compare(python, "peer"), 0.12),
        ("go", "Go, a `uuid.UUID`", "google/uuid's `NewV7`", compare(go, "peer"), 0.5),
        ("go-pool", "Go, a `uuid.UUID`", "`NewV7` after `EnableRandPool`",
         compare(go, "tuned"), None),
        ("rust", "Rust, a `Uuid`", "`Uuid::now_v7`", compare(rust, "peer"), 0.2),
        ("rust-fast-rng", "Rust, a `Uuid`", "`Uuid::now_v7` with `fast-rng`",
         compare(rust, "tuned"), None),
        ("node", "Node, a string", "npm uuid's `v7()`", compare(node, "peer"), 0.06))]
