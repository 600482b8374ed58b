#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""UUIDs straight from /dev/uuid7, with no library.

Each ID is one read of exactly one line, so a forked child may go on using the
descriptor. Do not use open() and readline(), which read ahead: the IDs in that
buffer grow old and fall out of host order, and after a fork both the parent and
the child return them.
"""

import os
import sys
import uuid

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
