# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Counts what a program's TAP and exit status say. Any doubt is a failure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

KSFT_SKIP = 4


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __str__(self) -> str:
        return (f"{self.passed} passed, {self.failed} failed, "
                f"{self.skipped} skipped")

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skipped += other.skipped


def count(output: str) -> Tally:
    tally = Tally()
    for line in re.findall(r"^(?:not )?ok\b.*", output, re.MULTILINE):
        if line.startswith("not"):
            tally.failed += 1
        elif re.search(r"#\s*SKIP", line, re.IGNORECASE):
            tally.skipped += 1
        else:
            tally.passed += 1
    return tally


def undeclared_skips(output: str, declared: Sequence[str]) -> list[str]:
    """The lines that skip for a reason that starts with none of the given."""
    skips = re.finditer(r"^(?:ok\b|1\.\.0).*?#\s*SKIP *(.*)", output,
                        re.MULTILINE | re.IGNORECASE)
    return [skip[0] for skip in skips if not skip[1].startswith(tuple(declared))]


def judge(output: str, ending: int | str,
          may_skip: Sequence[str] | None = None) -> tuple[Tally, str]:
    """Gives the counts, and any fault beside the tests that say "not ok".

    The ending is an exit status, or says why there is none. If `may_skip` is
    given, it has the only reasons for which a test may skip.
    """
    tally = count(output)
    results = tally.passed + tally.failed + tally.skipped
    plans = re.findall(r"^1\.\.(\d+)(.*)", output, re.MULTILINE)
    fault = ""
    if isinstance(ending, str):
        fault = ending
    elif re.search(r"^Bail out!", output, re.MULTILINE):
        fault = "it bailed out"
    elif len(plans) != 1:
        fault = f"{len(plans)} TAP plans, and exit status {ending}"
    elif int(plans[0][0]) != results:
        fault = f"it planned {plans[0][0]} tests and reported {results}"
    elif not results and "SKIP" not in plans[0][1].upper():
        fault = "it has no tests"
    elif ending and not tally.failed and (ending != KSFT_SKIP or tally.passed):
        fault = f"exit status {ending}"
    elif may_skip is not None and (skips := undeclared_skips(output, may_skip)):
        fault = "\n".join(f"no may-skip line of the plan allows: {skip}"
                          for skip in skips)
    elif not results:
        tally.skipped = 1
    tally.failed += bool(fault)
    return tally, fault
