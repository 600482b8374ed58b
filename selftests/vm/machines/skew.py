#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""IDs keep their order on a clock that is worse than it claims to be.

The clock source in skewed/ can lag on one CPU, move in long steps, or hide its
lag by clamping, as kvm-clock does.
"""

import shutil
import time
import unittest
from pathlib import Path

import kernels
import tap
from guest import Guest
from machine import Machine
from tree import BUILD, run

FOLDER = BUILD / "kmod/skewed"
MACHINE = Machine(parameters=None)
CLAMPED = BUILD / "selftests/vm/machines/clamped"
SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
SKEW = "echo 300 >/sys/module/skewed/parameters/behind_us"
CPU = "/sys/devices/system/cpu/cpu1/online"

# Prints the state of windows, then the errno of UUID7_IOC_WINDOW.
PROBE = """
import fcntl, struct
with open("/dev/uuid7", "rb") as device:
    info = fcntl.ioctl(device, 0x80a0d702, bytes(160))
    print(struct.unpack_from("Q", info)[0] >> 56)
    try:
        fcntl.ioctl(device, 0xc048d703, struct.pack("I68x", 2))
        print(0)
    except OSError as error:
        print(error.errno)
"""
ON, CLOCK_UNFIT, CPUS_DISAGREE = (1, 0), (3, 95), (4, 95)


class Skew(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shutil.copytree(Path(__file__).parent / "skewed", FOLDER, dirs_exist_ok=True)
        run(*kernels.get(MACHINE.kernel).kbuild(FOLDER, "modules"))

    def boot(self, parameters=""):
        self.guest = self.enterContext(Guest(MACHINE))
        self.do(f"/run/vm/bin/insmod {FOLDER}/skewed.ko {parameters}")

    def do(self, command):
        done = self.guest.run(command, 120)
        self.assertEqual(done.status, 0, done)
        return done.stdout

    def switch_to(self, name):
        self.assertEqual(self.do(f"echo {name} >{SOURCE}; cat {SOURCE}").strip(), name)

    def state(self):
        return tuple(map(int, self.do(["python3", "-IS", "-c", PROBE]).split()))

    def await_disagreement(self):
        """It shows only once the host has run both CPUs at the same time."""
        deadline = time.monotonic() + 60
        while (state := self.state()) != CPUS_DISAGREE:
            self.assertLess(time.monotonic(), deadline, state)

    def test_cpus_that_disagree_are_found_at_the_load(self):
        self.boot()
        self.switch_to("skewed")
        self.guest.load_module("")
        self.assertEqual(self.state(), ON)
        self.do(SKEW)
        self.guest.load_module("")
        self.await_disagreement()
        self.assertRegex(self.do("dmesg"), "uuid7: .*differs between CPUs")
        self.switch_to("tsc")
        self.assertEqual(self.state(), CPUS_DISAGREE)
        ids = self.do("head -n 1000 /dev/uuid7").split()
        self.assertEqual(ids, sorted(set(ids)))

    def test_cpus_that_disagree_are_found_at_a_change_of_source(self):
        self.boot("behind_us=300")
        self.guest.load_module("")
        self.assertEqual(self.state(), ON)
        self.switch_to("skewed")
        self.await_disagreement()

    def test_cpus_that_disagree_are_found_when_one_comes_online(self):
        self.boot()
        self.switch_to("skewed")
        self.do(f"echo 0 >{CPU}; {SKEW}")
        self.guest.load_module("")
        self.assertEqual(self.state(), ON)
        self.do(f"echo 1 >{CPU}")
        self.await_disagreement()

    def test_a_counter_that_moves_in_long_steps_is_unfit(self):
        self.boot("lost_bits=14")
        self.guest.load_module("")
        self.switch_to("skewed")
        self.assertEqual(self.state(), CLOCK_UNFIT)
        self.switch_to("tsc")
        self.assertEqual(self.state(), ON)

    def test_a_clock_that_starts_to_clamp_inverts_no_hand_off(self):
        self.boot("clamped=1")
        self.switch_to("skewed")
        self.guest.load_module("")
        self.do("echo 3000 >/sys/module/skewed/parameters/behind_us")
        hand_offs, inversions, ties = map(int, self.do([CLAMPED]).split())
        print(f"# {inversions} of {hand_offs} hand-offs inverted; {ties} readings tied")
        self.assertEqual(inversions, 0)
        self.assertGreater(int(self.do("cat /sys/class/misc/uuid7/writers")), 0)
        if not ties:
            self.skipTest("the host never ran both CPUs at the same time")


tap.main()
