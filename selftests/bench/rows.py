# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Every row of `make bench`, in the order that they run."""

import rows_command
import rows_library
import rows_peers
import rows_snowflake
from lab import Row


def rows() -> list[Row]:
    return [*rows_library.rows(), *rows_peers.rows(), *rows_command.rows(),
            *rows_snowflake.rows()]
