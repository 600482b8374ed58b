#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Snapshots a guest under load, resumes it twice, and compares the clones' IDs.

Two clones' clocks soon differ, which alone would keep most of their IDs apart.
So the module is given a floor far ahead: time then holds still, and only the
handling of the fork stands between the clones and equal IDs. No window opens
under such a floor, so the test of windows has none, and compares random bits.
"""

import contextlib
import statistics
import struct
import tempfile
import time
import unittest
import uuid
from pathlib import Path

import tap
from guest import Guest
from machine import Machine
from tree import BUILD

CLONED = BUILD / "selftests/machines/cloned"
FLOOR = "03ffffff-ffff-7000-8000-000000000000"
FILLS = ("single", "batch", "file-order", "snowflake")
PREFETCH_MAX = 4096
WRITERS = 4096

# struct shared, of cloned.c.
SHARED_SIZE = 2 << 20
LOG_IDS = 16384
LOG = struct.Struct(f"II{16 * LOG_IDS}s")


class Twin:
    """A guest with a generation id, and memory that the host shares."""

    def __init__(self, stack, kernel, guid, parameters, snapshot=None):
        self.memory = stack.enter_context(tempfile.NamedTemporaryFile(buffering=0))
        self.memory.truncate(SHARED_SIZE)
        self.guest = stack.enter_context(Guest(Machine(
            kernel, memory=256, root="ram", programs=(CLONED,),
            parameters=parameters,
            qemu=("-device", f"vmgenid,guid={guid}", "-object",
                  f"memory-backend-file,id=shared,share=on,size={SHARED_SIZE},"
                  f"mem-path={self.memory.name}", "-device",
                  "ivshmem-plain,memdev=shared,master=on,addr=8")),
            snapshot=snapshot))

    def write(self, data):
        self.memory.seek(0)
        self.memory.write(data)

    def logs(self, sources):
        self.memory.seek(4)
        return {source: LOG.unpack(self.memory.read(LOG.size))
                for source in sources}

    def start(self, sources):
        self.write(bytes(SHARED_SIZE))
        self.guest.start([CLONED, *sources])
        deadline = time.monotonic() + 300
        while not all(warm for warm, _, _ in self.logs(sources).values()):
            assert time.monotonic() < deadline, self.guest.wait(1)
            time.sleep(0.1)

    def finish(self, sources):
        """Lets a stopped guest go on, and gives what each source then drew."""
        self.write(struct.pack("I", 1))
        self.guest.qmp("cont")
        done = self.guest.wait(300)
        assert done.status == 0, done
        return {source: [data[16 * i:16 * i + 16] for i in range(count)]
                for source, (_, count, data) in self.logs(sources).items()}


def pairs(count, kernel, sources, guid="auto", hold_us=250, floor=True):
    """Gives what both clones drew after resuming, for each of some snapshots."""
    parameters = f"snowflake_node=1 hold_us={hold_us}" + f" floor={FLOOR}" * floor
    with contextlib.ExitStack() as stack:
        snapshot = Path(stack.enter_context(tempfile.TemporaryDirectory()), "vm")
        original = Twin(stack, kernel, guid, parameters)
        original.start(sources)
        for _ in range(count):
            time.sleep(0.3)
            original.guest.save(snapshot)
            drawn = []
            for _ in range(2):
                with contextlib.ExitStack() as own:
                    drawn.append(Twin(own, kernel, guid, parameters,
                                      snapshot).finish(sources))
            yield drawn
            original.guest.qmp("cont")


def common(first, second):
    return set().union(*first.values()) & set().union(*second.values())


def count_of(raw):
    return int.from_bytes(raw, "big") >> 40 & 0x3fff


class Fills(unittest.TestCase):
    def check(self, count, kernel):
        for first, second in pairs(count, kernel, FILLS):
            self.assertEqual(len(common(first, second)), 0, "IDs in both clones")
            for clone in first, second:
                self.assertEqual(len(clone.pop("snowflake")), 0,
                                 "Snowflakes under a grant from before the fork")
                self.assertGreaterEqual(min(map(len, clone.values())), 1024)


class OnePair(Fills):
    def test_6_12(self):
        self.check(1, "6.12")


class TwentyPairs(Fills):
    def test_6_1(self):
        self.check(20, "6.1")

    def test_6_1_cloud_which_has_no_notifier(self):
        self.check(20, "6.1-cloud")

    def test_6_12(self):
        self.check(20, "6.12")

    def test_repeats_show_when_the_generation_id_stays(self):
        """The control: with nothing to go by, the clones must collide."""
        repeats = [len(common(*pair))
                   for pair in pairs(3, "6.12", FILLS[:3], guid=uuid.uuid4())]
        print("# IDs in both clones:", *repeats)
        self.assertGreater(sum(repeats), 0)


class Windows(unittest.TestCase):
    """Clones share a writer's key only until the open window ends."""

    def check(self, count, kernel):
        for clones in pairs(count, kernel, ("key", "next", "next-too"), floor=False):
            first, second = (set(clone.pop("key")) for clone in clones)
            self.assertTrue(first and second)
            self.assertFalse(first & second, "a key serves both clones")
            for source in "next", "next-too":
                first, second = (clone[source] for clone in clones)
                in_windows = sum(count_of(one) < WRITERS for one in first)
                theirs = {one[-5:] for one in second}
                both = [at for at, one in enumerate(first) if one[-5:] in theirs]
                print(f"# {source}: {in_windows} of {len(first)} IDs made in "
                      f"windows; {len(both)} share their random bits")
                self.assertGreater(in_windows, 0)
                self.assertLess(max(both, default=0), PREFETCH_MAX)

    def test_one_snapshot(self):
        self.check(1, "6.12")

    def test_without_a_notifier(self):
        self.check(5, "6.1-cloud")


class Prefetched(unittest.TestCase):
    """What a lone reader had in hand repeats, and nothing after it."""

    def check(self, source, hold_us):
        repeats = []
        for first, second in pairs(10, "6.1-cloud", [source], hold_us=hold_us):
            both = common(first, second)
            repeats.append(len(both))
            self.assertLessEqual(len(both), PREFETCH_MAX)
            self.assertTrue(both == set(first[source][:len(both)]),
                            "an ID repeats after the clones have parted")
        print(f"# {source}, hold_us={hold_us}: IDs in both clones: median "
              f"{statistics.median(repeats):g}, of", *repeats)

    def test_next(self):
        self.check("next", 250)

    def test_stream(self):
        self.check("stream", 250)

    def test_next_with_the_longest_hold(self):
        self.check("next", 1000000)


tap.main()
