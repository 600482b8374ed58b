# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""rate.py MODULE SECONDS: prints the ns that MODULE.uuid7() takes, and an ID."""

import importlib
import sys
import time

CHUNK = 1000


def main() -> None:
    make, seconds = importlib.import_module(sys.argv[1]).uuid7, float(sys.argv[2])
    start, ids = time.monotonic(), 0
    while time.monotonic() - start < seconds:
        for _ in range(CHUNK):
            made = make()
        ids += CHUNK
    print((time.monotonic() - start) * 1e9 / ids, made)


main()
