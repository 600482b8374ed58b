# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""rate.py ours|peer SECONDS: prints the ns that one UUID takes, and an ID."""

import importlib
import itertools
import sys
import time

CHUNK = 1000


def main() -> None:
    module = "libuuid7" if sys.argv[1] == "ours" else "uuid_utils"
    make, seconds = importlib.import_module(module).uuid7, float(sys.argv[2])
    start, ids = time.monotonic(), 0
    while time.monotonic() - start < seconds:
        for _ in itertools.repeat(None, CHUNK):
            made = make()
        ids += CHUNK
    print((time.monotonic() - start) * 1e9 / ids, made)


main()
