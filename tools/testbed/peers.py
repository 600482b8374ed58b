# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fetches other people's programs into the cache when they are first needed.

They come through micromamba and npm, as the user has set those up. The file
that uses a peer declares it:

    JAVA = Peer("OpenJDK", "openjdk", "openjdk=22", "bin/java")
    subprocess.run([JAVA.need(), "--version"])
"""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from tree import CACHE, Failure, locked, run, say

FOLDER = CACHE / "peers"

# The version of each peer that this run has used, by its title.
versions: dict[str, str] = {}


class Skip(Exception):
    """This machine lacks what a test or a row of the benchmark needs."""


@dataclass(frozen=True)
class Peer:
    """A package of conda-forge or npm, and a file that shows it is there.

    `package` may name several, with spaces between; the first gives the
    version. Peers that have the same `folder` share one download.
    """

    title: str
    folder: str
    package: str
    file: str
    npm: bool = False

    def need(self) -> Path:
        """Returns the file's path, or raises Skip if the package cannot be fetched."""
        folder = FOLDER / self.folder
        with locked(folder):
            if not (folder / self.file).exists():
                self.fetch(folder)
        name = re.split(r"(?<=.)[@<>= ]", self.package)[0]
        for meta in folder.glob(f"node_modules/{name}/package.json" if self.npm
                                else f"conda-meta/{name}-[0-9]*.json"):
            versions[self.title] = json.loads(meta.read_text())["version"]
        return folder / self.file

    def fetch(self, folder: Path) -> None:
        if self.npm:
            command = ["npm", "install", "--ignore-scripts", "--prefix", folder]
        else:
            command = ["micromamba", "create", "--yes", "--root-prefix",
                       FOLDER / "mamba", "--prefix", folder,
                       "--override-channels", "--channel", "conda-forge"]
        if not shutil.which(str(command[0])):
            raise Skip(f"needs {command[0]}, to fetch {self.package}")
        say("FETCH", f"{self.package} into {folder}")
        shutil.rmtree(folder, ignore_errors=True)
        try:
            run(*command, *self.package.split())
        except Failure as failure:
            shutil.rmtree(folder, ignore_errors=True)
            raise Skip(f"cannot fetch {self.package}: {failure}") from None
