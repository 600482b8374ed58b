# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""CPython's uuid.uuid7(), measured as uuid7-bench measures.

"rate SECONDS" prints ns an ID. "handoff SECONDS FILE INDEX" is one of two
processes that pass a baton in FILE (a byte for its holder, then the last ID),
and prints its hand-offs and inversions.
"""

import mmap
import random
import sys
import time
import uuid

CHUNK = 1000
RETIRE = 2
generate = getattr(uuid, "uuid7")


def rate(seconds: float) -> None:
    start, ids = time.monotonic(), 0
    while time.monotonic() - start < seconds:
        for _ in range(CHUNK):
            generate()
        ids += CHUNK
    print((time.monotonic() - start) * 1e9 / ids)


def handoff(seconds: float, baton: mmap.mmap, index: int) -> None:
    handoffs = inversions = 0
    end = None
    while True:
        while (holder := baton[0]) == 1 - index:
            pass
        if holder == RETIRE:
            break
        burst = [generate() for _ in range(random.randint(1, 16))]
        handoffs += 1
        inversions += burst[0].bytes <= baton[1:17]
        baton[1:17] = burst[-1].bytes
        if handoffs == 2:
            end = time.monotonic() + seconds
        baton[0] = RETIRE if end and time.monotonic() > end else 1 - index
    print(handoffs, inversions)


if sys.argv[1] == "rate":
    rate(float(sys.argv[2]))
else:
    with open(sys.argv[3], "r+b") as file:
        handoff(float(sys.argv[2]), mmap.mmap(file.fileno(), 0),
                int(sys.argv[4]))
