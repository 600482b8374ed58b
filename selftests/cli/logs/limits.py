#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The stated limits, and memory that follows the window."""

import itertools
import re
import subprocess
import time
from pathlib import Path

import tap
from logs import SECOND, UUID7, V7, V7_MS, Case, at

MIB = 2**20


class Endless(Case):
    def refuses(self, cause, limit, start, piece, *args):
        """An input without an end is refused soon after it passes the limit."""
        with subprocess.Popen([UUID7, *args], stdin=subprocess.PIPE, bufsize=0,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as command:
            sent = 0
            with self.assertRaises(BrokenPipeError):
                for data in itertools.chain([start.encode()], itertools.repeat(piece.encode())):
                    sent += command.stdin.write(data)
                    self.assertLess(sent, limit + 2 * MIB)
            self.assertIn(cause, command.stderr.read().decode())
        self.assertEqual(command.returncode, 2)
        self.assertGreater(sent, limit * 0.9)


class Quick(Endless):
    def test_a_line(self):
        for args in ("merge",), ("verify", "--first"), ("grep", *SECOND, "--field", "id"):
            self.refuses("line 2 is longer than the limit", 16 * MIB, f"id={V7}\n", "x" * 65536, *args)

    def test_a_row(self):
        self.refuses("16 MiB for a row", 16 * MIB, f'id,a\n{V7},"', "x" * 9999 + "\n",
                     "grep", *SECOND, "--field", "id")

    def test_a_record(self):
        self.refuses("record at line 1 is longer", 64 * MIB, f"{V7}\n", " " * 9999 + "\n", "merge")

    def peak_kib(self, seconds, *args):
        text = "".join(f"{at(ms)} {' ' * 960}\n" for ms in range(0, seconds * 1000, 5))
        path = self.file("log", text)
        done = subprocess.run(["/usr/bin/time", "-f", "%M", UUID7, *args, path, path], check=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        return int(done.stderr)

    def test_memory_follows_the_window_and_not_the_files(self):
        for args in (("merge",), ("merge", "--id", at(0)), ("merge", "--follow", "--until", "now"),
                     ("grep", "--since", "2020-01-01", "--records")):
            self.assertLess(self.peak_kib(100, *args), self.peak_kib(10, *args) + 1024)
        self.assertGreater(self.peak_kib(100, "merge", "--window", "50s"),
                           self.peak_kib(100, "merge") + 15000)

    def test_memory_follows_the_window_when_the_ids_are_hours_ahead(self):
        def peak_kib(count):
            ahead_ms = time.time_ns() // 10**6 - V7_MS + 10**7
            path = self.file("log", "".join(f"{at(ahead_ms + 5 * n)} {' ' * 960}\n" for n in range(count)))
            with subprocess.Popen([UUID7, "merge", "--follow", "--window", "50ms", path],
                                  stdout=subprocess.PIPE) as merge:
                self.assertEqual(len(merge.stdout.read(path.stat().st_size)), path.stat().st_size)
                return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{merge.pid}/status").read_text())[1])

        self.assertLess(peak_kib(20_000), peak_kib(2000) + 1024)


class Slow(Endless):
    def test_a_window(self):
        self.refuses("shorter --window", 1024 * MIB, "", f"{V7}{' ' * 900}\n" * 64, "merge")


tap.main()
