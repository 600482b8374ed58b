# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Prints the bytes that the kernel allocates during one read of each size.

For a guest: it takes over the tracer.
"""

import mmap
import os
import re
import sys
from pathlib import Path

TRACER = Path("/sys/kernel/tracing")
EVENTS = "kmem:kmalloc kmem:kmem_cache_alloc kmem:mm_page_alloc\n"

# The third flag of a line is "." unless an interrupt made the allocation.
EVENT = re.compile(r"\] \S\S\.\S+ .*(?:bytes_alloc=(\d+)|order=(\d+))")


def allocated(device: int, size: int) -> int:
    buffer = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
    switch = os.open(TRACER / "tracing_on", os.O_WRONLY)
    (TRACER / "trace").write_text("")
    os.write(switch, b"1")
    got = os.readv(device, [buffer])
    os.write(switch, b"0")
    if got < size // 2:
        sys.exit(f"a read of {size} bytes gave {got}")
    return sum(int(length) if length else mmap.PAGESIZE << int(order)
               for length, order in EVENT.findall((TRACER / "trace").read_text()))


(TRACER / "tracing_on").write_text("0")
(TRACER / "set_event_pid").write_text(str(os.getpid()))
(TRACER / "set_event").write_text(EVENTS)
try:
    node = os.open(sys.argv[1], os.O_RDONLY)
    print(*(allocated(node, int(word)) for word in sys.argv[2:]))
finally:
    (TRACER / "set_event").write_text("")
    (TRACER / "set_event_pid").write_text("")
