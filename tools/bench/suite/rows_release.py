# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What rows_logs.py still imports."""

from pathlib import Path

from lab import Row
from peers import Skip


def released_file(target: str) -> Path:
    raise Skip("the first release is no baseline any more")


def rows() -> list[Row]:
    return []
