#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""UUIDs straight from /dev/uuid7, with no library.

Each ID is one read of exactly one line. A buffered file would read ahead: its
IDs would grow old, fall out of host order, and be shared with a forked child.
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
