#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests what happens while the module loads: a step fails, the CPUs' clocks
differ, or the machine cannot report VM forks.

The script boots its own guests. The faults come from load_plant/plant.c, which it
links into the module.
"""

import json
import re
import shutil
import unittest
from dataclasses import replace
from pathlib import Path

import kernels
import tap
from guest import Guest
from machine import MODULE, Machine
from tree import BUILD, JOBS, run

PLANT = Path(__file__).with_name("load_plant")
UUID7 = BUILD / "libexec/uuid7/uuid7-full"
MACHINE = Machine(root="ram", programs=(UUID7,), append="clocksource=tsc",
                  parameters=None)

CPU = "/sys/devices/system/cpu"
SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
BEHIND = "/sys/module/uuid7/parameters/behind_ns"
# This difference shows even if a busy host never runs both CPUs at the same time.
BEHIND_NS = 2_000_000_000

# This keeps opening the devices while the module loads. If an open succeeds, the
# file is read a second later, when a failed load has freed the module.
LOAD_UNDER_OPENERS = """
rm -f /tmp/over
for device in snowflake ulid uuid7; do
    until [ -e /tmp/over ]; do
        { echo opened $device; sleep 1; head -n 1; } </dev/$device
    done 2>&1 | uniq &
done
insmod {module} {parameters} && echo loaded
touch /tmp/over
wait
"""

# Each of these would call into a module that had left a callback behind.
USE_CALLBACKS = f"""
date -s @$(date +%s) && echo 0 >{CPU}/cpu1/online && echo 1 >{CPU}/cpu1/online &&
! grep uuid7 {CPU}/hotplug/states /proc/misc /proc/modules
"""


def planted_module(name):
    """Builds the module with plant.c linked in, and returns its path."""
    kernel = kernels.get(name)
    folder = BUILD / "kmod" / f"{kernel.release}-load-plant"
    kernels.link_sources(folder)
    shutil.copy2(PLANT / "plant.c", folder)
    kbuild = folder / "Kbuild"
    text = kbuild.read_text() + (PLANT / "Kbuild").read_text()
    kbuild.unlink()
    kbuild.write_text(text)
    run(*kernel.kbuild(folder, f"-j{JOBS}", "modules"))
    return folder / "uuid7.ko"


def status(guest):
    return json.loads(guest.run([UUID7, "status", "--json"]).stdout)


def protection(guest):
    return status(guest)["clone_protection"]


class Planted:
    @classmethod
    def setUpClass(cls):
        cls.guest = cls.enterClassContext(Guest(replace(
            MACHINE, kernel=cls.kernel, module=planted_module(cls.kernel),
            qemu=("-device", "vmgenid"))))

    def shell(self, script):
        done = self.guest.run(script, 300)
        self.assertEqual(done.status, 0, done.stdout + done.stderr)
        return done.stdout

    def fail_to_load(self, parameters):
        """Checks that a load fails cleanly, and returns the devices seen meanwhile."""
        self.guest.load_module(None)
        output = self.shell(LOAD_UNDER_OPENERS.replace("{module}", MODULE)
                            .replace("{parameters}", parameters))
        self.assertNotRegex(output, "opened|loaded")
        self.shell(USE_CALLBACKS)
        return set(re.findall(r"/dev/(\w+): No such device", output))

    def test_no_file_outlives_a_failed_load(self):
        for step, registered in (("snowflake", set()), ("ulid", {"snowflake"}),
                                 ("uuid7", {"snowflake", "ulid"})):
            with self.subTest(step):
                self.assertEqual(self.fail_to_load(f"fail={step}"), registered)
        self.guest.load_module("snowflake_node=1")
        self.shell("head -n 1 /dev/snowflake /dev/ulid /dev/uuid7")

    def test_no_device_appears_before_the_last_step(self):
        for parameters in ("hold_us=1", "floor=1", "snowflake_node=1024",
                           "fail=vmfork", "fail=hotplug", "fail=timekeeper"):
            with self.subTest(parameters):
                self.assertEqual(self.fail_to_load(parameters), set())

    def load(self, parameters):
        self.guest.load_module(None)
        self.shell(f"echo 1 >{CPU}/cpu1/online; echo tsc >{SOURCE}")
        log = self.shell("dmesg -c")
        self.assertEqual(self.shell(f"cat {SOURCE}").strip(), "tsc", log)
        self.guest.load_module(parameters)

    def expect(self, state):
        found = status(self.guest)["windows"]["state"]
        log = self.shell("dmesg")
        self.assertEqual(found, state, log)
        self.assertEqual(log.count("the clock differs between CPUs"),
                         state == "cpus_disagree")

    def test_cpus_are_compared_at_load(self):
        for behind_ns in (0, BEHIND_NS, -BEHIND_NS):
            self.load(f"behind_ns={behind_ns}")
            self.expect("cpus_disagree" if behind_ns else "on")

    def test_a_cpu_is_compared_when_it_comes_online(self):
        self.load("")
        self.shell(f"echo 0 >{CPU}/cpu1/online && echo {BEHIND_NS} >{BEHIND}")
        self.expect("on")
        self.shell(f"echo 1 >{CPU}/cpu1/online")
        self.expect("cpus_disagree")

    def test_cpus_are_compared_after_a_change_of_source(self):
        self.load("")
        self.shell(f"echo acpi_pm >{SOURCE}; echo {BEHIND_NS} >{BEHIND}")
        self.expect("clock_unfit")
        self.shell(f"echo tsc >{SOURCE}")
        self.expect("cpus_disagree")

    def test_the_notifier_counts_only_while_its_driver_has_a_device(self):
        self.load("")
        self.assertEqual(protection(self.guest), "generation_id")
        self.load("fail=memremap")
        self.assertEqual(protection(self.guest), "notifier")
        self.shell("cd /sys/bus/*/drivers/vmgenid && echo *:00 >unbind")
        self.assertEqual(protection(self.guest), "none")


class Linux6_1(Planted, unittest.TestCase):
    kernel = "6.1"


class Linux6_12(Planted, unittest.TestCase):
    kernel = "6.12"


class NoGenerationId(unittest.TestCase):
    def test_no_protection_is_claimed(self):
        with Guest(replace(MACHINE, parameters="")) as guest:
            self.assertEqual(protection(guest), "none")


tap.main()
