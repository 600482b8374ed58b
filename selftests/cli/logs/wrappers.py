#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Docker's json-file, CRI and journalctl -o json."""

import json

import tap
from logs import SECOND, Case, at, text_of

TIME = "2022-02-22T19:22:22.123456789Z"
IN, OUT = at(0), at(5000)


def compact(**fields):
    return json.dumps(fields, separators=(",", ":"))


def docker(text, end="\n"):
    return compact(log=text + end, stream="stdout", time=TIME)


def cri(text, tag="F", stream="stdout"):
    return f"{TIME} {stream} {tag} {text}"


def journal(text, **fields):
    return compact(__CURSOR="s=739ad463348b4ceca5a9e69c95a3c93f;i=4ece7", MESSAGE=text, _PID="7", **fields)


def journal_bytes(text):
    return journal(list(f"{text}\033[0m".encode()))


WRAPPERS = docker, cri, journal, journal_bytes


class Wrappers(Case):
    def test_the_field_is_read_through_each(self):
        for wrap in WRAPPERS:
            lines = [wrap(compact(req=OUT, id=at(1))), wrap(f"req={OUT} id={at(2)}"), wrap(f"id={OUT} req={IN}")]
            self.assertEqual(self.quiet("grep", *SECOND, "--field", "id", stdin=text_of(lines)), lines[:2])
            self.assertEqual(self.quiet("merge", "--field", "id", stdin=text_of(lines[::-1])), lines)

    def test_ids_are_found_with_no_option(self):
        for wrap in WRAPPERS:
            lines = [wrap(f"x {OUT}"), wrap(f"x {IN}")]
            self.assertEqual(self.quiet("grep", *SECOND, stdin=text_of(lines)), lines[1:])
            self.assertEqual(self.quiet("grep", *SECOND, "-o", stdin=text_of(lines)), [IN])
            self.assertEqual(self.quiet("grep", "--id", IN, stdin=text_of(lines)), lines[1:])

    def test_traces_stay_with_their_records(self):
        records = [[wrap(f"{at(n)} failed"), wrap(f"\tat pay({at(-150)})"), wrap(""),
                    wrap(f"KeyError: '{at(-150)}'")] for n, wrap in enumerate(WRAPPERS)]
        paths = [self.log(str(n), *record) for n, record in enumerate(records)]
        self.assertEqual(self.quiet("merge", *paths[::-1]), sum(records, []))

    def test_pieces_make_one_line(self):
        text = compact(msg="x" * 16350, id=at(2))
        for pieces in ([cri(text[:9], "P"), cri(text[9:16384], "P"), cri(text[16384:])],
                       [docker(text[:16384], ""), docker(text[16384:])]):
            path = self.log("a", cri(f"id={at(0)}"), *pieces)
            for args in (), ("--field", "id"):
                self.assertEqual(self.quiet("merge", *args, path, self.log("b", f"id={at(1)}", f"id={at(3)}")),
                                 [cri(f"id={at(0)}"), f"id={at(1)}", *pieces, f"id={at(3)}"])
            self.assertEqual(self.quiet("grep", "--since", at(2), path), pieces)

    def test_pieces_of_two_streams_and_one_that_never_ends(self):
        halves = [cri(f"id={at(2)[:9]}", "P"), cri(at(2)[9:])]
        other, last = cri(f"id={at(1)}", stream="stderr"), cri(f"id={at(3)}", "P")
        self.assertEqual(self.quiet("merge", stdin=text_of([halves[0], other, halves[1], last])),
                         [other, *halves, last])

    def test_the_journals_own_fields(self):
        lines = [journal(f"paid {at(-9)}", ID=at(1)), journal("KeyError: sent", ID=at(2)),
                 journal(f"{at(3)} failed\nKeyError: {at(-9)}")]
        self.assertEqual(self.quiet("merge", self.log("a", *lines[::-1]), self.log("b", IN)), [IN, *lines])
        self.assertEqual(self.quiet("grep", *SECOND, "--field", "ID", stdin=text_of(lines[:2])), lines[:2])

    def test_a_process_with_its_id_in_a_field_and_one_with_it_in_the_message(self):
        for transport in "journal", "stdout", "syslog":
            lines = [compact(MESSAGE="placed", UUID7=at(1), _PID="1", _TRANSPORT="journal"),
                     compact(MESSAGE=f"paid for it {at(2)}", _PID="2", _TRANSPORT=transport),
                     compact(MESSAGE="sent", UUID7=at(3), _PID="1", _TRANSPORT="journal")]
            self.assertEqual(self.quiet("merge", stdin=text_of([lines[0], lines[2], lines[1]])), lines)

    def test_a_search_for_an_id_passes_over_only_whole_records(self):
        # The search looks for an ID's last digits, so no other ID here ends as this one does.
        wanted = at(0, 0x9f3a6c1e57bd)
        whole = [compact(MESSAGE=f"placed {n}", UUID7=at(n), _TRANSPORT="journal") for n in range(2, 9)]
        coloured = compact(MESSAGE=list(f"\033[1m{wanted}".encode()), _TRANSPORT="journal")
        for source in dict(_TRANSPORT="stdout"), dict(_TRANSPORT="journal", CONTAINER_ID="c0ffee"):
            record = [compact(MESSAGE=text, **source) for text in (f"{at(9)} failed", f"    at pay({wanted})")]
            lines = [*whole, coloured, *whole, record[0], *whole, record[1], *whole]
            self.assertEqual(self.quiet("grep", "--id", wanted, self.log("a", *lines)), [coloured, *record])

    def test_a_plain_search_joins_the_journals_pieces(self):
        for mark in {"CONTAINER_PARTIAL_MESSAGE": "true"}, {"_LINE_BREAK": "line-max"}:
            pieces = [journal(f"x {IN[:20]}", **mark), journal(IN[20:])]
            other = compact(MESSAGE=f"x {OUT}", _PID="8")
            self.assertEqual(self.quiet("grep", *SECOND, stdin=text_of([pieces[0], other, pieces[1]])), pieces)

    def test_more_processes_than_are_remembered(self):
        records = [[compact(MESSAGE=text, _PID=str(n)) for text in (f"{at(n)} failed", f"  at {at(-n)}")]
                   for n in range(1, 2000)]
        lines = [line for first, second in zip(records[1:], records) for line in (first[0], second[1])]
        self.assertTrue(self.quiet("merge", "--window", "9ms", stdin=text_of([records[0][0], *lines, records[-1][1]]))
                        == sum(records, []))

    def test_a_line_continues_no_record_that_is_far_above(self):
        first, trace = cri(f"{IN} failed", stream="stderr"), cri("  at pay", stream="stderr")
        for count, wanted in (999, [first, trace]), (1000, [first]):
            lines = [first, *(cri(f"{at(n + 1)} up") for n in range(count)), trace]
            for command in "grep", "merge":
                self.assertEqual(self.quiet(command, "--id", IN, stdin=text_of(lines)), wanted)

    def test_what_cannot_be_read_is_named(self):
        self.assertIn("line 2: has no MESSAGE", self.run_lines(
            "grep", *SECOND, stdin=text_of([journal(IN), journal(None)]), status=2)[1])
        for name, wrap in ("docker", docker), ("cri", cri), ("journal", journal):
            self.assertIn("line 2: lacks the wrapper", self.run_lines(
                "merge", "--format", name, stdin=text_of([wrap(IN), OUT]))[1])

    def test_dockers_keys_in_another_order(self):
        line = json.dumps({"attrs": {"tag": "a"}} | json.loads(docker(compact(id=IN))))
        self.assertEqual(self.quiet("grep", *SECOND, "--field", "id", stdin=text_of([line] * 2)), [line] * 2)

    def test_format_turns_the_guess_off(self):
        self.refused("no line has an ID", "grep", *SECOND, "--field", "id", "--format", "json",
                     stdin=docker(compact(id=IN)))


tap.main()
