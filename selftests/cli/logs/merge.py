#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""merge."""

import random
import resource
import subprocess

import tap
from logs import UUID7, V4, Case, as_ulid, at, text_of


class Merge(Case):
    def test_records_of_shuffled_files_come_out_as_if_sorted(self):
        chance = random.Random(7)
        for count in 1, 2, 3, 8, 33:
            records, files = [], [[] for _ in range(count)]
            for number in range(6000):
                ms = number * 10 // 30 * 30
                text = chance.choice((str, str.upper, as_ulid))(at(ms, number))
                records.append(f"{number} [{text}] by {at(-number)}\n" +
                               f"\tat {V4} AbstractSingletonProxyBeans\n" * (number % 3))
                delay = chance.choice((0, 0, 5000, chance.randrange(5000)))
                chance.choice(files).append((ms + delay, records[-1]))
            paths = [self.file(str(index), "".join(text for _, text in sorted(file)))
                     for index, file in enumerate(files)]
            self.assertTrue(self.quiet("merge", *paths) == "".join(records).splitlines())

    def test_equal_ids_keep_the_order_of_files_and_lines(self):
        a = self.log("a", f"{at(1)} z", f"{at(2)} later", f"{at(1)} y", f"{at(1)} x")
        b = self.log("b", f"{as_ulid(at(1))} w")
        self.assertEqual([line.split()[1] for line in self.quiet("merge", a, b)],
                         ["z", "y", "x", "w", "later"])

    def test_names_leading_lines_and_line_ends(self):
        a = self.file("a", f"\ufeff{at(2)}\r\n\r\n{at(4)}")
        b = self.file("b", f"banner\n{at(3)}\n trace")
        self.assertEqual(
            self.call("merge", "-H", a, self.file("empty", ""), b, "-", stdin=at(1)).stdout.decode(),
            f"{b}:banner\nstandard input:{at(1)}\n{a}:{at(2)}\r\n{a}:\r\n"
            f"{b}:{at(3)}\n{b}: trace\n{a}:{at(4)}\n")

    def test_a_late_line_is_named_and_none_is_lost(self):
        lines = [at(ms) for ms in range(0, 200_000, 1000)]
        self.quiet("merge", stdin=text_of([*lines[:9], at(2000), *lines[9:]]))
        lines.insert(9, at(1999))
        lines.insert(150, at(1))
        found, message = self.run_lines("merge", self.log("a", *lines), status=1)
        self.assertCountEqual(found, lines)
        self.assertRegex(message, r"^uuid7: \S*/a: line 10 is late.* line 8,.*\n$")
        self.assertEqual(self.quiet("merge", "--window", "3m", self.log("a", *lines)),
                         sorted(lines))
        self.assertCountEqual(
            self.lines("merge", stdin=text_of(lines[::-1]), status=1), lines)

    def test_ids_from_the_future_do_not_stop_the_sorting(self):
        lines = [at(ms ^ 1024) for ms in range(0, 2**16, 256)]
        for count, status in (1, 0), (5, 1):
            mixed = lines[:96] + [at(10**9, n) for n in range(count)] + lines[96:]
            self.assertEqual(self.lines("merge", stdin=text_of(mixed), status=status), sorted(mixed))

    def test_a_trace_id_starts_no_record(self):
        lines = [at(0), f"  trace={at(10**10).replace('-', '')}", at(1)]
        self.assertEqual(self.quiet("merge", stdin=text_of(lines)), lines)
        digits = [at(ms).replace("-", "") for ms in (1, 0, 10**10)]
        self.assertEqual(self.quiet("merge", stdin=text_of(digits)), sorted(digits))

    def test_other_kinds_go_by_time(self):
        v1 = ["ffffffff-9414-11ec-b3c8-9f6bdeced846", "00000000-9415-11ec-b3c8-9f6bdeced846"]
        ksuid = self.out("-t", "ksuid", "--at", "@1645557743")
        self.assertEqual(self.quiet("merge", self.log("a", v1[1], v1[0]),
                                    self.log("b", at(0), ksuid, at(2000))),
                         [at(0), ksuid, at(2000), *v1])
        flakes = ["200 175928847299117063", "404 175928847299117064"]
        self.assertEqual(self.quiet("merge", "--as", "discord", stdin=text_of(flakes[::-1])), flakes)

    def test_snowflakes_from_the_first_hour_of_their_epoch(self):
        flakes = [f"made {minutes * 60_000 << 22} at try 2" for minutes in (1, 20, 59, 61, 90)]
        for args in ("merge",), ("grep", "--sorted"), ("grep", "--first"), ("grep",):
            found = self.quiet(*args, "--as", "discord", "--since", "2014-01-01", stdin=text_of(flakes))
            self.assertEqual(found, flakes, args)
        lines = ["INFO 175928847299117063", "INFO status 200", "INFO 175928847299117064"]
        self.assertEqual(self.quiet("merge", "--as", "discord", "--since", "2014-01-01", stdin=text_of(lines)), lines)

    def test_a_file_without_ids_is_a_fault(self):
        found, message = self.run_lines("merge", self.log("a", V4), "-", stdin=at(0), status=1)
        self.assertEqual(found, [V4, at(0)])
        self.assertIn("/a: no line has an ID that holds a time", message)

    def test_more_files_than_the_soft_limit_of_descriptors(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

        lines = [at(ms) for ms in range(100)]
        self.assertEqual(self.quiet("merge", *(self.log(line, line) for line in lines[::-1]),
                                    preexec_fn=limit), lines)

    def test_refusals_print_nothing(self):
        a = self.log("a", "banner", at(0))
        self.refused("No such file", "merge", a, self.folder / "absent")
        self.refused("directory", "merge", a, self.folder)
        self.refused("twice", "merge", "-", "-")
        self.refused("duration", "merge", "--window", "5", a)
        self.refused("layout", "merge", "--as", "snowflake", a)

    def test_a_stream_is_printed_as_the_window_passes(self):
        with subprocess.Popen([UUID7, "merge"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as merge:
            print(at(1), at(0), at(5002), at(5003), sep="\n", file=merge.stdin, flush=True)
            self.assertEqual(merge.stdout.readline(), f"{at(0)}\n")
            merge.stdin.close()
            self.assertEqual(merge.stdout.read().split(), [at(1), at(5002), at(5003)])


tap.main()
