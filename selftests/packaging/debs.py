# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The Debian packages of this tree."""

import os

from tree import BUILD, SRC, run

NAMES = ("libuuid7-1", "libuuid7-dev", "uuid7-dkms", "uuid7-lease",
         "uuid7-tools")
PLUGINS = ("libnginx-mod-http-uuid7", "libsqlite3-mod-uuid7",
           "postgresql-15-uuid7")


def build():
    run("make", "-C", SRC, f"BUILD={os.path.relpath(BUILD, SRC)}", "deb")
    return {deb.name.split("_")[0]: deb for deb in BUILD.glob("deb/*.deb")}
