#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""merge --follow. A test waits for what it expects, so a miss shows as a timeout."""

import os
import random
import select
import signal
import subprocess
import time
from pathlib import Path

import tap
from logs import UUID7, V7_MS, Case, at, text_of

PATIENCE_SECONDS = 60


def now(ahead_ms=0, count=0):
    return at(time.time_ns() // 10**6 - V7_MS + ahead_ms, count)


class Follow(Case):
    def start(self, *args, window="50ms", **options):
        self.merge = self.enterContext(subprocess.Popen(
            [UUID7, "merge", "--follow", "--window", window, *args], cwd=self.folder, bufsize=0,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options))
        self.addCleanup(self.merge.kill)
        self.unread = b""

    def write(self, name, *lines):
        with open(self.folder / name, "a") as log:
            log.write(text_of(lines))
        return list(lines)

    def take(self, count):
        while self.unread.count(b"\n") < count:
            self.assertTrue(select.select([self.merge.stdout], [], [], PATIENCE_SECONDS)[0], self.unread[-200:])
            more = self.merge.stdout.read(1 << 20)
            self.assertTrue(more, "it has ended")
            self.unread += more
        *lines, self.unread = self.unread.split(b"\n", count)
        return [line.decode() for line in lines]

    def expect(self, lines):
        self.assertEqual(self.take(len(lines)), lines)

    def stop(self, number=signal.SIGINT):
        """Gives the lines that were still to come, and the messages."""
        self.merge.send_signal(number)
        output, messages = self.merge.communicate(timeout=PATIENCE_SECONDS)
        self.assertIn(self.merge.returncode, (0, 1))
        return (self.unread + output).decode().splitlines(), messages.decode()

    def await_sleep(self):
        """Gives how often it has been woken."""
        while True:
            status = dict(line.split(":\t") for line in
                          Path(f"/proc/{self.merge.pid}/status").read_text().splitlines())
            if status["State"][0] == "S" and int(status["SigCgt"], 16) & 2:
                return status["voluntary_ctxt_switches"]
            time.sleep(0.01)

    def test_a_backlog_is_merged_and_a_quiet_file_holds_nothing_back(self):
        lines = [at(n) for n in range(20000)]
        self.write("a", *lines[::2])
        self.write("b", *lines[1::2])
        self.start("a", "b")
        self.expect(lines)
        self.expect(self.write("a", now(), "  trace"))
        self.assertEqual(self.stop(), ([], ""))

    def test_a_record_waits_for_the_window(self):
        self.write("a")
        self.start("a", window="300ms")
        before = time.time()
        self.expect(self.write("a", now()))
        self.assertGreater(time.time() - before, 0.299)

    def test_a_signal_flushes_what_is_held_in_order(self):
        for number in signal.SIGINT, signal.SIGTERM:
            for name in "ab":
                self.file(name, "")
            self.start("a", "b", window="1h")
            self.await_sleep()
            first, second = now(), now(1)
            self.write("a", second, "  trace")
            self.file("b", first)
            self.assertEqual(self.stop(number), ([first, second, "  trace"], ""))

    def test_pipes(self):
        quiet, held = os.pipe()
        self.start("-", f"/dev/fd/{quiet}", stdin=subprocess.PIPE, pass_fds=[quiet])
        os.close(quiet)
        self.merge.stdin.write(f"{at(0)}\n".encode())
        self.expect([at(0)])
        self.merge.stdin.close()
        os.close(held)
        self.assertEqual(self.merge.wait(PATIENCE_SECONDS), 0)

    def test_half_a_line_and_half_a_row_wait_for_their_rest(self):
        with open(self.folder / "a", "wb", 0) as log:
            self.start("--field", "id", "--id", at(0), "a")
            log.write(f"id,note\n{at(0)},\n{at(1)[:9]}".encode())
            self.expect(["id,note", f"{at(0)},"])
            for piece in f'{at(1)[9:]},"one\n', f'{at(0)}"\n':
                self.await_sleep()
                log.write(piece.encode())
            self.expect([f'{at(1)},"one', f'{at(0)}"'])
        self.assertEqual(self.stop(), ([], ""))

    def test_a_trace_that_comes_after_its_record_was_printed(self):
        lines = self.write("a", f"{at(0)} failed")
        self.start("--id", at(0), "a")
        self.expect(lines)
        self.expect(self.write("a", "  trace", f"{at(1)} other", "  its trace")[:1])
        self.assertEqual(self.stop(), ([], ""))

    def test_writers_whose_clock_is_off_are_merged_in_order(self):
        """One file is flushed late. The window is long, so that only a fault ends it early."""
        for off_ms in 60_000, -60_000, 3_600_000:
            for name in "ab":
                self.file(name, "")
            self.start("a", "b", window="20s")
            self.await_sleep()
            lines = [now(off_ms, count) for count in range(400)]
            for start in range(0, len(lines), 100):
                self.write("a", *lines[start + 1:start + 100:2])
                time.sleep(0.05)
                self.write("b", *lines[start:start + 100:2])
            self.assertEqual(self.stop(), (lines, ""))

    def test_a_backlog_from_the_future_waits_only_at_its_end(self):
        lines = [now(3_600_000 + ms) for ms in range(0, 10**7, 1000)]
        self.write("a", *lines)
        self.write("b")
        self.start("a", "b", window="10m")
        self.expect(lines[:9000])
        self.assertEqual(self.stop(), (lines[9000:], ""))

    def test_a_stray_quote_in_a_bad_row_holds_nothing_back(self):
        lines = self.write("a", "id\tnote", 'junk\t"5 inch', f"{at(0)}\tplain")
        self.start("--field", "id", "a")
        self.expect(lines)
        self.expect(self.write("a", f"{at(1)}\tlater"))
        self.assertEqual(self.stop()[0], [])

    def test_a_file_that_appears_later(self):
        self.start("-H", "a", "folder/b")
        self.await_sleep()
        self.write("a", at(0))
        self.expect([f"a:{at(0)}"])
        (self.folder / "folder").mkdir()
        self.write("folder/b", at(1))
        self.expect([f"folder/b:{at(1)}"])
        self.assertIn("a: No such file or directory; waiting", self.stop()[1])

    def test_a_rename_while_the_writer_keeps_the_old_file(self):
        self.write("a", at(0))
        self.write("a.1", at(-1))
        self.start("a", "a.1")
        self.expect([at(-1), at(0)])
        (self.folder / "a").rename(self.folder / "a.1")
        for count, name in enumerate(("a.1", "a", "a.1", "a"), 1):
            self.expect(self.write(name, at(count)))
        self.assertEqual(self.stop(), ([], ""))

    def test_rotation_behind_a_link(self):
        (self.folder / "pod").mkdir()
        (self.folder / "a").symlink_to("pod/0.log")
        self.write("a", at(0))
        self.start("a")
        self.expect([at(0)])
        (self.folder / "pod/0.log").rename(self.folder / "pod/0.log.1")
        self.await_sleep()
        self.expect(self.write("pod/0.log", at(1)))

    def test_what_happens_while_it_is_stopped(self):
        """Two rotations; then a truncation, after which the file is longer than before."""
        path = self.log("a", at(0))
        self.start("a")
        self.expect([at(0)])
        self.await_sleep()
        self.merge.send_signal(signal.SIGSTOP)
        path.rename(self.folder / "a.1")
        self.write("a", at(1))
        (self.folder / "a.1").rename(self.folder / "a.2")
        path.rename(self.folder / "a.1")
        self.write("a", at(2))
        self.merge.send_signal(signal.SIGCONT)
        self.expect([at(1), at(2)])

        self.merge.send_signal(signal.SIGSTOP)
        self.log("a", at(3), at(4))
        self.merge.send_signal(signal.SIGCONT)
        self.expect([at(3), at(4)])
        self.assertEqual(self.stop(), ([], ""))

    def test_a_truncation_that_leaves_a_hole(self):
        with open(self.folder / "a", "w", buffering=1) as log:
            self.start("a")
            for count in range(3):
                print(at(count), file=log)
                self.expect([at(count)])
                os.truncate(log.name, 0)
        self.assertEqual(self.stop(), ([], ""))

    def test_no_line_is_lost_or_repeated_through_many_rotations(self):
        chance = random.Random(5)
        lines = self.write("a", at(0)) + self.write("b", at(1))
        self.start("a", "b")
        found = self.take(2)
        for turn in range(300):
            name = chance.choice("ab")
            lines += self.write(name, *(now(count=len(lines) + n) for n in range(chance.randrange(1, 50))))
            if chance.random() < 0.2:
                (self.folder / name).rename(self.folder / f"{name}.{turn}")
        found += self.take(len(lines) - 2)
        self.assertTrue(sorted(found + self.stop()[0]) == sorted(lines))

    def test_a_deleted_file_is_let_go(self):
        self.log("a", at(0))
        self.start("a")
        self.expect([at(0)])
        (self.folder / "a").unlink()
        for count in 1, 2, 3:
            self.expect(self.write("a", at(count)))
        self.await_sleep()
        self.assertNotIn("deleted", "".join(map(os.readlink, Path(f"/proc/{self.merge.pid}/fd").iterdir())))

    def test_a_clock_far_ahead_holds_nothing_and_one_behind_is_named(self):
        self.write("b")
        ahead = self.write("a", now(3_600_000))
        self.start("a", "b")
        self.expect(ahead)
        self.expect(self.write("b", now(-3_600_000)))
        self.assertIn("b: line 1 is late", self.stop()[1])
        self.assertEqual(self.merge.returncode, 1)

    def test_a_range_goes_by_the_time_of_an_id_from_far_ahead(self):
        ahead = self.write("a", now(3_600_000))
        self.start("--since", "+30m", "a")
        self.expect(ahead)

    def test_it_does_not_wake_while_idle(self):
        self.log("a", at(0))
        self.start("a", "absent")
        self.expect([at(0)])
        before = self.await_sleep()
        time.sleep(0.6)
        # It may have been on its way to sleep.
        self.assertLessEqual(int(self.await_sleep()) - int(before), 1)

    def test_it_ends_with_the_range_or_its_reader(self):
        self.log("a", at(0), at(1))
        self.assertEqual(self.quiet("merge", "-f", "--until", at(1), self.folder / "a"), [at(0)])
        self.start("a")
        self.expect([at(0), at(1)])
        self.merge.stdout.close()
        self.assertEqual(self.merge.wait(PATIENCE_SECONDS), 0)
        self.refused("directory", "merge", "--follow", self.folder)


tap.main()
