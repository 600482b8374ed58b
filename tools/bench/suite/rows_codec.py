# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Whether each vector encoder and parser pays, against the scalar one."""

from functools import cache, partial

from lab import OUTPUT, Figure, Lab, Row, paired

TARGETS = (OUTPUT / "codec",)
SPELLINGS = {"text": "a UUID", "hex": "32 hex digits", "ulid": "a ULID"}


@cache
def lines(lab: Lab) -> list[list[str]]:
    return [line.split() for line in lab.run("native", *TARGETS).splitlines()]


def measure(name: str, lab: Lab) -> Figure:
    rounds = [words for words in lines(lab) if words[0] == name]
    return paired([float(words[1]) for words in rounds],
                  [float(words[2]) for words in rounds])


def rows() -> list[Row]:
    return [Row(f"codec.{verb}-{spelling}", f"{verb} {title}", "scalar",
                "native", partial(measure, f"{verb}-{spelling}"), most=0.5)
            for verb in ("format", "parse")
            for spelling, title in SPELLINGS.items()]
