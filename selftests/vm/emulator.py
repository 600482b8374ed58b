# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The one fault of QEMU's own that earns a test another try.

The kernel patches its running code by putting a breakpoint there first. An
emulated CPU can translate that breakpoint and run it after it has gone, which
the kernel reports as an int3 oops.
"""

import re
import sys
import tempfile

from tree import BUILD, Failure

TRIES = 3
NOTICE = "again: QEMU ran a stale breakpoint; see "

# The logs of this process's retries.
retries: list[str] = []


class EmulatorFault(Failure):
    """A guest died of a stale breakpoint, which says nothing about the test."""

    # Tells tap.py to stop the script without failing the test.
    bail_out = "QEMU ran a stale breakpoint"


def is_stale_breakpoint(report: str) -> bool:
    """Whether the kernel's first report, which starts the text, is that fault.

    It must be in a function of the kernel itself. A module's function is
    followed by the module's name, and code that has been freed has no symbol.
    The byte that trapped comes before the marked one, and must no longer be a
    breakpoint (cc).
    """
    where = re.search(r"\bRIP: 0010:(\S+)(.*)", report)
    code = re.search(r"\bCode: .*(\w\w) <", report)
    return bool(re.match(r".*\bint3: 0000 \[#1\]", report) and
                where and "+0x" in where[1] and not where[2].strip() and
                code and code[1] != "cc")


def record_retry(log: str) -> None:
    """Keeps the log of the try that is given up, and says where it is."""
    (BUILD / "logs").mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(
            "w", dir=BUILD / "logs", prefix="retry-", suffix=".log",
            errors="replace", delete=False) as file:
        print(log, file=file)
    retries.append(file.name)
    print(f"{NOTICE}{file.name}\n", end="", file=sys.stderr, flush=True)
