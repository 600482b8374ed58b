#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Is this guest the machine that its plan line asks for? Name one test."""

import fcntl
import os
import re
import struct
import unittest

import tap

INFO_SIZE = 160
IOC_INFO = 2 << 30 | INFO_SIZE << 16 | 0xD7 << 8 | 0x02
FEATURE_CHACHA = 1 << 1


def uses_chacha():
    with open("/dev/uuid7", "rb") as device:
        info = fcntl.ioctl(device, IOC_INFO, bytes(INFO_SIZE))
    return bool(struct.unpack_from("Q", info)[0] & FEATURE_CHACHA)


@unittest.skipUnless(os.environ.get("UUID7_GUEST"), "needs a guest")
class Machine(unittest.TestCase):
    def test_realtime(self):
        self.assertIn("PREEMPT_RT", os.uname().version)

    def test_one_cpu(self):
        self.assertEqual(os.cpu_count(), 1)

    def test_eight_cpus(self):
        self.assertEqual(os.cpu_count(), 8)

    def test_arm64(self):
        self.assertEqual(os.uname().machine, "aarch64")
        self.assertTrue(uses_chacha())

    def test_newer(self):
        print("# Linux", os.uname().release)
        version = [int(part) for part in re.findall(r"\d+", os.uname().release)]
        self.assertGreater(version[:2], [6, 12])
        self.assertTrue(uses_chacha())

    def test_without_chacha(self):
        self.assertFalse(uses_chacha())
        self.assertEqual(os.listdir("/sys/module/chacha_x86_64/holders"), [])


tap.main()
