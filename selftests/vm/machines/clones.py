#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Snapshots a guest under load, resumes it twice, and compares the clones' IDs.

Two clones' clocks soon differ, which alone would keep most of their IDs apart.
So the module is given a floor far ahead: time then holds still, and only the
handling of the fork stands between the clones and equal IDs. No window opens
under such a floor, so the other tests have none, and compare random bits.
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

CLONED = BUILD / "selftests/vm/machines/cloned"
FLOOR = "03ffffff-ffff-7000-8000-000000000000"
FILLS = ("single", "batch", "file-order", "snowflake")
SLOW = ("slow-next", "slow-single", "slow-batch")
NO_GENERATOR = "max,-rdrand,-rdseed"
PREFETCH_MAX = 4096
WRITERS = 4096

# struct shared, of cloned.c.
SHARED_SIZE = 2 << 20
LOG_IDS = 16384
LOG = struct.Struct(f"II{16 * LOG_IDS}s")


class Twin:
    """A guest with memory that the host shares, and a generation id if `guid`."""

    def __init__(self, stack, kernel, guid, parameters, cpu, snapshot=None):
        self.memory = stack.enter_context(tempfile.NamedTemporaryFile(buffering=0))
        self.memory.truncate(SHARED_SIZE)
        self.guest = stack.enter_context(Guest(Machine(
            kernel, memory=256, root="ram", programs=(CLONED,),
            parameters=parameters, cpu=cpu,
            qemu=(*(("-device", f"vmgenid,guid={guid}") if guid else ()), "-object",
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


def pairs(count, kernel, sources, guid="auto", cpu="max",
          parameters=f"snowflake_node=1 floor={FLOOR}"):
    """Gives what both clones drew after resuming, for each of some snapshots."""
    with contextlib.ExitStack() as stack:
        snapshot = Path(stack.enter_context(tempfile.TemporaryDirectory()), "vm")
        original = Twin(stack, kernel, guid, parameters, cpu)
        original.start(sources)
        for _ in range(count):
            time.sleep(0.3)
            original.guest.save(snapshot)
            drawn = []
            for _ in range(2):
                with contextlib.ExitStack() as own:
                    drawn.append(Twin(own, kernel, guid, parameters, cpu,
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


def shared_tails(first, second):
    """The places of the first clone's IDs whose random bits the second has too."""
    theirs = {one[-5:] for one in second}
    return [at for at, one in enumerate(first) if one[-5:] in theirs]


class Keys(unittest.TestCase):
    """A window that opens after the resume has no writer from before it."""

    def check(self, count, kernel):
        for clones in pairs(count, kernel, ("key", "next"), parameters=""):
            first, second = (set(clone["key"]) for clone in clones)
            self.assertTrue(first and second)
            self.assertFalse(first & second, "a key serves both clones")

    def test_one_snapshot(self):
        self.check(1, "6.12")

    def test_without_a_notifier(self):
        self.check(3, "6.1-cloud")


class Counter(unittest.TestCase):
    def test_it_gives_the_raw_clock_through_a_snapshot(self):
        for clones in pairs(2, "6.12", ["counter"], parameters=""):
            self.assertEqual([len(clone["counter"]) for clone in clones], [16, 16])


class RandomBits(unittest.TestCase):
    """Callers that pause for longer than hold_us share no random bits."""

    def shared(self, sources=SLOW, parameters="", **machine):
        found = dict.fromkeys(sources, 0)
        # This kernel has no notifier, which would soon hide a fault.
        for first, second in pairs(2, "6.1-cloud", sources,
                                   parameters=parameters, **machine):
            in_windows = sum(count_of(one) < WRITERS for one in first["slow-next"])
            self.assertEqual(in_windows > 0, parameters is not None)
            for source in sources:
                found[source] += len(shared_tails(first[source], second[source]))
        print("# random bits in both clones:", found)
        return sum(found.values())

    def test_with_a_generation_id_and_no_generator(self):
        self.assertEqual(self.shared(SLOW[:1], cpu=NO_GENERATOR), 0)

    def test_with_a_generator_and_no_generation_id(self):
        self.assertEqual(self.shared(guid=None), 0)

    def test_with_a_generator_and_no_module(self):
        self.assertEqual(self.shared(guid=None, parameters=None), 0)

    def test_repeats_show_with_neither(self):
        """The control."""
        self.assertGreater(self.shared(guid=None, cpu=NO_GENERATOR), 0)


class Prefetched(unittest.TestCase):
    def test_a_stream_repeats_its_batch_and_nothing_after_it(self):
        repeats = []
        for first, second in pairs(10, "6.1-cloud", ["stream"]):
            both = common(first, second)
            repeats.append(len(both))
            self.assertLessEqual(len(both), PREFETCH_MAX)
            self.assertTrue(both == set(first["stream"][:len(both)]),
                            "an ID repeats after the clones have parted")
        print(f"# IDs in both clones: median {statistics.median(repeats):g}, of",
              *repeats)


tap.main()
