# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The calls of libuuid7 that can wait, for asyncio. No other call waits."""

import asyncio
from uuid import UUID

from . import _deadline, _native

__all__ = ["snowflake", "snowflakes", "uuid7_after"]


async def uuid7_after(seen: UUID | str, timeout: float | None) -> UUID:
    """As libuuid7.uuid7_after()."""
    deadline = _deadline.Deadline(timeout)
    while isinstance(found := _native.try_after(seen), float):
        await _sleep(deadline.pause_for(found))
    return found


async def _sleep(seconds: float) -> None:
    """Sleep, in a thread if a tool such as freezegun has stopped the loop's clock.

    The loop's own timers would then never fire.
    """
    if abs(asyncio.get_running_loop().time() - _deadline.now()) < 1:
        await asyncio.sleep(seconds)
    else:
        await asyncio.to_thread(_deadline.sleep, seconds)


async def snowflake(timeout: float | None = None) -> int:
    """As libuuid7.snowflake()."""
    return (await snowflakes(1, timeout))[0]


async def snowflakes(count: int, timeout: float | None = None) -> list[int]:
    """As libuuid7.snowflakes(). It waits in the loop's default executor."""
    _deadline.check_count(count)
    deadline = _deadline.Deadline(timeout)
    ids = _native.snowflakes(count, 0)
    while left := count - len(ids):
        ids += _native.snowflakes(left, 0) or await asyncio.to_thread(
            _native.snowflakes, left, deadline.next_step_ms()
        )
    return ids
