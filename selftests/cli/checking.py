#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""verify and odds."""

import math
import os
import subprocess

import tap
from command import UUID7, V7, Case, ulid_of, v7_at

A, B, C, D = (v7_at(ms, "7abc-8def-00000000000a") for ms in (1, 2, 3, 4))
CLEAN = "3 IDs, 0 bad lines, 0 duplicates, 0 out of order"


class Verify(Case):
    def faults(self, lines, *args):
        return self.lines("verify", *args, stdin="\n".join(lines), status=1)

    def test_every_fault_with_its_line_and_count(self):
        report = self.faults([A, C, "", "oops", B, B.upper(), D])
        self.assertRegex(report[0], "^line 4: 'oops': not a UUID")
        self.assertRegex(report[1], "^line 5: .* out of order.* line 2$")
        self.assertRegex(report[2], "^line 6: .* duplicate of line 5$")
        self.assertEqual(report[3:],
                         ["5 IDs, 1 bad line, 1 duplicate, 1 out of order"])

    def test_compares_values_not_text(self):
        for lines, *args in (
                (["9999", "10000", "010001"],),
                (["2STcKMQ7MGgoDxpX9A5WuaJlx8V", "2SmasRGkif9qETAHwssB4GGYwdi"],),
                ([A, ulid_of(2 << 80), C.upper().replace("-", "")],),
                (["bM", "SvIz", "Uk", "Ukp"], "--as", "sqids")):
            for mode in (), ("--unordered",):
                self.call("verify", *args, *mode, stdin="\n".join(lines))
            self.assertIn("out of order", self.faults(lines[::-1], *args)[0])

    def test_files_as_people_save_them(self):
        for text in (f"{A}\n{B}\n{C}", f"\ufeff{A}\r\n{B}\r\n{C}\r\n\r\n",
                     f"{A}\r{B}\r{C}\r", f'{A},\n"{B}";;\r\n{C}\n',
                     f'{A},,\n,,\n"{B}" , ,\n""\n;\r\n{C}\n',
                     f'\n "{A}" \n\t\n\'{B.upper()}\'\n{{{C}}}\u00a0\n'):
            self.assertEqual(self.out("verify", stdin=text), CLEAN)

    def test_every_line_end_counts_once(self):
        for end in "\n", "\r\n", "\r":
            text = f"{V7}{end}" * 10000 + "oops"
            report = self.lines("verify", stdin=text, status=1)
            self.assertRegex(report[100], "^line 10001: 'oops'")

    def test_a_header_is_named_and_can_be_skipped(self):
        lines = ["Export", "id", A, B, C]
        self.assertRegex(self.faults(lines)[1], "^line 2: 'id'.*--skip 2")
        self.assertEqual(
            self.out("verify", "--skip", "2", stdin="\n".join(lines)), CLEAN)

    def test_a_line_with_an_id_is_not_called_a_header(self):
        for kind in "v7", "ulid":
            tagged = self.call("tag", "-t", kind, stdin="1\n2\n3\n").stdout
            report = self.out("verify", stdin=tagged, status=1)
            self.assertIn("--first", report)
            self.assertNotIn("header", report)
            self.assertEqual(self.out("verify", "--first", stdin=tagged), CLEAN)
        self.assertIn("--first --as snowflake", self.faults(["175928847299117063 x"])[0])
        self.assertIn("--field", self.faults([f'{{"id":"{A}"}}'])[0])
        self.assertRegex(self.faults(["id,name", f"{A},x"])[0], "header.*--field")
        self.assertNotIn("header", self.faults([A[:-1], B])[0])

    def test_disorder_is_explained_where_ids_do_not_sort_by_time(self):
        v1 = [f"{low}-{middle}-11ec-b3c8-9f6bdeced846" for low, middle in (
            ("c232ab00", "9414"), ("75030900", "9415"), ("27d36700", "9416"))]
        report = self.faults(v1)
        self.assertIn("v1 does not sort by time", report[0])
        self.assertIn("2 out of order", report[-1])
        for kind, cause in ("v4", "no time"), ("nanoid", "no time"), ("ksuid", "one second"):
            when = ("--at", "@1645557742") * (kind == "ksuid")
            ids = sorted(self.lines("-t", kind, "-n", "2", *when), reverse=True)
            self.assertIn(cause, self.faults(ids)[0])

    def test_a_mistyped_option_is_not_taken_for_an_id(self):
        for word in "--locl", "--time-zone=UTC", "--Json", "-json", "-x":
            done = self.call("inspect", word, V7, status=2)
            self.assertIn(b"is not an option; see", done.stderr)
        self.refused("put --", "inspect", "--StGXR8_Z5jdHi6B-myT")

    def test_files_it_cannot_read_are_named_for_what_they_are(self):
        self.refused("UTF-16", "verify", stdin=A.encode("utf-16"))
        self.refused("No such file", "verify", self.folder / "absent")
        self.refused("directory", "verify", self.folder)
        self.refused("limit of 65536", "verify", "/dev/zero")

    def test_kinds_and_lengths_do_not_mix(self):
        self.assertIn("a Snowflake, but there is a UUID on line 1",
                      self.faults([A, "42", B])[0])
        self.assertIn("3 characters",
                      self.faults(["abcd", "bcd"], "--as", "nanoid")[0])

    def test_several_files_are_one_list(self):
        files = (self.file("a", f"{A}\n{B}\n"), self.file("empty", ""),
                 self.file("b", f"\n{B}\n"))
        for mode in (), ("--unordered",):
            self.assertRegex(self.lines("verify", *mode, *files, status=1)[0],
                             "/b: line 2: .*duplicate of .*/a: line 2$")

    def test_unordered_finds_far_duplicates_as_the_table_grows(self):
        for kind in "v4", "ksuid", "nanoid":
            ids = self.lines("-t", kind, "-n", "30k")
            report = self.faults(ids + ids[::1000], "--unordered")
            self.assertEqual([int(x.split()[-1]) for x in report[:-1]],
                             list(range(1, 30000, 1000)))
            self.assertEqual(report[-1],
                             "30030 IDs, 0 bad lines, 30 duplicates")

    def test_a_fault_is_reported_before_more_input_is_awaited(self):
        with subprocess.Popen([UUID7, "verify", "--unordered"], text=True,
                              stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as verify:
            os.write(verify.stdin.fileno(), f"id\n{A}\n{A}\n\n{B}".encode())
            self.assertRegex(verify.stdout.readline(), "^line 1: .*--skip 1")
            self.assertRegex(verify.stdout.readline(), "^line 3: .*of line 2$")
            self.assertEqual(verify.communicate()[0],
                             "3 IDs, 1 bad line, 1 duplicate\n")

    def test_faults_before_a_line_past_the_limit_are_not_lost(self):
        path = self.file("ids", f"{A}\n{A}\n{'x' * 70000}\n")
        done = self.call("verify", path, status=2)
        self.assertIn(b"duplicate of line 1", done.stdout)
        self.assertIn(b"line 3 is longer", done.stderr)

    def test_long_lists_are_cut_but_counted(self):
        report = self.faults([V7] * 500)
        self.assertEqual(len(report), 102)
        self.assertIn("499 duplicates", report[-1])
        self.assertEqual(len(self.faults([V7] * 500, "--all")), 500)

    def test_messages_carry_no_control_characters(self):
        self.assertIn("'\\x1b[2J'", self.faults(["\033[2J"])[0])


class Odds(Case):
    def odds(self, *args):
        return self.objects("odds", *args)[0]

    def test_v4(self):
        self.assertIn("50% at 2.7e18 IDs", self.out("odds", "-t", "v4"))
        count = float(self.odds("-t", "v4")["count_at_50_percent"])
        self.assertAlmostEqual(count / math.sqrt(2**123 * math.log(2)), 1)

    def test_chances_from_tiny_to_large(self):
        for count, args, size in (
                (2, ("-t", "v4"), 2**122), (10**19, ("-t", "v4"), 2**122),
                (10**9, ("-t", "nanoid", "--length", "12"), 64**12),
                (10**30, ("-t", "nanoid", "--length", "40"), 64**40),
                (10**9, ("-t", "v7"), 2**72),
                (10**9, ("-t", "v7", "--over", "1h"), 2**72 * 3600000)):
            wanted = -math.expm1(-count * (count - 1) / 2 / size)
            found = self.odds(*args, "--count", str(count))["chance"]
            self.assertAlmostEqual(found / wanted, 1, msg=args)

    def test_small_spaces_are_exact(self):
        args = "-t", "nanoid", "--alphabet", "0123456789", "--length", "1"
        for count, chance in (0, 0), (1, 0), (3, 0.28), (11, 1):
            self.assertHas(self.odds(*args, "-n", str(count)), chance=chance,
                           count_at_50_percent="5")

    def test_types_without_chance(self):
        for kind in "snowflake", "sqids", "nil":
            self.refused("no part", "odds", "-t", kind)


tap.main()
