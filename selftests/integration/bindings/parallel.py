# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Threads and subinterpreters share one order. installs.py runs this on 3.14."""

import sys
import uuid
from concurrent.futures import InterpreterPoolExecutor, ThreadPoolExecutor
from datetime import UTC, datetime

import libuuid7

CALLS = 50_000
newest = libuuid7.uuid7()


def hand_over(thread):
    """Each ID must sort after the one that any thread had published before it."""
    global newest
    when = datetime(2020, 1, 1 + thread, tzinfo=UTC)
    made, past = [], []
    for _ in range(CALLS):
        seen = newest
        newest = id = libuuid7.uuid7()
        assert id > seen
        made.append(id)
        past.append(libuuid7.uuid7_at(when))
    assert made == sorted(made) and past == sorted(past)
    return made + past


with ThreadPoolExecutor(4) as pool:
    assert len(set().union(*pool.map(hand_over, range(4)))) == 8 * CALLS

MAKE = "[str(__import__('libuuid7').uuid7()) for _ in range(5000)]"
with InterpreterPoolExecutor(4) as pool:
    before = libuuid7.uuid7_str()
    runs = list(pool.map(eval, [MAKE] * 8, [{}] * 8))
    after = libuuid7.uuid7_str()
assert all([before, *ids, after] == sorted({before, *ids, after}) for ids in runs)
assert len(set().union(*runs)) == 40_000

key = libuuid7.Key(bytes(range(16)))
assert key.decrypt(key.encrypt(newest)) == newest
when = datetime(2024, 2, 29, 23, 59, 59, 999000, UTC)
assert libuuid7.time_of(libuuid7.uuid7_at(when)) == when

# The shortcut is taken, and is right.
numbers = [2**128 - 1, *(1 << bit for bit in range(128))]
uuid.UUID.__init__ = None
assert [libuuid7.parse(f"{number:032x}").int for number in numbers] == numbers

print("GIL" if sys._is_gil_enabled() else "no GIL")
