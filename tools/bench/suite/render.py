# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Saved rows as Markdown tables. Targets are left out: they are for developers."""

from collections.abc import Iterable, Sequence

from lab import Json
from results import amount, outcome, spread


def table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """Leaves out a column that is empty."""
    columns = [(title, "---", *cells)
               for title, *cells in zip(head, *body) if any(cells)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in zip(*columns))


def figures(rows: Iterable[Json]) -> str:
    """The usual table: each row's figure, its baseline and their ratio."""
    def cells(row: Json) -> list[str]:
        if row["status"] == "skipped":
            return [row["title"], row["label"], "not measured", "", "", ""]
        against = row["against"] and (
            f"{row['against']}: {amount(row['theirs'], row['unit'])}")
        ratio = outcome(row)
        return [row["title"], row["label"], amount(row["ours"], row["unit"]),
                against, f"**{ratio}**" if ratio.endswith("×") else "",
                spread(row)]
    return table(("What", "Where", "Figure", "Baseline", "Ratio", "Rounds"),
                 map(cells, rows))
