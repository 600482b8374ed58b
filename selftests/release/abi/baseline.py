# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Lists of lines, recorded in baseline/, that a release must keep.

A test script given --record prints its list in place of testing it.
"""

import sys
from pathlib import Path

import tap

FOLDER = Path(__file__).resolve().parent / "baseline"


def read(name):
    return (FOLDER / name).read_text().splitlines()


def check(test, name, lines):
    test.assertEqual(sorted(set(read(name)) - set(lines)), [],
                     "gone or changed, which breaks users")
    test.assertEqual(sorted(set(lines) - set(read(name))), [],
                     "new: if it is to stay for ever, run `make abi-record`")


def main(gather):
    if sys.argv[1:] != ["--record"]:
        tap.main()
    print(*gather(), sep="\n")
