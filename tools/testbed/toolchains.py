# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fetches current versions of the bindings' languages; Debian 12's are old."""

from pathlib import Path

from debian import Archive
from peers import Peer
from tree import cached

PYTHON = Peer("CPython", "python", "python=3.14", "bin/python3")
NODE = Peer("Node", "nodejs", "nodejs=26", "bin/node")
CARGO = Peer("Rust", "rust", "rust>=1.95", "bin/cargo")
GXX = Peer("GCC", "gxx", "gxx_impl_linux-64>=14 spdlog>=1.15",
           "bin/x86_64-conda-linux-gnu-g++")
GO_VERSION = "1.27"


def go() -> Path:
    """Returns the path of the go command, which is unpacked from Debian sid."""
    packages = [f"golang-{GO_VERSION}-{part}" for part in ("go", "src")]
    root = cached(f"go-{GO_VERSION}",
                  lambda folder: Archive("sid").unpack(packages, folder))
    return root / f"usr/lib/go-{GO_VERSION}/bin/go"


def crates() -> Path:
    """Returns a folder of Debian's crates, which Cargo can use as a registry."""
    def unpack(folder: Path) -> None:
        sid = Archive("sid")
        needed = sid.closure([f"librust-{name}-dev"
                              for name in ("uuid", "rand", "cc", "serde")])
        sid.unpack([name for name in needed if name.startswith("librust-")], folder)

    return cached("rust-crates-sid", unpack) / "usr/share/cargo/registry"
