#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests that common programs read whole, rising IDs from the devices.

Each reads in its own way: a shell one byte at a time, head 8 KiB, busybox's cat
by sendfile. Python's uuid and base64 modules decode what they print.
"""

import base64
import os
import shutil
import subprocess
import time
import unittest
import uuid

import tap

CROCKFORD = str.maketrans("0123456789ABCDEFGHJKMNPQRSTVWXYZ",
                          "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")
DEVICES = ("/dev/uuid7", "/dev/ulid", "/dev/snowflake")
IN_GUEST = os.environ.get("UUID7_GUEST") == "1"

# Four jobs read 25 lines each from one open file.
JOBS_SCRIPT = """
exec 3<"$1"
for job in 1 2 3 4; do
    (i=0; while [ $((i += 1)) -le 25 ]; do read -r id <&3; echo "$job $id"; done) &
done
wait
"""


def from_ulid(text):
    """Decodes a ULID. Six more digits make 160 bits, so base32 needs no padding."""
    raw = base64.b32decode(("0" * 6 + text).translate(CROCKFORD))
    return uuid.UUID(int=int.from_bytes(raw, "big"))


def readable(device):
    try:
        with open(device, "rb", buffering=0) as file:
            return bool(file.read(64))
    except OSError:
        return False


@unittest.skipUnless(IN_GUEST or readable(DEVICES[0]), "the module is not loaded")
class Readers(unittest.TestCase):
    devices = [device for device in DEVICES if IN_GUEST or readable(device)]

    def decode(self, device, line):
        """Checks a line's form, and returns its ID as a number without random bits."""
        if device == "/dev/snowflake":
            self.assertRegex(line, r"^[1-9][0-9]*$")
            return int(line)
        if device == "/dev/ulid":
            self.assertRegex(line, r"^[0-7][0-9A-HJKMNP-TV-Z]{25}$")
            value = from_ulid(line)
        else:
            value = uuid.UUID(line)
            self.assertEqual(str(value), line)
        self.assertEqual((value.variant, value.version), (uuid.RFC_4122, 7))
        return value.int >> 40

    def check(self, device, lines, count):
        values = [self.decode(device, line) for line in lines]
        self.assertEqual(len(values), count)
        self.assertEqual(values, sorted(set(values)))

    def run_script(self, shell, script, count):
        """Runs the script with each device as $device; each prints count lines."""
        if not shutil.which(shell[0]):
            self.skipTest(f"{shell[0]} is not installed")
        lines = subprocess.run(
            [*shell, "-c", f"for device; do {script}; done", "sh", *self.devices],
            stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
        self.assertEqual(len(lines), count * len(self.devices))
        for i, device in enumerate(self.devices):
            self.check(device, lines[i * count:(i + 1) * count], count)

    def run_read(self, *shell):
        """Runs `read` twice on a newly opened file, then three times on one file."""
        self.run_script(shell, 'for i in 1 2; do read -r id <$device; echo "$id"; '
                        'done; for i in 1 2 3; do read -r id; echo "$id"; '
                        "done <$device", 5)
        self.run_jobs(shell)

    def run_jobs(self, shell):
        """Jobs that share one descriptor each get whole IDs, and none twice."""
        for device in self.devices:
            lines = subprocess.run([*shell, "-c", JOBS_SCRIPT, "sh", device], text=True,
                                   stdout=subprocess.PIPE, check=True).stdout.splitlines()
            for job in "1234":
                own = [line[2:] for line in lines if line.startswith(f"{job} ")]
                self.check(device, own, 25)
            self.assertEqual(len({line[2:] for line in lines}), 100)

    def test_head(self):
        self.run_script(["sh"], "head -n 300 $device", 300)

    def test_cat_into_head(self):
        self.run_script(["sh"], "cat $device | head -n 300", 300)

    def test_busybox_cat_into_head(self):
        self.run_script(["busybox", "sh"],
                        "busybox cat $device | busybox head -n 300", 300)

    def test_dd_in_blocks_of_five(self):
        self.run_script(["sh"], "dd if=$device bs=5 status=none | head -n 20", 20)

    def test_read_in_bash(self):
        self.run_read("bash")

    def test_read_in_dash(self):
        self.run_read("dash")

    def test_read_in_busybox(self):
        self.run_read("busybox", "sh")

    def test_read_in_zsh(self):
        self.run_read("zsh", "-f")

    def test_readline(self):
        for device in self.devices:
            with open(device, encoding="ascii", newline="") as file:
                lines = [file.readline()[:-1] for _ in range(500)]
            self.check(device, lines, 500)

    @unittest.skipUnless(IN_GUEST, "the clock may have been set back")
    def test_the_first_48_bits_are_unix_time(self):
        for device in DEVICES[:2]:
            before = time.time_ns() // 10**6
            with open(device, encoding="ascii") as file:
                ms = self.decode(device, file.readline()[:-1]) >> 40
            self.assertTrue(before <= ms <= time.time_ns() // 10**6)


if __name__ == "__main__":
    tap.main()
