# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Finds the rows of `make bench`. Each file rows_TOPIC.py here defines:

    rows()    its rows, whose names start with "TOPIC."
    LISTS     optional: lists of Debian packages that the rows need
    TARGETS   optional: make targets that they need
    tables()  optional: from the saved rows by name, the Markdown for each
              marker in the manual. The default is one table, at <!-- TOPIC -->
"""

import importlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import results
from lab import Json, Row
from tree import SRC, make, run


def topics() -> dict[str, ModuleType]:
    return {path.stem.removeprefix("rows_"): importlib.import_module(path.stem)
            for path in sorted(Path(__file__).parent.glob("rows_*.py"))}


def rows() -> list[Row]:
    return [row for module in topics().values() for row in module.rows()]


def prepare(chosen: Sequence[Row]) -> None:
    """Installs and builds first, so that neither disturbs a measurement."""
    names = {row.name for row in chosen}
    for module in topics().values():
        if not any(row.name in names for row in module.rows()):
            continue
        if lists := getattr(module, "LISTS", ()):
            run("tools/setup/install", *lists, cwd=SRC)
        if targets := getattr(module, "TARGETS", ()):
            make(*targets)


def tables(saved: Json) -> dict[str, str]:
    found: dict[str, str] = {}
    for topic, module in topics().items():
        if hasattr(module, "tables"):
            found |= module.tables(saved)
        else:
            found[topic] = results.figures(saved[row.name] for row in module.rows())
    return found
