# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Saved rows as Markdown tables. Targets are left out: they are for developers."""

from collections.abc import Iterable, Sequence

from lab import Json
from results import amount, outcome, spread


def table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """Leaves out a column that says nothing."""
    columns = [column for column in zip(head, *body)
               if set(column[1:]) - {"", "native"}]
    first, *rest = (f"| {' | '.join(cells)} |\n" for cells in zip(*columns))
    return first + "|---" * len(columns) + "|\n" + "".join(rest)


def figures(rows: Iterable[Json]) -> str:
    """The usual table: each row's figure, its baseline and their ratio."""
    def cells(row: Json) -> list[str]:
        if row["status"] == "skipped":
            return [row["title"], row["label"], "not measured", "", ""]
        ratio = f"**{outcome(row)}** {spread(row)}".strip()
        return [row["title"], row["label"], amount(row["ours"], row["unit"]),
                row["against"], ratio * outcome(row).endswith("×")]
    return table(("What", "Where", "Figure", "Baseline", "Ratio"), map(cells, rows))
