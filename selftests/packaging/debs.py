# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The Debian packages of this tree."""

import os

from tree import BUILD, SRC, run

NAMES = ("libuuid7-1", "libuuid7-dev", "uuid7-dkms", "uuid7-lease",
         "uuid7-tools")


def build():
    run("make", "-C", SRC, f"BUILD={os.path.relpath(BUILD, SRC)}", "deb")
    return sorted(BUILD.glob("deb/*.deb"))
