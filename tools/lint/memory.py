# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Remembers which checks were clean, so that an unchanged file is not checked again.

A clean check leaves an empty file in the cache. The file's name is a hash of the
command, the checker's size and date, and every file of the tree that the check
reads. A check that complained leaves nothing, so it runs again the next time.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path


def with_headers(source: Path, flags: Sequence[str]) -> list[Path]:
    """Lists a source and the project's headers that it includes, or [] if gcc fails."""
    rule = subprocess.run(["gcc", "-MM", *flags, source], text=True,
                          capture_output=True)
    if rule.returncode:
        return []
    return list(map(Path, shlex.split(rule.stdout.replace("\\\n", ""))[1:]))


def remembered(folder: Path, argv: Sequence[object], inputs: Sequence[Path],
               check: Callable[[], list[str]]) -> list[str]:
    """Returns check()'s complaints, or skips it if `folder` records it as clean."""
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
