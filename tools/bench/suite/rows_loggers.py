# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What an ID costs in a whole line of a real logger, beside Boost's in the same line."""

from lab import BOOST, OUTPUT, PROGRAMS, Figure, Lab, Row, need_kernel_chacha, paired
from tree import make

LISTS = ("tools/bench/packages.loggers",)


def spdlog_line(lab: Lab) -> Figure:
    BOOST.need()
    need_kernel_chacha()
    make("-f", "Makefile", "-f", PROGRAMS / "spdlog.mk", OUTPUT / "spdlog")
    # Each round gives our time and then Boost's.
    times = list(map(float, lab.run("modelled", OUTPUT / "spdlog", str(lab.rounds)).split()))
    return paired(times[0::2], times[1::2])


def rows() -> list[Row]:
    return [Row("loggers.spdlog", "A line of spdlog with an ID, to `/dev/null`",
                "The same line with Boost's ID", "modelled", spdlog_line, most=0.95)]
