# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The other generators: fetched once into the cache, and skipped if absent.

Run as a program, it fetches those named, or all. Packages come through
micromamba and npm, as the user has set those up.
"""

import json
import shutil
import sys
from pathlib import Path

from tree import CACHE, Failure, locked, run, say

FOLDER = CACHE / "peers"

# What to ask conda-forge for, and a file that shows it is there.
CONDA = {
    "boost": ("libboost-headers>=1.86",
              "include/boost/uuid/time_generator_v7.hpp"),
    "util-linux": ("util-linux=2.42", "bin/uuidgen"),
    "python": ("python=3.14", "bin/python3"),
    "postgresql": ("postgresql=18", "bin/postgres"),
}
NPM = {"node": ("uuid@14", "node_modules/uuid/package.json")}
PACKAGES = CONDA | NPM


class Skip(Exception):
    """A row cannot be measured on this machine."""


def need(name: str) -> Path:
    """Gives the peer's telltale file."""
    package, file = PACKAGES[name]
    if not (FOLDER / name / file).exists():
        tool = "npm" if name in NPM else "micromamba"
        raise Skip(f"needs {package}, which `make bench` fetches with {tool}")
    if name in NPM and not shutil.which("node"):
        raise Skip("needs node")
    return FOLDER / name / file


def fetch(name: str) -> None:
    package, file = PACKAGES[name]
    folder = FOLDER / name
    if name in NPM:
        command = ["npm", "install", "--ignore-scripts", "--prefix", folder]
    else:
        command = ["micromamba", "create", "--yes", "--root-prefix",
                   FOLDER / "mamba", "--prefix", folder,
                   "--override-channels", "--channel", "conda-forge"]
    with locked(folder):
        if (folder / file).exists():
            return
        if not shutil.which(str(command[0])):
            say("SKIP", f"{package}: {command[0]} is not installed")
            return
        say("FETCH", f"{package} into {folder}")
        shutil.rmtree(folder, ignore_errors=True)
        try:
            run(*command, package)
        except Failure as failure:
            shutil.rmtree(folder, ignore_errors=True)
            say("SKIP", failure)


def versions() -> dict[str, str]:
    found = {}
    for title, name, package in (("Boost", "boost", "libboost-headers"),
                                 ("util-linux", "util-linux", "util-linux"),
                                 ("CPython", "python", "python"),
                                 ("PostgreSQL", "postgresql", "postgresql")):
        for meta in (FOLDER / name).glob(f"conda-meta/{package}-[0-9]*.json"):
            found[title] = json.loads(meta.read_text())["version"]
    try:
        found["npm uuid"] = json.loads(need("node").read_text())["version"]
        found["Node"] = run("node", "--version").strip().lstrip("v")
    except Skip:
        pass
    return found


if __name__ == "__main__":
    for wanted in sys.argv[1:] or PACKAGES:
        fetch(wanted)
