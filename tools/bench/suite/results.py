# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reads and writes the results file, and turns its figures into text and tables.

A run of some rows replaces only those, so each row carries its own date.
"""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from lab import OUTPUT, Json

SCHEMA = 1
HANDOFFS_NEEDED = 100
RESULTS = OUTPUT / "results.json"


def load(path: Path) -> Json:
    saved: Json = json.loads(path.read_text()) if path.exists() else {}
    return saved if saved.get("schema") == SCHEMA else {}


def save(path: Path, results: Json) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(results | {"schema": SCHEMA}, indent=2) + "\n")
    partial.rename(path)


def number(value: float, digits: int = 3) -> str:
    """Rounds to significant digits, and never writes an exponent."""
    if not value:
        return "0"
    places = digits - 1 - math.floor(math.log10(value))
    text = f"{round(value, places):,.{max(places, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return f"{number(value, 4 if value >= 10_000 else 3)} {unit}"


def outcome(row: Json) -> str:
    """The value that a target applies to: a ratio, or else our own figure."""
    if row["value"] == row["ours"] and not row["spread"]:
        return number(row["value"])
    return f"{number(row['value'])}×"


def spread(row: Json) -> str:
    """The lowest and the highest ratio among the rounds."""
    ends = [number(end, 2) for end in row["spread"] or ()]
    return f"({'–'.join(ends)})" if ends else ""


def target(row: Json) -> str:
    for key, sign in (("most", "≤"), ("least", "≥")):
        if row[key] is not None:
            return f"{sign} {number(row[key])}"
    return ""


def inverted(result: Json) -> str:
    """The share of inverted hand-offs in a result of uuid7-bench, as "49% of 1,534"."""
    if (result.get("handoffs") or 0) < HANDOFFS_NEEDED:
        return "too few" if result.get("handoffs") else ""
    share = number(100 * result["inversions"] / result["handoffs"], 2)
    return f"{share}% of {result['handoffs']:,}"


def table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """A Markdown table. It leaves out a column whose cells are all empty or "native"."""
    columns = [column for column in zip(head, *body)
               if set(column[1:]) - {"", "native"}]
    first, *rest = (f"| {' | '.join(cells)} |\n" for cells in zip(*columns))
    return first + "|---" * len(columns) + "|\n" + "".join(rest)


def figures(rows: Iterable[Json]) -> str:
    """The usual table of the manual: each row's figure, its baseline and their ratio.

    Targets are left out, because they concern only developers.
    """
    def cells(row: Json) -> list[str]:
        if row["status"] == "skipped":
            return [row["title"], row["label"], "not measured", "", ""]
        ratio = f"**{outcome(row)}** {spread(row)}".strip()
        return [row["title"], row["label"], amount(row["ours"], row["unit"]),
                row["against"], ratio * outcome(row).endswith("×")]
    return table(("What", "Where", "Figure", "Baseline", "Ratio"), map(cells, rows))
