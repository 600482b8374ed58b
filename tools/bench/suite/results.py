# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The results file, and its figures in words.

A run of some rows replaces only those, so each row carries its own date.
"""

import json
import math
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
    """What the target judges: a ratio, or our own figure."""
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
    """Of a result of uuid7-bench, with the hand-offs behind the share."""
    if (result.get("handoffs") or 0) < HANDOFFS_NEEDED:
        return "too few" if result.get("handoffs") else ""
    share = number(100 * result["inversions"] / result["handoffs"], 2)
    return f"{share}% of {result['handoffs']:,}"
