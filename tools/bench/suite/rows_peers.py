# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Generators side by side: their time against Boost's, and their inversions."""

from functools import partial

from lab import Figure, Json, Lab, Row
from peers import Peer
from results import amount, inverted, outcome, table

# The system's libuuid may be too old for version 7.
UTIL_LINUX = Peer("util-linux", "util-linux", "util-linux=2.42", "bin/uuidgen")

# Name, title, place and path.
GENERATORS = (("module", "`uuid7_next`", "modelled", "next"),
              ("fallback", "`uuid7_next`, no module", "native", "next"),
              ("boost", "Boost.UUID", "native", "boost"),
              ("libuuid", "libuuid", "native", "libuuid"),
              ("proc", "`/proc` file (version 4)", "native", "proc"))


def measure(place: str, path: str, lab: Lab) -> Figure:
    environment = {}
    if path == "libuuid":
        environment["LD_PRELOAD"] = str(UTIL_LINUX.need().parents[1] / "lib/libuuid.so.1")
    return lab.ratio(place, path, "boost", full=True, environment=environment)


def rows() -> list[Row]:
    return [Row(f"peers.{name}", title, "Boost", place, partial(measure, place, path))
            for name, title, place, path in GENERATORS]


def tables(saved: Json) -> dict[str, str]:
    return {"peers": table(
        ("Generator", "Where", "An ID", "Ratio", "p99.9", "Hand-offs inverted"),
        ([row["title"], row["label"], amount(row["ours"], "ns"), outcome(row),
          amount(row["details"]["ours"]["p999_ns"], "ns"),
          inverted(row["details"]["ours"])]
         for row in (saved[row.name] for row in rows()) if "value" in row))}
