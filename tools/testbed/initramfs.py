# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Collects the files of a guest's initramfs in a folder, and packs them with cpio."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from tree import run


class Initramfs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in ("bin", "dev", "proc", "run/vm/bin", "sys", "tmp"):
            (folder / name).mkdir(parents=True)
        (folder / "tmp").chmod(0o1777)

    def place(self, path: str | Path) -> Path:
        """Returns where a guest's path lies in the folder, and makes its parents."""
        inside = self.folder / Path(path).relative_to("/")
        inside.parent.mkdir(parents=True, exist_ok=True)
        return inside

    def copy(self, source: Path, path: str | Path) -> None:
        shutil.copy(source, self.place(path))

    def add_programs(self, programs: Iterable[Path],
                     library_path: str) -> None:
        """Copies files under their own paths, with the libraries they load."""
        files = set(programs)
        for program in list(files):
            listed = subprocess.run(["ldd", program], capture_output=True,
                                    env={"LD_LIBRARY_PATH": library_path},
                                    text=True).stdout
            files.update(map(Path, re.findall(r"(/.*) \(0x", listed)))
        for file in files:
            self.copy(file, file)

    def pack(self, archive: Path) -> None:
        run("sh", "-c", 'find . | cpio -o -H newc -R 0:0 --quiet -O "$0"',
            archive, cwd=self.folder)
