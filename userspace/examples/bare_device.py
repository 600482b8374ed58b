#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads UUIDs straight from /dev/uuid7, with no library.

Each read asks for exactly one line, so the process never holds an unused ID, and
a forked child may go on using the descriptor. Do not use open() and readline(),
because they read ahead. The IDs in their buffer would grow old and fall out of
host order, and after a fork both the parent and the child would return them.
"""

import os
import sys
import uuid

# The 36 characters of a UUID, and a newline.
LINE_SIZE = 37


def uuid7(device: int) -> uuid.UUID:
    return uuid.UUID(os.read(device, LINE_SIZE).decode().rstrip())


if __name__ == "__main__":
    try:
        fd = os.open("/dev/uuid7", os.O_RDONLY)
    except OSError as error:
        sys.exit(f"{error}; is the module loaded?")
    for _ in range(5):
        print(uuid7(fd))
