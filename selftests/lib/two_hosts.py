#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests that uuid7 --after carries order to a guest whose clock is behind."""

import unittest

import tap
from guest import Guest
from machine import Machine

BEHIND_SECONDS = 30


class TwoHosts(unittest.TestCase):
    def out(self, guest, command):
        done = guest.run(command, timeout=300)
        self.assertEqual(done.status, 0, done.stderr)
        return done.stdout.strip()

    def test_a_reply_sorts_after_the_message(self):
        fast, slow = (self.enterContext(Guest(Machine(cpus=1))) for _ in "ab")
        seconds = int(self.out(slow, "date +%s")) + BEHIND_SECONDS
        self.out(fast, f"date -s @{seconds}")

        message = self.out(fast, "uuid7 --require-device")
        self.assertLess(self.out(slow, "uuid7"), message)
        refused = slow.run(f"uuid7 --after {message} --timeout 1s")
        self.assertEqual((refused.status, refused.stdout), (2, ""))
        self.assertIn("ahead of this host's clock", refused.stderr)

        reply = self.out(slow, "setpriv --reuid=65534 uuid7 --require-device "
                         f"--after {message} --timeout 2m")
        self.assertGreater(reply, message)
        self.assertGreater(self.out(slow, "head -n 1 /dev/uuid7"), reply)
        self.assertEqual(self.out(slow, "uuid7 status --check"), "ok")
        self.assertGreater(self.out(fast, f"uuid7 --after {reply} --timeout 0s"),
                           reply)


tap.main()
