#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""grep: which IDs it finds, what it prints, and seeking."""

import gzip
import random
import subprocess

import tap
from logs import SECOND, UUID7, V4, V7, V7_MS, Case, as_ulid, at, text_of, ulid_of


class Grep(Case):
    def selects(self, wanted, others, *args):
        text = "".join(f"{line}\n" for line in others + wanted + others)
        self.assertEqual(self.lines("grep", *args, stdin=text), wanted)

    def test_every_kind_anywhere_in_a_line(self):
        ksuid = self.out("-t", "ksuid", "--at", "@1645557742")
        self.selects([V7, f'{{"id":"{V7.upper()}"}}\r', f"req-{V7}-retry", f"x_{V7}_y",
                      f"{at(-9000)} then {V7}", "0x" + V7.replace("-", ""),
                      f"/u/{ulid_of(V7_MS << 80).lower()}.png", f"ksuid={ksuid};",
                      f"\033[1;32m{V7}\033[0m", f"\033[31m\033[K{ksuid}",
                      "C232AB00-9414-11EC-B3C8-9F6BDECED846 \udcff\0",
                      "1EC9414C-232A-6B00-B3C8-9F6BDECED846", at(999)],
                     ["", at(-1), at(1000), f"a{V7}", f"{V7}0",
                      V7.replace("-7cc3", "-4cc3"), V7[:-1]], *SECOND)

    def test_every_offset_in_the_line(self):
        self.selects([("a-b c" * 20)[:n] + ":" + V7 for n in range(100)], [],
                     *SECOND)

    def test_hashes_and_words_are_not_ids_from_centuries_away(self):
        session = "3k9d0s8f7g6h5j4k3l2m1n0p9q"
        wanted = [V7, V7.replace("-", ""), ulid_of(V7_MS << 80)]
        self.selects(wanted, ["d41d8cd98f007204a9800998ecf8427e", session,
                              "AbstractSingletonProxyBeans", "0697deec-0123-7abc-8def-0123456789ab",
                              "52ab34cd-1e2f-6a3b-9c4d-5e6f7a8b9c0d"],
                     "--since", "2020-01-01")
        self.selects(wanted, ["d41d8cd98f001004a9800998ecf8427e"],
                     "--until", "2023-01-01")
        self.selects([session], [V7], "--since", "2020-01-01", "--as", "ulid")

    def test_snowflakes_need_their_layout(self):
        self.selects(["msg=175928847299117063,"], ["200 1462015105796", V7],
                     "--as", "discord", "--until", "2017-01-01")
        self.refused("layout", "grep", *SECOND, "--as", "snowflake")

    def test_no_match(self):
        self.assertEqual(self.out("grep", *SECOND, stdin="x\n", status=1), "")

    def test_long_lines_and_several_files(self):
        line = "word " * 200000 + V7
        path = self.file("log", line)
        self.assertEqual(self.lines("grep", *SECOND, path, "-", path, stdin=V7),
                         [line, V7, line])
        self.refused("limit of 16777216", "grep", *SECOND, "/dev/zero")

    def test_escapes_hide_no_id(self):
        ksuid = self.out("-t", "ksuid", "--at", "@1645557742")
        digits = V7.replace("-", "")
        escapes = (r"\x22", "%2F", "%3d", "%252F", r"\t", r"\\n", r"\b", r"\u0022", r"\042",
                   r"\U0001f600", "#012", "^I", "=3D", r"\u001b[32m", r"\x1B[1;32m",
                   "#033[0m", r"\033[m", r"\e[38;5;208m", "^[[32m", "\033(B",
                   # These are no escapes, though an ID's first digits complete one.
                   "%", "#", "\\")
        self.selects([f"x {escape}{text}{escape}" for escape in escapes[:-3]
                      for text in (V7, digits, as_ulid(V7), ksuid)], [], *SECOND)
        self.selects([f"{escape}{text}" for escape in escapes[-3:]
                      for text in (V7, digits, as_ulid(V7))], [], *SECOND)
        self.selects([f"pod{V7}", f"{V7}x", rf"\x{digits}", rf"\\x{digits}", f"X'{digits}'",
                      f"kubepods-pod{V7.replace('-', '_')}.slice",
                      *(V7.replace("-", hyphen) for hyphen in (r"\x2d", "%2D", r"\u002d"))],
                     [f"pod{digits}", f"x{as_ulid(V7)}", f"%2F0{V7}", f"%2F{at(1000)}"], *SECOND)
        self.selects([r"\n175928847299117063", "%2F175928847299117063"], [],
                     "--as", "discord", "--since", "2016-04-30", "--for", "1d")


class Output(Case):
    LINES = ["leading", f"{at(-1)} before", "  not this", f"{at(0)} and {as_ulid(at(1))}",
             f"  trace of {V4}", "", f"{at(1000)} after, for {at(2)}", "  second trace"]

    def grep(self, *args, **options):
        return self.quiet("grep", *SECOND, *args, stdin=text_of(self.LINES), **options)

    def test_any_id_or_the_first(self):
        self.assertEqual(self.grep(), [self.LINES[3], self.LINES[6]])
        self.assertEqual(self.grep("--first"), [self.LINES[3]])

    def test_records(self):
        self.assertEqual(self.grep("--records"), self.LINES[3:])
        self.assertEqual(self.grep("--records", "--first", "-H"),
                         [f"standard input:{line}" for line in self.LINES[3:6]])

    def test_only_the_ids(self):
        self.assertEqual(self.grep("-o"), [at(0), as_ulid(at(1)), at(2)])
        self.assertEqual(self.grep("-o", "--first"), [at(0)])

    def test_counts(self):
        other = self.log("other", at(5000))
        self.assertEqual(self.grep("-c", "--records", "-", other), ["2"])
        self.assertEqual(self.grep("-cH", "-", other), ["standard input:2", f"{other}:0"])
        self.assertEqual(self.grep("-c", other, status=1), ["0"])

    def test_options_that_clash(self):
        for args in ("-o", "-c"), ("-o", "--records"), ("--first", "--field", "id"):
            self.refused("do not go together", "grep", *SECOND, *args)
        self.refused("only for --sorted", "grep", *SECOND, "--window", "1s")


class Sorted(Case):
    RANGES = (-50, 10), (-50, 51), (0, 1), (777, 300), (1999, 1), (2900, 500), (4000, 9)

    def times(self):
        """Fifty minutes, out of order by up to the whole of the window."""
        chance = random.Random(1)
        return [ms - chance.choice((0, 0, 5000, chance.randrange(5000)))
                for ms in range(0, 3_000_000, 200)]

    def agrees(self, path, *args):
        for start, length in self.RANGES:
            words = [UUID7, "grep", "--since", f"@{V7_MS // 1000 + start}",
                     "--for", f"{length}s", "--records", *args, path]
            whole = subprocess.run(words, capture_output=True)
            self.assertEqual(bool(whole.stdout), -10 < start + length and start < 3000)
            sought = self.call(*words[1:], "--sorted", status=whole.returncode)
            self.assertTrue(sought.stdout == whole.stdout, (start, length))
            self.assertEqual(sought.stderr, b"")

    def test_it_finds_what_a_whole_scan_does(self):
        text = text_of(f"{at(ms)} text" + "\n  trace" * (ms % 3) for ms in self.times())
        self.agrees(self.file("log", text), "--first")
        self.agrees(self.file("log.gz", gzip.compress(text.encode(), 1)), "--first")
        self.agrees(self.file("cr", text.replace("\n", "\r")), "--first")

    def test_a_long_wait_for_the_window(self):
        """The range's one line comes many reads after the time has passed it."""
        path = self.log("log", at(-9000), *[at(5999)] * 20000, at(999), *[at(7000)] * 20000)
        self.assertEqual(self.quiet("grep", *SECOND, "--sorted", path), [at(999)])
        path = self.log("log", at(-9000), at(0), *[at(-5000)] * 20000, *[at(1000)] * 20000)
        self.assertEqual(self.quiet("grep", *SECOND, "--sorted", path), [at(0)])

    def test_rows_that_span_lines(self):
        rows = [f'"a\nb, ""c""",{at(ms)},"d\ne"' if ms % 3 else f"x,{at(ms)},y"
                for ms in self.times()]
        self.agrees(self.log("csv", "note,id,more", *rows), "--field", "id")

    def test_it_reads_little_of_the_file(self):
        path = self.log("log", *(f"{at(ms)} {'x' * 1000}"
                                 for ms in range(-10**7, 10**7, 1000)))
        # The shell's count of bytes read takes in the children that it has waited for.
        lines = self.lines("grep", *SECOND, "--sorted", "-o", path, wrapper=(
            "sh", "-c", '"$@"; grep rchar /proc/$$/io', "sh"))
        self.assertEqual(lines[0], at(0))
        self.assertLess(int(lines[1].split()[1]), path.stat().st_size / 10)

    def test_disorder_is_not_passed_over_in_silence(self):
        rising = [at(ms) for ms in range(-10**6, 10**6, 100)]
        for lines in rising[::-1], rising[5000:] + rising[:5000]:
            found, message = self.run_lines("grep", *SECOND, "--sorted",
                                            self.log("log", *lines), status=2)
            self.assertEqual(len(found), 10)
            self.assertIn("not in ID order", message)


tap.main()
