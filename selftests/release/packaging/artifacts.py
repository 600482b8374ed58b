# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Builds what a release ships: the source tarball and the Debian packages."""

import os
from pathlib import Path

from tree import BUILD, SRC, run

MAIN_DEBS = ("libuuid7-1", "libuuid7-dev", "uuid7-dkms", "uuid7-lease", "uuid7-tools")
PLUGIN_DEBS = ("libnginx-mod-http-uuid7", "libsqlite3-mod-uuid7", "postgresql-15-uuid7")


def build_debs():
    """Returns the path of each package by its name."""
    run("make", "-C", SRC, f"BUILD={os.path.relpath(BUILD, SRC)}", "deb")
    return {deb.name.split("_")[0]: deb for deb in BUILD.glob("deb/*.deb")}


def make_tarball(build, source=SRC, **env):
    """Packs the tree at source, under the folder build. Returns the tarball's path."""
    return Path(run("make", "-s", "-C", source, "dist", f"BUILD={build}",
                    env=env).strip())


def unpack(tarball, folder):
    """Returns the unpacked tree. Fails if the tarball holds anything beside it."""
    folder.mkdir()
    run("tar", "-x", "-f", tarball, "-C", folder)
    tree, = folder.iterdir()
    return tree
