# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs a script's unittest cases and prints TAP: end the script in tap.main().

Arguments select tests by a part of their name. The plan comes last, so a
script that dies half-way has none, and fails.
"""

import sys
import unittest
from typing import Any, NoReturn


class Result(unittest.TestResult):
    """One line for each test, and for each fixture that fails or skips."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = 0

    def report(self, word: str, test: unittest.TestCase, note: str = "",
               detail: str = "") -> None:
        self.lines += 1
        for line in detail.splitlines():
            print("#", line)
        name = test.id().replace("__main__.", "").replace("#", "")
        print(" ".join(f"{word} {self.lines} {name} {note}".split()),
              flush=True)

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.report("ok", test)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.report("ok", test, f"# SKIP {reason}")

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addFailure(test, err)
        self.report("not ok", test, detail=self.failures[-1][1])

    addError = addFailure

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase,
                   err: Any) -> None:
        if err:
            self.addFailure(subtest, err)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.report("ok", test, "# XFAIL")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        super().addUnexpectedSuccess(test)
        self.report("not ok", test, detail="passed, but is marked to fail")


def main() -> NoReturn:
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in sys.argv[1:]] or None
    result = Result()
    print("TAP version 13", flush=True)
    loader.loadTestsFromModule(sys.modules["__main__"]).run(result)
    print(f"1..{result.lines}", flush=True)
    sys.exit(0 if result.lines and result.wasSuccessful() else 1)
