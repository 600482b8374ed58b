# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The Python driver; ../driver.py describes the commands.

With the argument "asyncio", it waits through libuuid7.aio.
"""

import asyncio
import itertools
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from uuid import UUID

import libuuid7
from libuuid7 import aio

EPOCH = datetime.fromtimestamp(0, UTC)
ticks = 0


async def tick_beside(call):
    global ticks
    task = asyncio.ensure_future(call)
    while not (await asyncio.wait([task], timeout=0.005))[0]:
        ticks += 1
    return task.result()


def tick_until(done):
    global ticks
    while not done.wait(0.005):
        ticks += 1


def wait(name, *args, timeout):
    global ticks
    ticks = 0
    args += (None if timeout == "none" else int(timeout) / 1000,)
    if "asyncio" in sys.argv:
        return asyncio.run(tick_beside(getattr(aio, name)(*args)))
    done = threading.Event()
    threading.Thread(target=tick_until, args=[done]).start()
    try:
        return getattr(libuuid7, name)(*args)
    finally:
        done.set()


def in_threads(count):
    numbers, ended = itertools.count(), [-1]

    def work(_):
        calls = []
        for _ in range(int(count)):
            start, id = ended[0] + 1, libuuid7.uuid7()
            ended[0] = end = next(numbers)
            calls.append(f"{start},{end},{id}")
            time.sleep(0)
        return calls

    with ThreadPoolExecutor(4) as pool:
        return sum(pool.map(work, range(4)), [])


def race(count):
    async def gather():
        return await asyncio.gather(*(aio.snowflake() for _ in range(int(count))))

    if "asyncio" in sys.argv:
        return asyncio.run(gather())
    with ThreadPoolExecutor(int(count)) as pool:
        return list(pool.map(libuuid7.snowflake, [None] * int(count)))


def backend():
    name, order, reason = libuuid7.backend()
    return name, order, reason.strerror if reason else ""


def moment(us):
    return EPOCH + timedelta(microseconds=int(us))


def ms(moment):
    return (moment - EPOCH) // timedelta(milliseconds=1)


def decode(id, layout):
    fields = libuuid7.decode_snowflake(id, layout)
    return ms(fields.time), fields.node, fields.sequence


def key(form, secret):
    secret = bytes.fromhex(secret)
    return libuuid7.Key(secret.decode() if form == "text" else secret)


COMMANDS = {
    "id": lambda: [libuuid7.uuid7()],
    "text": lambda: [libuuid7.uuid7_str()],
    "ulid": lambda: [libuuid7.ulid()],
    "batch": lambda count: libuuid7.uuid7_batch(int(count)),
    "after": lambda id, ms: [wait("uuid7_after", id, timeout=ms)],
    "snowflake": lambda ms: [wait("snowflake", timeout=ms)],
    "snowflakes": lambda count, ms: wait("snowflakes", int(count), timeout=ms),
    "ticks": lambda: [ticks],
    "parse": lambda id: [libuuid7.parse(id), libuuid7.to_ulid(id)],
    "time": lambda id, kind: [ms(libuuid7.time_of(id, any_ulid=kind == "ulid"))],
    "bounds": lambda since, until, kind: libuuid7.bounds(
        moment(since), moment(until), any_ulid=kind == "ulid"),
    "at": lambda *times: [libuuid7.uuid7_at(moment(us)) for us in times],
    "decode": decode,
    "range": lambda since, until, layout: libuuid7.snowflake_bounds(
        moment(since), moment(until), layout),
    "encrypt": lambda form, secret, id: [key(form, secret).encrypt(UUID(id))],
    "decrypt": lambda form, secret, id: [key(form, secret).decrypt(id)],
    "lead": lambda: [round(libuuid7.backend().lead * 1000)],
    "backend": backend,
    "require": lambda: libuuid7.require_device() or [],
    "race": race,
    "in_threads": in_threads,
}

for line in sys.stdin:
    name, *args = line.split()
    try:
        print("ok", *COMMANDS[name](*args), flush=True)
    except OSError as error:
        print("error", error.errno, error.strerror, flush=True)
    except ValueError as error:
        print("error", 0, error, flush=True)
