# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The tables of the database experiment, which `make bench-postgres` runs."""

import results
from lab import Json, Row
from render import table
from results import number


def rows() -> list[Row]:
    return []


def tables(_: Json) -> dict[str, str]:
    def cells(index: Json) -> list[str]:
        published = index.get("published")
        arrival = ["", ""] if published else [
            f"{number(100 * index['disorder'] / saved['keys'], 2)}%",
            number(index["ids_per_second"], 2)]
        return [index["title"], f"{index['mib']:.0f} MiB",
                f"{index['density']:.1f}%",
                "{} MiB, {}%".format(*published) if published else "", *arrival]

    saved = results.load(results.POSTGRES)
    if not saved:
        return {}
    return {
        "indexes": table(("Keys", "Index", "Leaf density", "Published",
                          "Below the key before", "Keys a second"),
                         map(cells, saved["indexes"].values())),
        "checks": table(
            (f"Check, on PostgreSQL {saved['versions']['PostgreSQL']}", ""),
            ([check, "yes" if passed else "**no**"]
             for check, passed in saved["checks"].items())),
    }
