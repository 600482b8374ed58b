# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""IDs in a tight loop: batches, text and streams."""

from functools import partial

from lab import Lab, Row, label

BASELINES = {"boost": "Boost", "boost,processes=2": "Boost, likewise",
             "floor": "the cipher", "proc": "`/proc`"}
FILL = "`uuid7_fill` of 4096"

# Place, name, title, case, baseline and target.
RATIOS = (
    ("modelled", "fill", FILL, "fill", "boost", None),
    ("modelled", "fill-floor", FILL, "fill", "floor", 1.12),
    ("modelled", "text", "4096 as text", "ioctl,format=text", "boost", 0.10),
    ("modelled", "ulid", "4096 as ULIDs", "ioctl,format=ulid", "boost", 0.10),
    ("modelled", "stream", "A stream", "stream", "boost", 0.11),
    ("modelled", "sqpoll", "With SQPOLL", "stream-sqpoll", "boost", None),
    ("modelled", "streams", "Two processes' streams", "stream,processes=2",
     "boost,processes=2", 0.13),
    ("modelled", "single", "`uuid7_fill` of 1", "fill,batch=1", "boost", None),
    ("native", "fill", f"{FILL}, no module", "fill", "boost", None),
    ("guest", "fill", FILL, "fill", "boost", None),
    ("guest", "stream", "A stream", "stream", "boost", None),
    ("guest", "single", "`uuid7_fill` of 1", "fill,batch=1", "proc", None),
)


def rows() -> list[Row]:
    return [Row(f"bulk.{place}.{name}", title, BASELINES[baseline], label(place),
                partial(Lab.ratio, place=place, case=case, baseline=baseline),
                most)
            for place, name, title, case, baseline, most in RATIOS]
