#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What only the Python package has. calls.py tests the rest."""

import asyncio
import io
import logging
import multiprocessing
import os
import pickle
import runpy
import signal
import subprocess
import sys
import unittest
import uuid
from datetime import datetime

import tap
from driver import GUEST, MODULE, PYTHON, SITE
from tree import SRC

sys.path.insert(0, str(SITE))

import libuuid7
from libuuid7 import aio

FAR_AHEAD = "0fffffff-ffff-7fff-bfff-ffffffffffff"

# Stand-ins for a later Python's class, for which the shortcut would be wrong.
OTHER_UUIDS = {
    "another slot": """
class UUID(uuid.UUID):
    __slots__ = ("text",)
    def __init__(self, text):
        super().__init__(text)
        object.__setattr__(self, "text", text.replace("-", ""))
""",
    "no slots": """
class UUID:
    is_safe = uuid.SafeUUID.unknown
    def __init__(self, text):
        self.text = text.replace("-", "")
""",
}

FROZEN = """
import asyncio, datetime, freezegun, libuuid7, libuuid7.aio
def ahead():
    now = libuuid7.time_of(libuuid7.uuid7())
    assert now.year > 2001
    return libuuid7.uuid7_at(now + datetime.timedelta(milliseconds=50))
with freezegun.freeze_time("2001-01-01"):
    assert (seen := ahead()) < libuuid7.uuid7_after(seen, 60)
    assert (seen := ahead()) < asyncio.run(libuuid7.aio.uuid7_after(seen, 60))
"""


class Uuids(unittest.TestCase):
    def test_it_is_what_the_constructor_makes(self):
        for id in libuuid7.uuid7(), *libuuid7.uuid7_batch(2), libuuid7.parse("0" * 32):
            model = uuid.UUID(str(id))
            self.assertIs(type(id), uuid.UUID)
            self.assertEqual((id, hash(id), id.is_safe), (model, hash(model), model.is_safe))
            self.assertEqual(pickle.dumps(id), pickle.dumps(model))
            self.assertRaises(TypeError, setattr, id, "int", 0)

    def test_every_bit_reaches_the_int(self):
        for number in 2**128 - 1, *(1 << bit for bit in range(128)):
            self.assertEqual(libuuid7.parse(f"{number:032x}").int, number)

    def test_the_function_pickles_by_its_public_name(self):
        self.assertIn(b"clibuuid7\nuuid7\n", pickle.dumps(libuuid7.uuid7, 0))
        self.assertIs(pickle.loads(pickle.dumps(libuuid7.uuid7)), libuuid7.uuid7)

    def test_the_shortcut_is_taken(self):
        self.addCleanup(setattr, uuid.UUID, "__init__", uuid.UUID.__init__)
        uuid.UUID.__init__ = None
        self.assertEqual(libuuid7.uuid7().version, 7)

    def test_the_shortcut_is_left_if_the_class_differs(self):
        for name, source in OTHER_UUIDS.items():
            with self.subTest(name):
                self.assertRegex(subprocess.check_output([*PYTHON, "-c", (
                    f"import uuid{source}uuid.UUID = UUID\n"
                    "import libuuid7\nprint(libuuid7.uuid7().text)")]), b"^[0-9a-f]{32}$")

    def test_no_call_leaks(self):
        def blocks_after(rounds):
            for _ in range(rounds):
                id = libuuid7.uuid7_after(libuuid7.uuid7_batch(3)[-1], None)
                moment = libuuid7.time_of(libuuid7.to_ulid(id))
                libuuid7.bounds(moment, moment.replace(year=9000))
                libuuid7.decode_snowflake(libuuid7.snowflake_bounds(
                    moment, moment.replace(year=9000), "twitter")[0], "twitter")
                libuuid7.uuid7_at(moment)
                libuuid7.backend()
                self.assertRaises(ValueError, libuuid7.parse, libuuid7.ulid()[1:])
            return sys.getallocatedblocks()

        before = blocks_after(100)
        self.assertLess(blocks_after(1000) - before, 500)


class Arguments(unittest.TestCase):
    def test_refusals(self):
        for cause, call, *args in (
                ("time zone", libuuid7.bounds, datetime(2020, 1, 1), datetime(2021, 1, 1)),
                ("time zone", libuuid7.uuid7_at, datetime(2020, 1, 1)),
                ("range", libuuid7.decode_snowflake, -1, "discord"),
                ("range", libuuid7.decode_snowflake, 2**64, "discord"),
                ("count", libuuid7.uuid7_batch, -1),
                ("count", libuuid7.snowflakes, -1),
                ("timeout", libuuid7.snowflake, -1),
                ("timeout", libuuid7.uuid7_after, FAR_AHEAD, float("nan")),
                ("9999", libuuid7.time_of, "f" + FAR_AHEAD[1:]),
                ("invalid", libuuid7.time_of, None)):
            self.assertRaisesRegex(ValueError, cause, call, *args)
        self.assertRaises(TimeoutError, libuuid7.uuid7_after, FAR_AHEAD, 1)
        self.assertRaisesRegex(TypeError, "not a datetime", libuuid7.uuid7_at, 1.6e9)
        self.assertRaises(TypeError, libuuid7.decode_snowflake, 1.7e17, "discord")

    def test_freezegun_neither_reaches_ids_nor_ends_a_wait(self):
        subprocess.run([*PYTHON[:-1], "-c", FROZEN], check=True)

    def test_a_signal_ends_a_wait(self):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            libuuid7.uuid7_after(FAR_AHEAD, None)

    def test_a_task_can_be_cancelled(self):
        with self.assertRaises(TimeoutError) as caught:
            asyncio.run(asyncio.wait_for(aio.uuid7_after(FAR_AHEAD, None), 0.05))
        self.assertIsNone(caught.exception.errno)


class Logging(unittest.TestCase):
    def test_every_handler_shows_the_same_id(self):
        streams = io.StringIO(), io.StringIO()
        for stream, name in zip(streams, ("shop", "shop.cart")):
            handler = logging.StreamHandler(stream)
            handler.addFilter(libuuid7.LogFilter())
            handler.setFormatter(logging.Formatter("%(uuid7)s"))
            logging.getLogger(name).addHandler(handler)
        for _ in range(3):
            logging.getLogger("shop.cart").warning("")
        first, second = (stream.getvalue().split() for stream in streams)
        self.assertEqual(first, sorted(set(second)))
        self.assertEqual([uuid.UUID(id).version for id in first], [7] * 3)


class Fork(unittest.TestCase):
    def check(self, make):
        """The parent is busy as it forks, so anything that it fetched is still fresh."""
        count = 200 if GUEST else 5000
        context = multiprocessing.get_context("fork")
        results, made = context.SimpleQueue(), []
        workers = [context.Process(target=lambda: results.put(
            [make() for _ in range(count)])) for _ in range(4)]
        for worker in workers:
            made += [make() for _ in range(count)]
            worker.start()
        made += [make() for _ in range(count)]
        runs = [results.get() for _ in workers]
        for worker in workers:
            worker.join()
        last = make()
        for run in made, *runs:
            self.assertTrue(run == sorted(run) and made[0] <= run[0] and run[-1] < last)
        self.assertEqual(len(set(made).union(*runs)), 9 * count)

    def test_the_package(self):
        self.check(libuuid7.uuid7)

    def test_the_ctypes_example(self):
        self.check(runpy.run_path(SRC / "userspace/examples/with_ctypes.py")["uuid7"])

    @unittest.skipUnless(MODULE, "needs the module")
    def test_the_example_that_reads_the_device(self):
        read = runpy.run_path(SRC / "userspace/examples/bare_device.py")["uuid7"]
        device = os.open("/dev/uuid7", os.O_RDONLY)
        self.check(lambda: read(device))


tap.main()
