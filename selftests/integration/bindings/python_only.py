#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What only the Python package has. calls.py tests the rest."""

import asyncio
import copy
import gc
import io
import logging
import multiprocessing
import os
import pickle
import random
import runpy
import signal
import subprocess
import sys
import tempfile
import traceback
import unittest
import uuid
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import tap
from driver import GUEST, MODULE, PYTHON, SITE
from tree import SRC

sys.path.insert(0, str(SITE))

import libuuid7
from libuuid7 import aio

EPOCH = datetime.fromtimestamp(0, UTC)
KEY = "000102030405060708090a0b0c0d0e0f"
ID = uuid.UUID("017f22e2-79b0-7cc3-98c4-dc0c0c07398f")
PUBLIC_ID = uuid.UUID("77e24cb1-d61b-4d40-ad98-150f80ad9e0d")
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
            self.assertEqual(libuuid7.to_ulid(uuid.UUID(int=number)),
                             libuuid7.to_ulid(f"{number:032x}"))

    def test_the_garbage_collector_need_not_scan_a_batch(self):
        self.assertFalse(any(map(gc.is_tracked, libuuid7.uuid7_batch(3))))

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
                key = libuuid7.Key(KEY)
                key.decrypt(key.encrypt(id))
                self.assertRaises(ValueError, libuuid7.Key, KEY[1:])
                self.assertRaises(ValueError, libuuid7.parse, libuuid7.ulid()[1:])
            return sys.getallocatedblocks()

        before = blocks_after(100)
        self.assertLess(blocks_after(1000) - before, 500)


class Times(unittest.TestCase):
    def test_time_of_agrees_with_datetime(self):
        """At random times, and on both sides of each year's start and its 1 March."""
        choose, unit = random.Random(7), timedelta(milliseconds=1)
        edges = [(datetime(year, month, 1, tzinfo=UTC) - EPOCH) // unit
                 for year in range(1971, 10000) for month in (1, 3)]
        last = (datetime.max.replace(tzinfo=UTC) - EPOCH) // unit
        for ms in (0, last, *edges, *(ms - 1 for ms in edges),
                   *(choose.randrange(last) for _ in range(20000))):
            found = libuuid7.time_of(uuid.UUID(int=ms << 80), any_ulid=True)
            self.assertEqual(repr(found), repr(EPOCH + ms * unit))
        self.assertRaisesRegex(ValueError, "9999", libuuid7.time_of,
                               uuid.UUID(int=last + 1 << 80), any_ulid=True)

    def test_uuid7_at_takes_any_zone_and_other_packages_classes(self):
        class Interval(timedelta):
            days = seconds = 0

        class Moment(datetime):
            def __sub__(self, other):
                return Interval(seconds=super().__sub__(other).total_seconds())

        for kind in datetime, Moment:
            moment = kind(2020, 2, 29, 1, 2, 3, 4000, timezone(timedelta(hours=5.5)))
            self.assertEqual(libuuid7.time_of(libuuid7.uuid7_at(moment)), moment)


class Keys(unittest.TestCase):
    def setUp(self):
        self.file = Path(self.enterContext(tempfile.TemporaryDirectory()), "key")

    def test_a_key_file(self):
        for text in f"{KEY}\n", f" {KEY.upper()}\r\n", KEY:
            self.file.write_bytes(text.encode())
            for key in (libuuid7.Key.from_file(self.file), libuuid7.Key.from_file(str(self.file)),
                        libuuid7.Key(self.file.read_bytes())):
                self.assertEqual(key.encrypt(ID), PUBLIC_ID)
                self.assertEqual(key.decrypt(PUBLIC_ID), ID)

    def test_a_file_that_is_no_key(self):
        self.assertRaises(FileNotFoundError, libuuid7.Key.from_file, self.file)
        self.assertRaisesRegex(TypeError, "from_file", libuuid7.Key, self.file)
        # Half a key has 16 bytes, and must not pass for a whole one.
        for content in KEY[:16].encode(), bytes(range(240, 256)), b"", KEY.encode() * 1000:
            self.file.write_bytes(content)
            self.assertRaisesRegex(ValueError, "invalid key", libuuid7.Key.from_file, self.file)

    def test_no_error_report_shows_a_key(self):
        self.file.write_text(KEY + "x")
        for call, argument in ((libuuid7.Key, KEY + "\udc80"), (libuuid7.Key.from_file, KEY),
                               (libuuid7.Key.from_file, self.file),
                               (libuuid7.Key(KEY).decrypt, KEY)):
            with self.assertRaises(ValueError):
                try:
                    call(argument)
                except ValueError as error:
                    report = traceback.TracebackException(
                        type(error), error, error.__traceback__.tb_next, capture_locals=True)
                    self.assertNotIn(KEY[8:16], "".join(report.format()) + repr(error))
                    raise

    def test_a_key_can_be_copied_but_not_shown_or_pickled(self):
        key = libuuid7.Key(KEY)
        self.assertEqual(f"{key} {key!r}", "<libuuid7.Key> <libuuid7.Key>")
        self.assertRaises(TypeError, vars, key)
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            self.assertRaisesRegex(TypeError, "cannot be pickled", pickle.dumps, key, protocol)
        for same in copy.copy(key), copy.deepcopy(key):
            self.assertEqual(same.encrypt(ID), PUBLIC_ID)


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

    def test_it_can_be_imported_under_freezegun(self):
        subprocess.run([*PYTHON[:-1], "-c", "import freezegun\n"
                        "freezegun.freeze_time('2001-01-01').start()\n"
                        f"import libuuid7\nassert libuuid7.time_of('{ID}').year == 2022"], check=True)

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
