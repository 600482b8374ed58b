# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Cuts a wait into short steps.

The library's own waits ignore signals, so a long one would hold up
KeyboardInterrupt and the cancellation of a task.
"""

import errno
import math
import time

from . import _native

STEP_SECONDS = 0.02


def error(number: int) -> OSError:
    return OSError(number, _native.strerror(number))


def check_count(count: int) -> None:
    if count < 0:
        raise ValueError("count must not be negative")


class Deadline:
    def __init__(self, timeout: float | None) -> None:
        if timeout is not None and not timeout >= 0:
            raise ValueError("timeout must be None, or 0 or more seconds")
        self._end = time.monotonic() + (math.inf if timeout is None else timeout)

    def next_step_ms(self) -> int:
        """Return how long to wait for Snowflakes next, or raise TimeoutError."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise error(errno.ETIMEDOUT)
        return math.ceil(min(left, STEP_SECONDS) * 1000)

    def pause_for(self, seen: str) -> float:
        """Return how long to sleep for an ID to pass, or raise TimeoutError."""
        ahead = max(_native.time_ms(seen, False) / 1000 - time.time(), 0)
        if time.monotonic() + ahead >= self._end:
            raise error(errno.ETIMEDOUT)
        return min(ahead + 0.0002, STEP_SECONDS)
