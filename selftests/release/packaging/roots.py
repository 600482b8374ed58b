# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Debian roots, built natively and kept in the cache.

Building one takes root, through sudo. What stays in the cache is plain files
in the caller's own folders, so `rm -r` needs none.
"""

import hashlib
import os
import re
from pathlib import Path

import pages
from debian import Archive, mirror
from tree import cached, run, say

HERE = Path(__file__).resolve().parent

BOOTSTRAP = """
root=$(mktemp -d "${TMPDIR:-/var/tmp}/uuid7-root.XXXXXX")
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase "$1" "$root" "$2"
tar -c -f "$3" -C "$root" --exclude='*.deb' .
"""


def as_root(*argv: object) -> list[str]:
    sudo = ["sudo", "--preserve-env=http_proxy"] if os.geteuid() else []
    return [*sudo, "unshare", "--mount", "--pid", "--mount-proc",
            "--kill-child", *map(str, argv)]


def bare() -> tuple[Path, Path]:
    """The tarball of a root that holds little but apt, and apt's sources."""
    def fill(folder: Path) -> None:
        say("ROOT", "a bare Debian, once")
        (folder / "sources.list").write_text(Archive().sources())
        run(*as_root("sh", "-ec", BOOTSTRAP, "sh", Archive().release,
                     mirror("Debian"), folder / "root.tar"))

    folder = cached("root-bare", fill)
    return folder / "root.tar", folder / "sources.list"


def system() -> Path:
    """The folder that make-disk fills. Another script or list makes a new one."""
    def fill(folder: Path) -> None:
        start = bare()
        say("ROOT", "a Debian host with systemd and two kernels, once")
        run(*as_root(script, *start, folder, *needed))

    script = HERE / "make-disk"
    needed = re.findall(r"[\w+-]+", pages.steps("docs/building.md")[0])[3:]
    digest = hashlib.sha256(f"{script.read_text()}{needed}".encode()).hexdigest()[:8]
    return cached(f"root-system-{digest}", fill)
