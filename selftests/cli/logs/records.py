#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Which ID is a record's own, where a record ends, and choosing records by ID."""

import base64
import gzip
import itertools
import json
import random
import uuid

import tap
from logs import SECOND, V4, Case, as_ulid, at, text_of

A, B, C, D = (at(ms) for ms in range(0, 4000, 1000))
YEAR_MS = 365 * 86_400_000


class OwnId(Case):
    def services(self):
        self.timeline = [f"id={B} req={A} charged", f'{{"req_id":"{A}","id":"{C}","msg":"done"}}',
                         f'{A} 500 "GET /" {D}']
        return [self.log(str(n), line) for n, line in enumerate(self.timeline[::-1])]

    def test_it_is_the_newest(self):
        paths = self.services()
        self.assertEqual(self.quiet("merge", *paths), self.timeline)
        self.assertEqual(self.quiet("merge", "--first", *paths)[-1], self.timeline[0])
        self.assertEqual(self.quiet("verify", "--records", stdin=text_of(self.timeline)),
                         ["3 IDs, 0 bad lines, 0 duplicates, 0 out of order"])
        self.assertEqual(self.quiet("grep", "--sorted", "--since", C, stdin=text_of(self.timeline)),
                         self.timeline[1:])

    def test_a_file_without_the_field_goes_by_it_too(self):
        found, message = self.run_lines("merge", "--field", "id", *self.services())
        self.assertEqual(found, self.timeline)
        self.assertRegex(message, r"^uuid7: \S*/0: line 1: lacks the field.*\n$")
        self.assertIn("no line has an ID in the field 'di'",
                      self.run_lines("merge", "--field", "di", *self.services(), status=2)[1])

    def test_tokens_that_read_as_later_ids_are_not_it(self):
        for token in ("0697deec-0123-7abc-8def-0123456789ab", "52ab34cd-1e2f-6a3b-9c4d-5e6f7a8b9c0d",
                      at(YEAR_MS).replace("-", ""), self.out("--at", "+52w")):
            for shape in "{0} {1}", "{1} {0}":
                lines = [shape.format(own, token) for own in (A, B, C)]
                self.assertEqual(self.quiet("merge", self.log("a", *lines[::2]), self.log("b", lines[1])), lines)
        lines = [A, f"{B} session={as_ulid(at(YEAR_MS))}", C]
        self.assertEqual(self.quiet("merge", stdin=text_of(lines)), lines)

    def test_after_a_quiet_week_it_is_still_the_newest(self):
        lines = [f"user={A} {B}", at(86_400_000), f"user={A} {at(7 * 86_400_000)}"]
        self.assertEqual(self.quiet("merge", self.log("a", *lines[::2]), self.log("b", lines[1])), lines)


HEADS = ("{} failed", "ERROR {} failed", "ERROR: {} failed", "2022-02-22 19:22:22,001 ERROR [{}] failed",
         'level=error msg="it failed" id={}', '{{"msg":"failed","id":"{}"}}', "10.0.0.1 - - GET / 500 {}")


class Traces(Case):
    def stays(self, trace, heads=HEADS, args=()):
        """Gives the messages. The trace mentions an ID where it has {}."""
        messages = set()
        for head, age_ms in itertools.product(heads, (YEAR_MS, 150)):
            record = [head.format(B), *(line.format(at(1000 - age_ms)) for line in trace)]
            before, between, after = head.format(A), at(900), head.format(C)
            path = self.log("a", before, *record, after)
            found, message = self.run_lines("merge", *args, path, self.log("b", between))
            self.assertEqual(found, [before, between, *record, after])
            self.assertEqual(self.lines("grep", "--records", *args, "--since", B, "--until", C, path), record)
            messages.add(message.replace(f"{self.folder}/", ""))
        return messages

    def test_a_mention_starts_no_record(self):
        for trace in (["Traceback (most recent call last):", '  File "x.py", line 1', "KeyError: 'order {}'"],
                      ["Traceback (most recent call last):", '  File "x.py", line 1', "shop.Declined: {} x"],
                      ["java.lang.IllegalStateException: id={}", "\tat A.b(A.java:1)", "Caused by: {}"],
                      ["Error: {} failed", "    at charge ({})", "  {}"]):
            self.assertEqual(self.stays(trace), {""}, trace)
        self.assertEqual(self.stays(["KeyError: 'order {}'"], args=("--first",)), {""})
        self.assertEqual(self.stays(["    at charge ({})"], ["it failed for {}"], ("--first",)), {""})

    def test_prose_with_an_id_stays_and_is_named(self):
        (message,) = self.stays(["while paying for {}, the bank hung up"])
        self.assertRegex(message, r"^uuid7: a: line 3: may only mention its ID.*--format \(1 such line\)\n$")

    def test_a_whole_json_object_starts_a_record(self):
        lines = [f"{A} req={V4}", '{"order":1}']
        self.assertEqual(self.quiet("grep", "--id", V4, stdin=text_of(lines)), lines[:1])

    def test_the_time_of_a_container_runtime_hides_no_trace(self):
        prefix = "2022-02-22T19:22:22.123456789Z "
        self.assertEqual(self.stays([prefix + "KeyError: 'order {}'", prefix + "    at {}"],
                                    [prefix + "{} failed", prefix + "it failed for {}"]), {""})

    def test_a_prefix_on_every_line_hides_no_trace(self):
        prefix = "Feb 22 19:22:22 host app[7]: "
        self.stays([prefix + "KeyError: 'order {}'"], [prefix + "{} failed", prefix + "failed id={}"])

    def test_told_where_the_id_is_prose_starts_a_record(self):
        lines = [f"paid for {A} twice", f"id={B}"]
        for args in ("--first",), ("--format", "logfmt"):
            self.assertEqual(self.quiet("merge", *args, stdin=text_of(lines[::-1])), lines)

    def test_writers_that_share_a_file_are_still_sorted(self):
        chance = random.Random(3)
        lines = [HEADS[n % len(HEADS)].format(at(n)) for n in range(700)]
        rest = lines[len(HEADS):]
        chance.shuffle(rest)
        self.assertEqual(self.quiet("merge", stdin=text_of(lines[:len(HEADS)] + rest)), lines)
        lines = [f"{n:3} {at(n)}" for n in (8, 99, 100)]
        self.assertEqual(self.quiet("merge", stdin=text_of(lines[::-1])), lines)


class Layouts(Case):
    def test_a_banner_from_the_future_hides_no_record(self):
        records = [f"2022-02-22 19:22:22 INFO {at(ms)} up" for ms in range(0, 100_000, 100)]
        for banner in "Licence {} is valid", "{} starting", "build={}":
            lines = [banner.format(self.out("--at", "+1h")), *records]
            self.assertEqual(self.quiet("merge", "--until", "now", stdin=text_of(lines)), records)
            self.assertEqual(self.quiet("merge", stdin=text_of(lines)), records + lines[:1])

    def test_a_banner_with_a_prefix_does_not_make_one_record_of_the_file(self):
        for line in "sent the order {} out", f"sent the order {V4} out":
            lines = [f"{A} starting", *(line.format(at(ms)) for ms in range(1, 300)), f"sent to {at(-5)} and {B}"]
            self.assertEqual(self.lines("grep", "--id", B, stdin=text_of(lines)), lines[-1:])

    def test_prose_with_the_records_own_key_starts_a_record(self):
        lines = [f"WARNING: skipped id={A}", f"copied a file id={B}", f"WARNING: skipped id={D}"]
        self.assertEqual(self.quiet("merge", self.log("a", lines[0], lines[2], lines[1])), lines)

    def test_request_ids_that_pass_for_uuids_by_chance(self):
        chance = random.Random(1)
        requests = [f"{chance.getrandbits(128):032x}" for _ in range(10_000)]
        for shape in '10.0.0.1 - - [22/Feb/2022:19:22:22 +0000] "GET /" 200 {}', "{} GET /", "GET / for {}":
            path = self.log("log", *map(shape.format, requests))
            for request in requests[::500]:
                self.assertEqual(self.quiet("grep", "--id", request, path), [shape.format(request)])

    def interleaved(self, first, second, *args):
        """Merges a log of two records with one whose record belongs between them."""
        wanted = [line.format(A) for line in first] + [f"id={B}", second.format(C)]
        path = self.log("a", *wanted[:-2], wanted[-1])
        self.assertEqual(self.quiet("merge", *args, path, self.log("b", f"id={B}")), wanted)

    def test_records_of_one_logger_that_begin_a_little_differently(self):
        access = '{} - - [22/Feb/2022:19:22:22 +0000] "GET /" {{}}'.format
        for first, second in (("[main] ERROR a.B - {} bad", "[HikariPool-1 housekeeper] WARN a.B - {} slow"),
                              ("[main] INFO a.B - {}", "[Test worker #2 of pool] INFO a.B - {}"),
                              (access("shop.example.com 10.0.0.1"),
                               access("shop.example.com 2001:db8:85a3:8d3:1319:8a2e:370:7334")),
                              ("info: {} up", "verbose: {} up"), ("INFO {} up", "SUCCESS {} up"),
                              ("[INF] {} up", "[FTL] {} down")):
            self.interleaved([first], second)

    def test_a_loggers_name_below_a_java_trace_starts_a_record(self):
        first = ["com.shop.Orders: id={} bad", "java.io.IOException: x", "\tat a.B.c(B.java:1)"]
        for args in (), ("--first",), ("--field", "id"):
            self.interleaved(first, "com.shop.Orders: id={} ok", *args)

    def test_a_line_of_an_exceptions_message_stays_and_is_named(self):
        for line in "order_id={} status=new", "ERROR: no order {}":
            record = [f"2022-02-22 19:22:22 ERROR {B} bad", "Traceback (most recent call last):",
                      '  File "x.py"', "ValueError: bad order", line.format(at(-YEAR_MS))]
            found, message = self.run_lines("merge", self.log("a", *record), self.log("b", A, C))
            self.assertEqual(found, [A, *record, C])
            self.assertIn("line 5: may only mention", message)

    def test_a_second_program_that_is_known_may_write_below_a_trace(self):
        lines = [*(f"INFO {at(-ms)} up" for ms in range(300, 100, -1)), f"id={A} up", f"ERROR {C} bad", "  at x"]
        self.assertEqual(self.quiet("merge", stdin=text_of([*lines, f"id={B} up"])),
                         [*lines[:-2], f"id={B} up", *lines[-2:]])

    def test_own_ids_in_bare_hex_below_lines_without_any(self):
        lines = [f"INFO {text.replace('-', '')}" for text in (A, B, at(YEAR_MS))]
        self.assertEqual(self.quiet("merge", self.log("a", *["INFO up"] * 50, lines[1]), self.log("b", *lines[::2])),
                         ["INFO up"] * 50 + lines)

    def test_indented_records_need_first(self):
        lines = [f"      placed {A}", f"      paid {B}"]
        self.assertIn("--first", self.run_lines("merge", stdin=text_of(lines), status=1)[1])
        self.assertEqual(self.quiet("merge", "--first", stdin=text_of(lines[::-1])), lines)


class Mentions(Case):
    def test_whole_records_that_mention_an_id_in_any_spelling(self):
        for wanted in A, V4:
            value = uuid.UUID(wanted)
            spellings = (wanted, wanted.upper(), value.hex, as_ulid(wanted), f"req_{as_ulid(wanted).lower()}",
                         value.urn, "%2F" + wanted.replace("-", "%2D"), value.int,
                         base64.b64encode(value.bytes).decode(), self.out("convert", "--to", "base58", wanted))
            records, lines = [], []
            for number, text in enumerate(spellings, 1):
                own, other = at(2 * number), at(2 * number + 1)
                records += [f"{own} req={text}", "  trace"] if number % 2 else [own, f"  for {text}"]
                lines += [*records[-2:], f"{other} req={wanted[:-1]}1", "  other trace"]
            for command, given in itertools.product(("merge", "grep"), (wanted, f'"{value.hex}"', as_ulid(wanted))):
                self.assertEqual(self.quiet(command, "--id", given, stdin=text_of(lines)), records)
            self.assertEqual(self.out("grep", "-c", "--id", wanted, stdin=text_of(lines)), str(len(spellings)))

    def test_the_search_finds_every_spelling_at_every_offset(self):
        value = uuid.UUID("017f22e2-79b0-7cc3-8100-2100420c0021")
        ulid = as_ulid(str(value))
        spellings = (value, value.hex.upper(), ulid, ulid[:-11] + ulid[-11:].replace("0", "O").replace("1", "l"),
                     value.int, value.bytes_le.hex(), base64.urlsafe_b64encode(value.bytes).decode())
        lines, wanted = [], []
        for number, (offset, text) in enumerate(itertools.product(range(40), spellings)):
            wanted += [f"{at(number)} failed", "  trace", f"  {'.' * offset}{text}", "  more"]
            lines += [f"{at(number)} other"] * (101 + offset) + wanted[-4:]
        for path in self.log("log", *lines), self.file("log.gz", gzip.compress(text_of(lines).encode(), 1)):
            self.assertTrue(self.quiet("grep", "--id", str(value), path) == wanted)

    def test_lines_keep_their_numbers_where_the_search_has_passed(self):
        lines = [f"{A} other"] * 9000 + [f"{B} failed", f"it was for {C} again"]
        self.assertIn("line 9002: may only", self.run_lines("grep", "--id", C, stdin=text_of(lines))[1])

    def test_a_field_may_hold_ids_without_a_time(self):
        for line in f"req={V4}", f'{{"req":"r-{V4}"}}', f"n,req\n1,{V4}":
            self.assertEqual(self.quiet("grep", "--field", "req", "--id", V4, stdin=line), line.split()[-1:])

    def test_ids_of_other_kinds(self):
        for text in "175928847299117063", "V1StGXR8_Z5jdHi6B-myT", self.out("-t", "ksuid", "--at", "2020-01-01"):
            self.assertEqual(self.quiet("merge", "--id", text, stdin=f"{A} {text[:-1]}\n{B} x={text}\n"),
                             [f"{B} x={text}"])
        self.assertEqual(self.quiet("grep", "--id", "42", stdin=f"{A} 142\n{B} 42\n"), [f"{B} 42"])

    def test_a_log_without_ids_of_its_own_is_searched_by_line(self):
        self.assertEqual(self.quiet("grep", "--id", V4, stdin=f"one\ntwo {V4}\nthree\n"), [f"two {V4}"])

    def test_a_range_goes_by_the_own_id(self):
        lines = ["banner", f"{A} start", "  trace", f"{B} req={A}", f"{C} req={A}", D]
        for args, wanted in ((SECOND, lines[1:3]), (("--since", B, "--for", "2s"), lines[3:5]),
                             (("--until", B), lines[1:3]), (("--id", A, "--since", C), lines[4:5])):
            self.assertEqual(self.quiet("merge", *args, stdin=text_of(lines)), wanted)
        self.assertEqual(self.quiet("grep", "--id", A, "--since", C, stdin=text_of(lines)), lines[4:5])

    def test_a_table_keeps_its_header(self):
        lines = ["Title", "id,req", f"{B},{A}", f"{C},"]
        self.assertEqual(self.quiet("merge", "--field", "id", "--id", A, stdin=text_of(lines)), lines[1:3])

    def test_no_match_and_bad_usage(self):
        self.refused("no record mentions", "merge", "--id", B, stdin=json.dumps({"id": A}), status=1)
        self.assertEqual(self.quiet("grep", "--id", B, stdin=A, status=1), [])
        self.refused("--id", "merge", "--id", A[:-1])
        self.refused("--id ID", "grep")
        self.refused("do not go together", "grep", "--id", A, "-o")


tap.main()
