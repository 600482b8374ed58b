#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""merge, merge --follow, grep --id and verify --records on logs whose true records are known."""

import collections
import random
import re
import signal
import subprocess
import threading
import time

import tap
from generator import LOGGERS, WINDOW, WRAPPERS, Scene
from logs import UUID7, V7_MS, Case, text_of

HOUR_MS, YEAR_MS = 3_600_000, 365 * 86_400_000
MOVES = HOUR_MS, -HOUR_MS, YEAR_MS, -YEAR_MS
PATIENCE_SECONDS = 60


def lines_of(records):
    return [line for record in records for line in record.lines]


class Scenes(Case):
    def output(self, *args, statuses=(0,)):
        done = subprocess.run([UUID7, *args, *self.paths], capture_output=True)
        self.assertIn(done.returncode, statuses, (args, done.stderr))
        # A line of prose with an ID is reported, even where it is rightly left in its record.
        self.assertEqual([line for line in done.stderr.decode().splitlines() if not re.search(
            "may only mention" + "|is late" * (1 in statuses), line)], [], args)
        return done.stdout.decode().split("\n")[:-1]

    def same(self, found, wanted, what):
        for number, pair in enumerate(zip([*found, None], [*wanted, None])):
            self.assertEqual(*(re.sub(" {99,}", " ... ", str(line)) for line in pair), f"{what}, line {number + 1}")
        self.assertTrue(found == wanted, what)

    def follow(self, count):
        with subprocess.Popen([UUID7, "merge", "--follow", "--window", WINDOW, *self.paths],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as merge:
            timer = threading.Timer(PATIENCE_SECONDS, merge.kill)
            timer.start()
            text = b"".join(merge.stdout.readline() for _ in range(count))
            merge.send_signal(signal.SIGINT)
            text += merge.stdout.read()
            timer.cancel()
        self.assertEqual(merge.returncode, 0)
        return text.decode().split("\n")[:-1]

    def save(self, scene):
        self.paths = [self.file(str(index), text_of(lines)) for index, lines in enumerate(scene.files)]

    def check_grep(self, scene, number, chance):
        wanted = [record for records in scene.records for record in records if number in record.mentions]
        self.same(self.output("grep", "--id", chance.choice(scene.spellings(number)), statuses=(int(not wanted),)),
                  lines_of(wanted), "grep --id")

    def check_answers(self, scene, chance):
        self.save(scene)
        merged = scene.merged()
        self.same(self.output("merge", "--window", WINDOW), lines_of(merged), "merge")
        self.same(self.follow(len(lines_of(merged))), lines_of(merged), "merge --follow")

        number = chance.randrange(Scene.MENTIONS)
        self.check_grep(scene, number, chance)
        if wanted := [record for record in merged if number in record.mentions]:
            self.same(self.output("merge", "--id", scene.mentioned(number)), lines_of(wanted), "merge --id")

        ids = [record.own for records in scene.records for record in records if record.own]
        falls = sum(after < before for before, after in zip(ids, ids[1:]))
        self.assertRegex(self.output("verify", "--records", statuses=(int(falls > 0),))[-1],
                         f"^{len(ids)} IDs?, 0 bad lines, 0 duplicates, {falls} out of order$")

    def check_boundaries(self, scene, chance):
        """A mention that is moved ahead may become an own ID, so only the order is free."""
        self.save(scene)
        self.check_grep(scene, scene.moved, chance)
        records = collections.Counter(tuple(record.lines) for record in scene.merged())
        lengths = sorted({len(lines) for lines in records}, reverse=True)
        found, start = self.output("merge", "--window", WINDOW, statuses=(0, 1)), 0
        while start < len(found):
            lines = next((lines for length in lengths if records[lines := tuple(found[start:start + length])]), ())
            self.assertTrue(lines, f"no whole record starts at {found[start][:300]}")
            records[lines] -= 1
            start += len(lines)
        self.assertEqual(records.total(), 0)

    def check(self, seeds):
        seen = set()
        for seed in seeds:
            chance = random.Random(seed)
            # One scene in ten is near the present, so that moving it crosses the clock.
            base_ms = 0 if seed % 10 else time.time_ns() // 10**6 - V7_MS
            scene = Scene(seed, base_ms + chance.choice((0, *MOVES)))
            seen.update(re.split(r"\+| in | ", " ".join(scene.names)))
            with self.subTest(seed=seed, files=scene.names):
                self.check_answers(scene, chance)
                self.check_boundaries(
                    Scene(seed, base_ms, chance.randrange(Scene.MENTIONS), chance.choice(MOVES)), chance)
        self.assertEqual(seen, {*LOGGERS, *(wrapper.__name__ for wrapper in WRAPPERS)})


class Quick(Scenes):
    def test_300_scenes(self):
        self.check(range(300))


class Slow(Scenes):
    def test_10000_scenes(self):
        self.check(range(300, 10_300))


tap.main()
