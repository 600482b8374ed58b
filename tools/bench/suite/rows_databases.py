# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The tables of `make bench-postgres`, which takes too long to be rows."""

import results
from lab import Json, Row
from render import figures, table
from results import number


def rows() -> list[Row]:
    return []


def tables(_: Json) -> dict[str, str]:
    saved = results.load(results.POSTGRES)
    if "times" not in saved:
        return {}
    return {
        "databases": figures(saved["times"]),
        "indexes": table(
            ("Default key", "Where", "Rows", "Index", "Leaf density",
             "Rows a second"),
            ([index["title"], index["label"], f"{index['keys']:,}",
              f"{number(index['mib'])} MiB", f"{index['density']:.1f}%",
              number(index["rows_per_second"], 2)]
             for index in saved["indexes"])),
        "checks": table(
            (f"Check, on PostgreSQL {saved['version']} with {saved['cpus']} CPUs",
             ""),
            ([check, "yes" if passed else "**no**"]
             for check, passed in saved["checks"].items())),
    }
