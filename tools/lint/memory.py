# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Remembers which checks were clean, so that an unchanged file is not checked again.

A check is known by a hash of its command, its program and every file of the
tree that it reads. A complaint is never remembered.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path


def with_headers(source: Path, flags: Sequence[str]) -> list[Path]:
    """A source and the project's headers that it includes; none on an error."""
    rule = subprocess.run(["gcc", "-MM", *flags, source], text=True,
                          capture_output=True)
    if rule.returncode:
        return []
    return list(map(Path, shlex.split(rule.stdout.replace("\\\n", ""))[1:]))


def remembered(folder: Path, argv: Sequence[object], inputs: Sequence[Path],
               check: Callable[[], list[str]]) -> list[str]:
    program = os.stat(shutil.which(str(argv[0])) or str(argv[0]))
    digest = hashlib.sha256(repr(
        (argv, program.st_size, program.st_mtime,
         [path.read_bytes() for path in inputs])).encode())
    mark = folder / digest.hexdigest()
    if mark.exists():
        return []
    if not (complaints := check()):
        folder.mkdir(parents=True, exist_ok=True)
        mark.touch()
    return complaints
