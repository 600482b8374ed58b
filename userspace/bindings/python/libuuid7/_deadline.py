# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Helpers for the calls that wait, which do so in short steps.

The library's own waits ignore signals, so a long one would hold up
KeyboardInterrupt and the cancellation of a task.
"""

import errno
import math
import select
import time

from . import _native

STEP_SECONDS = 0.02


def error(number: int) -> OSError:
    """Return the exception for an errno, with the library's text."""
    return OSError(number, _native.strerror(number))


def check_count(count: int) -> None:
    if count < 0:
        raise ValueError("count must not be negative")


def now() -> float:
    """Read the monotonic clock, even while freezegun has stopped time.monotonic()."""
    return time.clock_gettime(time.CLOCK_MONOTONIC)


def sleep(seconds: float) -> None:
    """Sleep without time.sleep(), whose absolute deadline fails under libfaketime."""
    select.select((), (), (), seconds)


class Deadline:
    """What is left of a caller's timeout, which is in seconds or None."""

    def __init__(self, timeout: float | None) -> None:
        if timeout is not None and not timeout >= 0:
            raise ValueError("timeout must be None, or 0 or more seconds")
        self._left = math.inf if timeout is None else timeout
        self._end = now() + self._left

    def next_step_ms(self) -> int:
        """Return how long to wait for Snowflakes next, or raise TimeoutError."""
        left = self._end - now()
        if left <= 0:
            raise error(errno.ETIMEDOUT)
        return math.ceil(min(left, STEP_SECONDS) * 1000)

    def pause_for(self, wait: float) -> float:
        """Return how much of a wait to sleep now, or raise TimeoutError.

        As in uuid7_next_after(), only the time asleep counts.
        """
        if wait > self._left:
            raise error(errno.ETIMEDOUT)
        pause = min(wait + 0.0002, STEP_SECONDS)
        self._left -= pause
        return pause
