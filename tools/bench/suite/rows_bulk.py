# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""One thread in a tight loop: fills, the batch ioctl, streams, other calls and Snowflakes.

The rows whose code has an AVX-512 version are measured a second time with
AVX-512 hidden, under the name bulk.no-avx512.*. Their targets assume AVX-512.
"""

from functools import partial
from typing import NamedTuple

from lab import Figure, Json, Lab, Row, label, paired
from results import amount, figures, outcome, spread, table


class Ratio(NamedTuple):
    """A case of uuid7-bench, timed against `baseline`. The target is `most`."""

    place: str
    name: str
    title: str
    case: str
    most: float | None = None
    uses_avx512: bool = False
    baseline: str = "boost"
    hides_cycle_counter: bool = False


BASELINES = {"boost": "Boost", "boost-text": "Boost and its `to_chars`"}

BULK = (
    Ratio("modelled", "fill-1", "`uuid7_fill` of 1", "fill,batch=1", 0.75, True),
    Ratio("modelled", "fill-8", "`uuid7_fill` of 8", "fill,batch=8", 0.25, True),
    Ratio("modelled", "fill-64", "`uuid7_fill` of 64", "fill,batch=64", 0.075, True),
    Ratio("modelled", "fill-512", "`uuid7_fill` of 512", "fill,batch=512", 0.05, True),
    Ratio("modelled", "ioctl", "The batch ioctl for 4,096", "ioctl", 0.065, True),
    Ratio("modelled", "text", "The same, as text", "ioctl,format=text", 0.09, True),
    Ratio("modelled", "ioctl-1", "The batch ioctl for 1", "ioctl,batch=1"),
    Ratio("modelled", "stream", "An io_uring stream", "stream", 0.125, True),
    Ratio("modelled", "sqpoll", "The same, with SQPOLL", "stream-sqpoll"),
    Ratio("native", "fill", "`uuid7_fill` of 4,096, no module", "fill", 0.05, True),
    Ratio("guest", "ioctl", "The batch ioctl for 4,096", "ioctl"),
    Ratio("guest", "stream", "An io_uring stream", "stream"),
)
OTHER_CALLS = (
    Ratio("modelled", "format", "`uuid7_next` and `uuid7_format`", "next,format=text", 0.75,
          baseline="boost-text"),
    Ratio("modelled", "vdso", "`uuid7_next` on a hypervisor's clock", "next",
          hides_cycle_counter=True),
    Ratio("native", "at", "`uuid7_at` of 4,096", "at", 0.15, True),
    Ratio("native", "backfill-us", "`uuid7_backfill_us`", "backfill-us", 1.5),
    Ratio("native", "encrypt", "`uuid7_encrypt`", "encrypt", 3),
)
SNOWFLAKE_CEILING = 4_096_000


def snowflakes(lab: Lab) -> Figure:
    """How near one reader comes to the most IDs a second that the layout allows."""
    lab.run("guest", "uuid7", "snowflake", "grant", "--layout", "twitter",
            "--node", "1", "--force")
    rounds = lab.bench("guest", "snowflake", rounds=3, ms=300)[0]["rounds_ns_per_id"]
    return paired([1e9 / ns for ns in rounds], [SNOWFLAKE_CEILING] * 3, "IDs a second")


def row(ratio: Ratio, hide_avx512: bool = False) -> Row:
    environment = {"UUID7_HIDE_AVX512": str(int(hide_avx512))}
    if ratio.hides_cycle_counter:
        environment["UUID7_HIDE_CYCLE_COUNTER"] = "1"
    return Row(f"bulk.{'no-avx512' if hide_avx512 else ratio.place}.{ratio.name}",
               ratio.title, BASELINES[ratio.baseline], label(ratio.place),
               partial(Lab.ratio, place=ratio.place, case=ratio.case, baseline=ratio.baseline,
                       environment=environment),
               None if hide_avx512 else ratio.most)


def rows() -> list[Row]:
    ratios = BULK + OTHER_CALLS
    return [*map(row, ratios), *(row(ratio, True) for ratio in ratios if ratio.uses_avx512),
            Row("bulk.guest.snowflake", "`uuid7_snowflake`, Twitter's layout", "its ceiling",
                label("guest"), snowflakes, least=0.95)]


def tables(saved: Json) -> dict[str, str]:
    def cells(ratio: Ratio) -> list[str]:
        usual = saved[row(ratio).name]
        if "value" not in usual:
            return [usual["title"], usual["label"], "not measured", "", ""]
        hidden = saved[row(ratio, True).name] if ratio.uses_avx512 else {}
        return [usual["title"], usual["label"], amount(usual["ours"], "ns"),
                f"**{outcome(usual)}** {spread(usual)}",
                outcome(hidden) if "value" in hidden else ""]

    head = ("What", "Where", "Time for one ID", "Against Boost", "With AVX-512 hidden")
    return {"bulk": table(head, map(cells, BULK)),
            "other-calls": table(head, map(cells, OTHER_CALLS)),
            "snowflake": figures([saved["bulk.guest.snowflake"]])}
