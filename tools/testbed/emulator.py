# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Chooses the QEMU that emulates x86, and recognises a known bug in QEMU.

The kernel patches its running code by putting a breakpoint there first. An
emulated CPU can translate that breakpoint and run it after it has gone, which
the kernel reports as an int3 oops. QEMU 8.1 closed all but a narrow case of
this race, so we fetch a newer QEMU if the system's is older. A guest that dies
of this bug is started again, which is done for no other failure.
"""

import functools
import re
import sys
import tempfile

import debian
from tree import BUILD, Failure, run, say

INSTALLED = "qemu-system-x86_64"
TRIES = 3
NOTICE = "again: QEMU ran a stale breakpoint; see "

# The logs of this process's retries.
retries: list[str] = []


class EmulatorFault(Failure):
    """A guest died of a stale breakpoint, which says nothing about the test."""

    # This attribute tells tap.py to stop the script without failing the test.
    bail_out = "QEMU ran a stale breakpoint"


@functools.cache
def command() -> tuple[str, ...]:
    """Returns the start of the command line for an emulated x86 guest."""
    version = re.findall(r"\d+", run(INSTALLED, "--version"))
    if (int(version[0]), int(version[1])) >= (8, 1):
        return (INSTALLED,)
    try:
        usr = debian.backported_qemu()
    except Failure as failure:
        say("WARNING", f"guests run on this system's old QEMU, as {failure}")
        return (INSTALLED,)
    return (f"{usr}/bin/{INSTALLED}", "-L", f"{usr}/share/qemu",
            "-L", f"{usr}/share/seabios")


def is_stale_breakpoint(report: str) -> bool:
    """Tells whether the oops at the start of `report` comes from QEMU's bug.

    The trap must be in a function of the kernel itself, so that a fault of ours
    is never excused. In an oops, a module's function is followed by the module's
    name, and code that has been freed has no symbol. The byte that trapped, which
    comes before the marked one in the Code line, must also no longer be a
    breakpoint (cc).
    """
    where = re.search(r"\bRIP: 0010:(\S+)(.*)", report)
    code = re.search(r"\bCode: .*(\w\w) <", report)
    return bool(re.match(r".*\bint3: 0000 \[#1\]", report) and
                where and "+0x" in where[1] and not where[2].strip() and
                code and code[1] != "cc")


def record_retry(log: str) -> None:
    """Saves the log of the failed attempt, and prints its path."""
    (BUILD / "logs").mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(
            "w", dir=BUILD / "logs", prefix="retry-", suffix=".log",
            errors="replace", delete=False) as file:
        print(log, file=file)
    retries.append(file.name)
    print(f"{NOTICE}{file.name}\n", end="", file=sys.stderr, flush=True)
