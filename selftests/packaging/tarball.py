# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The source tarball of a tree."""

from pathlib import Path

from tree import SRC, run


def make(build, source=SRC, **env):
    return Path(run("make", "-s", "-C", source, "dist", f"BUILD={build}",
                    env=env).strip())


def unpack(packed, folder):
    """Gives the tree, which must be all that the tarball holds."""
    folder.mkdir()
    run("tar", "-x", "-f", packed, "-C", folder)
    tree, = folder.iterdir()
    return tree
