#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""One order for all: each language, nginx and a shell take turns to make IDs.

Each process is asked only after the one before it has answered, so every ID
must sort after the last. In a guest the clock steps back meanwhile.
"""

import itertools
import random
import time
import unittest
from functools import partial

import kmod
import nginx
import tap
from driver import COMMANDS, GUEST, Driver

# With the module the shell reads the device itself, and without it runs the command.
SHELL = """while read -r _; do
    if [ -e /dev/uuid7 ]; then read -r id </dev/uuid7; else id=$(uuid7); fi
    echo "ok $id"
done"""


def get(client, _command):
    client.request("GET", "/")
    return [client.getresponse().read().decode()]


class Relay(unittest.TestCase):
    def start(self):
        self.runners = {name: self.enterContext(Driver(COMMANDS[name]))
                        for name in ("python", "go", "rust", "node")}
        self.runners["shell"] = self.enterContext(Driver(["sh", "-c", SHELL]))
        web = self.enterContext(nginx.running("location / { return 200 $uuid7; }"))
        self.runners["nginx"] = partial(get, web.client())

    def inversions(self, steps):
        """Every process hands over to every other, before and after each step."""
        turns = list(itertools.permutations(self.runners, 2))
        choose, found, last = random.Random(7), [], ("", "")
        for seconds in 0, *steps:
            if seconds:
                time.clock_settime(time.CLOCK_REALTIME, time.time() - seconds)
                self.addCleanup(lambda seconds=seconds: time.clock_settime(
                    time.CLOCK_REALTIME, time.time() + seconds))
            choose.shuffle(turns)
            for name in itertools.chain(*turns):
                for _ in range(choose.randint(1, 4)):
                    command = choose.choice(("id", "text", "batch 20"))
                    for id in self.runners[name](command):
                        self.assertRegex(id, r"^[0-9a-f-]{14}7[0-9a-f-]{21}$")
                        if id <= last[1]:
                            found.append((*last, name, id))
                        last = name, id
        return found

    def test_a_steady_clock(self):
        self.start()
        if self.runners["python"]("backend")[1] == "process":
            self.skipTest("needs the module or a fine clock")
        self.assertEqual(self.inversions([0] * (0 if GUEST else 10)), [])

    @unittest.skipUnless(GUEST, "needs a guest")
    def test_the_clock_steps_back(self):
        self.start()
        self.assertEqual(self.inversions([0.002, 0.1, 2, 3600]), [])

    @unittest.skipUnless(GUEST, "needs a guest")
    def test_without_the_module_a_step_shows(self):
        """This runs last, and shows that the test above can fail."""
        kmod.unload()
        self.start()
        self.assertNotEqual(self.inversions([3600]), [])


tap.main()
