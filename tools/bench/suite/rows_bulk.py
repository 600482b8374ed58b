# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""IDs in a tight loop: batches, text and streams."""

from functools import partial

from lab import Figure, Lab, Row, guest_label, label

BASELINES = {
    "boost": "Boost",
    "boost,processes=2": "Boost, two processes",
    "floor": "the floor",
    "next": "`uuid7_next`",
    "proc": "`/proc` file",
}
TITLES = {
    "fill": "`uuid7_fill` of 4096",
    "fill,batch=1": "`uuid7_fill` of 1",
    "ioctl,format=text": "4096 as text",
    "ioctl,format=ulid": "4096 as ULIDs",
    "next": "`uuid7_next`",
    "stream": "stream",
    "stream-sqpoll": "stream with SQPOLL",
    "stream,processes=2": "streams, two processes",
}

# Place, name, case, baseline and target.
RATIOS = (
    ("modelled", "fill", "fill", "boost", None),
    ("modelled", "fill-floor", "fill", "floor", 1.15),
    ("modelled", "text", "ioctl,format=text", "boost", 0.10),
    ("modelled", "ulid", "ioctl,format=ulid", "boost", 0.10),
    ("modelled", "next", "next", "boost", None),
    ("modelled", "stream", "stream", "boost", None),
    ("modelled", "stream-next", "stream", "next", 1),
    ("modelled", "sqpoll", "stream-sqpoll", "boost", None),
    ("modelled", "streams", "stream,processes=2", "boost,processes=2", None),
    ("modelled", "single", "fill,batch=1", "boost", None),
    ("native", "fill", "fill", "boost", None),
    ("native", "next", "next", "boost", None),
    ("guest", "fill", "fill", "boost", None),
    ("guest", "text", "ioctl,format=text", "boost", None),
    ("guest", "stream", "stream", "boost", None),
    ("guest", "single", "fill,batch=1", "proc", None),
)

HEAD_IDS = 300_000
HEAD = ("TIMEFORMAT=%3R; "
        f"{{ time head -n {HEAD_IDS} /dev/uuid7 >/dev/null; }} 2>&1")


def ratio(place: str, case: str, baseline: str, lab: Lab) -> Figure:
    return lab.ratio(place, case, baseline)


def head(lab: Lab) -> Figure:
    def ours() -> float:
        return float(lab.run("guest", "bash", "-c", HEAD)) * 1e9 / HEAD_IDS

    def theirs() -> float:
        return float(lab.bench("guest", "proc", rounds=1)[0]["ns_per_id"])
    return lab.interleave(ours, theirs, most=3)


def rows() -> list[Row]:
    return [
        *(Row(f"bulk.{place}.{name}",
              TITLES[case] + (", no module" if place == "native" else ""),
              BASELINES[baseline], label(place),
              partial(ratio, place, case, baseline), most)
          for place, name, case, baseline, most in RATIOS),
        Row("bulk.guest.head", f"`head -n {HEAD_IDS} /dev/uuid7`",
            BASELINES["proc"], guest_label(), head),
    ]
