# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs a script's unittest cases and prints TAP: end the script in tap.main().

Arguments select tests by a part of their name, and each must select one. The
plan comes last, so a script that dies half-way has none, and fails. A script
whose tests all skip exits with kselftest's status for a skip.
"""

import sys
import unittest
from typing import Any, NoReturn

KSFT_SKIP = 4


def comment(text: str) -> None:
    for line in text.splitlines():
        print("#", line)


class Result(unittest.TestResult):
    """One line for each test, and for each fixture that fails or skips."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = 0

    def report(self, word: str, test: unittest.TestCase, note: str = "",
               detail: str = "") -> None:
        self.lines += 1
        comment(detail)
        name = test.id().replace("__main__.", "").replace("#", "")
        print(" ".join(f"{word} {self.lines} {name} {note}".split()),
              flush=True)

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.report("ok", test)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        super().addSkip(test, reason)
        self.report("ok", test, f"# SKIP {reason}")

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addFailure(test, err)
        # An exception with this attribute is not the test's fault.
        if reason := getattr(err[1], "bail_out", None):
            comment(self.failures[-1][1])
            print("Bail out!", reason, flush=True)
            self.stop()
        else:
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


def select(words: list[str]) -> unittest.TestSuite:
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in words] or None
    return loader.loadTestsFromModule(sys.modules["__main__"])


def main() -> NoReturn:
    print("TAP version 13", flush=True)
    for word in sys.argv[1:]:
        if not select([word]).countTestCases():
            print(f"Bail out! no test matches {word}")
            sys.exit(1)
    result = Result()
    select(sys.argv[1:]).run(result)
    print(f"1..{result.lines}", flush=True)
    if not result.lines or not result.wasSuccessful():
        sys.exit(1)
    sys.exit(KSFT_SKIP if len(result.skipped) == result.lines else 0)
