#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""--field and --first, in JSON, logfmt and tables."""

import csv
import io
import itertools
import json
import uuid

import tap
from logs import SECOND, V4, Case, as_ulid, at, text_of

IN, OUT = at(0), at(5000)
CLEAN = "3 IDs, 0 bad lines, 0 duplicates, 0 out of order"


class Keys(Case):
    def selects(self, field, *lines):
        """ID marks the field's value in each line, and XX some other ID."""
        wanted = [line.replace("ID", IN).replace("XX", OUT) for line in lines]
        others = [line.replace("ID", OUT).replace("XX", IN) for line in lines]
        self.assertEqual(self.quiet("grep", *SECOND, "--field", field,
                                    stdin=text_of(others + wanted)), wanted)

    def test_json(self):
        self.selects("id", '{"user":"XX","id":"ID"}', ' { "id" : "ID" , "user":"XX"} ',
                     '{"a":{"id":"XX"},"b":[{"id":"XX"},"id","XX"],"id":"ID"}',
                     '{"msg":"\\"id\\":\\"XX\\" id=XX","ids":"XX","i":"XX","\\u0069d":"ID"}',
                     '{"id":"ID","id":"XX"}', '{"id":"req-ID","msg":"cut sho', '{"n":NaN,"id":"ID"}',
                     '{"a":{"id":"XX"},"id":"ID","req_id":"XX","id":"XX"}', '{"user":"XX"} id=ID',
                     '{"id":"ID"} user=XX', '{"user":"XX"}{"id":"ID"}', '{"id":"ID"} /path',
                     '2026-01-31T12:00:00Z stdout F {"msg":"a id=XX","id":"ID"}')

    def test_dots_nest_or_belong_to_a_key(self):
        self.selects("a.b.c", '{"c":"XX","b":{"c":"XX"},"a":{"c":"XX","b":{"c":"ID"}}}',
                     '{"a.b.c":"ID"}', '{"a":{"b":"XX"},"a.b":{"x":{"c":"XX"},"c":"ID"}}',
                     '{"a":[{"b":{"c":"XX"}}],"x":{"a.b.c":"XX"},"a":{"b.c":"ID"}}', "a.b.c=ID")

    def test_logfmt(self):
        self.selects("id", "user_id=XX trace.id=XX id=ID", 'msg="a \\" id=XX b" id="ID"',
                     "url=/x?id=XX id=ID", 'Jan 31 app[1]: 5" disk [id=ID] for XX',
                     "\033[36mid\033[0m=ID x=XX", "\033[36mid=\033[0mID x=XX",
                     "x=XX \033[3mid\033[0m\033[2m=\033[0mID", 'id\033[2m=\033[0m\033[1m"ID"\033[0m x=XX')
        self.call("grep", "--field", "id", "--as", "discord", "--since", "2016-01-01",
                  stdin="\033[3mid\033[0m\033[2m=\033[0m175928847299117063\033[0m\r\n")

    def test_prose_that_holds_the_name_makes_no_table(self):
        for line in f'msg="x" user={OUT} id={IN}', f'{{"user":"{OUT}","id":"{IN}"}}':
            self.assertEqual(self.quiet("grep", *SECOND, "--field", "id",
                                        stdin=f"SELECT a, id, b FROM t\n{line}"), [line])

    def test_no_value_is_no_id_and_a_wrong_one_is_named(self):
        lines = [f'{{"id":"{IN}"}}', '{"id":null}', '{"id":{"x":1}}', 'id="" x', "id=-", "text"]
        self.assertEqual(self.quiet("grep", *SECOND, "--field", "id", stdin=text_of(lines)), lines[:1])
        for line, cause in ((f"id={V4}", "holds no time"), ('{"id":17}', "layout"),
                            ('{"n":oops,"id":1}', "not a JSON object")):
            found, message = self.run_lines("grep", *SECOND, "--field", "id",
                                            stdin=text_of([line, line, lines[0]]))
            self.assertEqual(found, lines[:1])
            self.assertRegex(message, f"^uuid7: standard input: line 1: .*{cause}.*\n$")

    def test_a_field_that_no_line_has_is_an_error(self):
        self.refused("'di'", "grep", *SECOND, "--field", "di", stdin=f'{{"id":"{IN}"}}')
        self.refused("column '3'", "grep", *SECOND, "--field", "3", stdin=f"a,{IN}")
        self.refused("from 1", "merge", "--field", "0")
        self.assertEqual(self.quiet("grep", *SECOND, "--field", "id", stdin="id,x\n", status=1), [])

    def test_an_id_that_the_field_did_not_give_is_counted(self):
        lines = [f"id={IN}", "text", f"Id={IN}", f'{{"id":null,"user":"{IN}"}}', f"{{'id': '{IN}'}}"]
        for args in ("grep", *SECOND), ("merge",), ("verify",):
            self.assertRegex(self.run_lines(*args, "--field", "id", stdin=text_of(lines))[1],
                             r"line 3: holds an ID that --field did not give.*--format \(3 such lines\)")

    def test_one_json_document_is_refused_with_advice(self):
        objects = [{"id": at(n), "n": n} for n in (1, 0)]
        for text in (json.dumps(objects), json.dumps(objects, indent=2), json.dumps([IN, OUT]),
                     "\ufeff" + json.dumps(objects[0], indent=1).replace("\n", "\r\n"),
                     f'{{"id":"{IN}",\n "n":1}}', f'[{{"id":"{IN}"}},\n{{"id":"{OUT}"}}]'):
            for args in ("merge",), ("verify", "--first"), ("grep", *SECOND, "--field", "id"):
                self.refused("jq -c", *args, stdin=text)
        self.assertIn("jq -c", self.run_lines(
            "merge", stdin="Result:\n" + json.dumps(objects, indent=2), status=1)[1])
        for lines, *args in ((["{", '  "port": 80', "}", IN], "--format", "text"),
                             ([f"[{IN}] config: {{", "}"],), ([f'["{IN}","text"]'],)):
            self.assertEqual(self.quiet("merge", *args, stdin=text_of(lines)), lines)

    def test_two_objects_on_a_line_are_reported(self):
        for between in "", " ", "\r":
            text = f'{{"id":"{at(-1)}"}}\n{{"id":"{IN}"}}{between}{{"id":"{OUT}"}}\n'
            for args in ("merge",), ("verify", "--first"), ("verify", "--field", "id"):
                self.assertIn("line 2: a second record follows",
                              self.run_lines(*args, stdin=text, status=1)[1])
        self.quiet("merge", stdin=f'{{"id":"{IN}","msg":"}}{{","a":[{{"b":1}},{{"b":2}}]}}')

    def test_format_settles_a_line_with_both_kinds_of_key(self):
        line = f'id={OUT} {{"id":"{IN}"}}'
        for name, wanted in ("auto", OUT), ("logfmt", OUT), ("JSON", IN):
            self.assertEqual(self.out("grep", "--since", "2020-01-01", "-o", "--field", "id",
                                      "--format", name, stdin=line), wanted)
        self.refused("not one of", "merge", "--format", "yaml")

    def test_an_integer_past_64_bits_stays_exact(self):
        self.call("grep", *SECOND, "--field", "id", "--as", "int",
                  stdin=json.dumps({"id": uuid.UUID(IN).int, "n": 1}))

    def test_snowflakes_stay_exact_and_other_forms_are_read(self):
        lines = [f'{{"id":17592884729911706{n}}}' for n in (3, 4, 5)]
        self.assertEqual(self.quiet("verify", "--field", "id", stdin=text_of(lines)), [CLEAN])
        self.assertEqual(self.quiet("merge", "--field", "id", "--as", "discord",
                                    stdin=text_of(lines[::-1])), lines)
        self.call("grep", *SECOND, "--field", "_id.$binary.base64", "--as", "base64",
                  stdin='{"_id":{"$binary":{"base64":"AX8i4nmwfMOYxNwMDAc5\\/w=="}}}')


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


class Tables(Case):
    HEADER = ["user", "note,\nif any", "Id", "total"]
    ROWS = [[at(7), f'a,b;c\td|"e"\n{at(8)},x', at(-1), "1,5"],
            [at(-9), f"id={at(-9)}", at(0), ""], [at(9), "", as_ulid(at(1000)), "3"]]

    def test_every_dialect_gives_the_same(self):
        for delimiter, quoting, ending, top, field in itertools.product(
                ",;\t|", (csv.QUOTE_MINIMAL, csv.QUOTE_ALL), ("\n", "\r\n"),
                ("", "\ufeff", "\ufeffsep=;\nOrders, by id, 2022\nid\n,,,\n\n"), ("id", "3")):
            dialect = dict(delimiter=delimiter, quoting=quoting, lineterminator=ending)
            text = top + table([self.HEADER, *self.ROWS], **dialect) + ending
            done = self.call("grep", *SECOND, "--field", field, stdin=text)
            self.assertEqual((done.stdout.decode(), done.stderr),
                             (table(self.ROWS[1:2], **dialect), b""), text)
            self.assertEqual(self.out("verify", "--field", field, stdin=text), CLEAN, text)

    def test_merged_tables_are_one_table(self):
        a = self.file("a", "\ufeff" + table([self.HEADER, self.ROWS[1]]))
        b = self.file("b", table([self.HEADER, self.ROWS[0], self.ROWS[2]]))
        for field in "id", "3":
            self.assertEqual(self.call("merge", "--field", field, a, b).stdout.decode(),
                             table([self.HEADER, *self.ROWS]))
        found, message = self.run_lines("merge", "--field", "id", self.log("a", "id,x", f"{OUT},1"),
                                        self.log("b", "Title", "x;id", f"2;{IN}"))
        self.assertEqual(found, ["Title", "id,x", "x;id", f"2;{IN}", f"{OUT},1"])
        self.assertIn("header differs", message)

    def test_rows_without_an_id_stay_below_the_header(self):
        for count in 1, 300_000:
            rows = [",none"] * count
            found = self.quiet("merge", "--field", "id", self.log("a", "id,x", *rows, f"{OUT},1"),
                               self.log("b", "id,x", ",other", f"{IN},2"))
            self.assertTrue(found == ["id,x", *rows, ",other", f"{IN},2", f"{OUT},1"], found[:3])
        psql = [" id | x", "----+---", f" {IN} | 1", "(1 row)"]
        self.assertEqual(self.quiet("merge", "--field", "id", stdin=text_of(psql)), psql)
        titled = ["Orders, id", "", "id,x", f"{IN},1"]
        self.assertEqual(self.quiet("merge", "--field", "id", stdin=text_of(titled)), titled)

    def test_loose_quotes_one_column_and_joined_files(self):
        for field, *lines in (
                ("id", "a,id", f'5" disk,{IN}'), ("id", "a\tid\tb", f'"GET /" failed\t{IN}\t"x"'),
                ("id", "ID,id", f"{OUT},{IN}"), ("id", "id", IN), ("1", "id", IN), ("1", f"{IN};a,b"),
                ("id", "id,a", f"{OUT},1", "a,id", f"{OUT},{IN}"),
                ("id", " id | a", "----+---", f" {IN} | 1")):
            self.assertEqual(self.quiet("grep", *SECOND, "--field", field, stdin=text_of(lines)),
                             lines[-1:])

    def test_what_is_ambiguous_is_named(self):
        self.refused("two columns", "grep", *SECOND, "--field", "id", stdin=f"id,id\n{IN},{IN}\n")
        lines = ["a,id", f"x,{at(0)}", f'"open,{at(1)}', f"y,{at(2)}"]
        found, message = self.run_lines("merge", "--field", "id", stdin=text_of(lines), status=1)
        self.assertEqual(found, lines)
        self.assertRegex(message, "line 3: .*quotes do not pair up")

    def report(self, *lines, status=0, field="id", args=()):
        found, message = self.run_lines("verify", "--unordered", "--field", field, *args,
                                        stdin=text_of(lines), status=status)
        return found[-1], message

    def test_quotes_in_tsv_swallow_no_rows(self):
        for delimiter, last in itertools.product("\t|", (1, 3)):
            rows = [[at(n % 4), '"open' if n == 0 else 'shut"' if n == last else "x"] for n in range(5)]
            for order in 1, -1:
                self.assertEqual(
                    self.report(*(delimiter.join(row[::order]) for row in [["id", "note"], *rows]), status=1),
                    ("5 IDs, 0 bad lines, 1 duplicate", ""))
        self.assertEqual(self.report("id\ta", f'{IN}\t"x', f"{OUT}\ty\tz\"", args=("--format", "tsv"),
                                     status=1)[0], "2 IDs, 0 bad lines, 0 duplicates")

    def test_a_quoted_cell_that_holds_rows_is_reported(self):
        lines = "id,note", f'{at(0)},"open', f"{at(1)},x", f'{at(2)},shut"'
        self.assertRegex(self.report(*lines, status=1)[1], "line 2: .*look like rows.*--format csv")
        self.assertEqual(self.report(*lines, args=("--format", "csv")), ("1 ID, 0 bad lines, 0 duplicates", ""))

    def test_a_bare_cr_and_backslashes_move_no_column(self):
        cells = "a\rb", r'"say \"hi\", twice"', r'"5\""', r"a\,b", "C:\\", '"C:\\"'
        self.assertEqual(
            self.report("note,user,id", *(f"{cell},{OUT},{at(n)}" for n, cell in enumerate(cells))),
            ("6 IDs, 0 bad lines, 0 duplicates", ""))

    def test_a_row_of_another_width_is_reported(self):
        for field in "id", "3":
            top = "note,user,id,total", f"a,{OUT},{at(0)},1"
            self.assertEqual(self.report(*top, f"a,{OUT},{at(1)},1,,", field=field)[1], "")
            self.assertRegex(self.report(*top, f"a,b,{OUT},{at(1)},1", field=field, status=1)[1],
                             "line 3: has more cells.*--format")
            self.assertRegex(self.report(*top, f"a,{OUT},{at(1)}", field=field)[1],
                             "line 3: has fewer cells.*--format")

    def test_psql_w3c_and_zeek(self):
        for lines in ((" n | id ", "---+----", f" 1 | {IN}", f" 2 | {OUT}", "(2 rows)", ""),
                      ("#Version: 1.0", "#Fields: date id", f"2022-02-22 {IN}", "#Date: 2022-02-23",
                       "#Fields: date id agent ", f'2022-02-23 {OUT} "a b"'),
                      ("#Fields: date,id", f"2022-02-22,{IN}", f"2022-02-22,{OUT}"),
                      ("# date,id", f"2022-02-22,{IN}", f"2022-02-22,{OUT}"),
                      ("#separator \\x09", "#set_separator\t,", "#fields\tts\tid\tparent", "#types\ttime\tstring\tstring",
                       f"1.5\t{IN}\t{at(-9)}", f"2.5\t{OUT}\t{at(-9)}", "#close\t2022-02-22"),
                      ("#Fields: date id", f"2022-02-22\t{IN}", f"2022-02-22\t{OUT}")):
            for field in "id", "2":
                self.assertEqual(self.report(*lines, field=field), ("2 IDs, 0 bad lines, 0 duplicates", ""))

    def test_a_header_alone_is_a_table_without_rows(self):
        for text, args in itertools.product(("id,x\n", "\ufeffid;x\r\n\r\n", "id,x", "#id,x\n"), (
                ("--field", "id"), ("--field", "2"), ("--format", "csv"))):
            self.assertEqual(self.quiet("grep", *SECOND, *args, stdin=text, status=1), [])
            self.assertIn("id", self.quiet("merge", *args, stdin=text)[0])
            self.assertIn("has no rows", self.run_lines("verify", *args, stdin=text, status=1)[1])

    def test_format_keeps_rows_whole_without_a_field(self):
        rows = ["note,id", f'"see\n{at(-9)}",{at(1)}', f"x,{at(0)}"]
        self.assertEqual(self.out("merge", "--format", "csv", stdin=text_of(rows)),
                         "\n".join([rows[0], rows[2], rows[1]]))


class Verify(Case):
    def test_faults_have_their_line_in_their_file(self):
        a = self.log("a", "x,id", f'"1\n2",{at(1)}', f"3,{at(3)}", "4,1.29403E+18", "5,")
        b = self.log("b", f'{{"id":"{at(3)}"}}', f"id={at(2)}")
        report, message = self.run_lines("verify", "--field", "id", a, b, status=1)
        self.assertRegex(report[0], "/a: line 5: .*spreadsheet")
        self.assertRegex(report[1], "/b: line 1: .*duplicate of .*/a: line 4$")
        self.assertRegex(report[2], "/b: line 2: .*out of order")
        self.assertEqual(report[3:], ["4 IDs, 1 bad line, 1 duplicate, 1 out of order"])
        self.assertRegex(message, "passed over.*: 1\n")

    def test_a_check_that_read_no_id_does_not_pass(self):
        good = self.log("good", IN)
        for text, *args in (("id,x\n", "--field", "id"), ("id,x\nnull,1\n,2\n", "--field", "id"),
                            ("text\n", "--records"), ('""\n', good, "-"), (f"{IN}\n", "--skip", "1")):
            self.assertIn(b"standard input: ", self.call("verify", *args, stdin=text, status=1).stderr)
        self.quiet("verify", stdin="\ufeff\r\n")
        self.quiet("merge", "--field", "id", stdin="id,x\n")

    def test_quiet_gives_only_the_status(self):
        for text, status in (f"{IN}\n{OUT}", 0), (f"{OUT}\n{IN}", 1), ("x", 1):
            for args in ("--quiet",), ("-q", "--unordered" if text == "x" else "--as=v7"):
                self.assertEqual(self.quiet("verify", *args, stdin=text, status=status), [])
        self.refused("No such file", "verify", "--quiet", self.folder / "absent")

    def test_an_id_in_place_of_a_file_is_answered_with_the_way_to_check_it(self):
        for text in IN, as_ulid(IN), "175928847299117063":
            self.refused('echo "$id" | uuid7 verify', "verify", text)
        self.refused("No such file", "verify", "1")
        self.log(IN, IN)
        self.quiet("verify", IN, cwd=self.folder)

    def test_a_damaged_first_row_is_no_header(self):
        self.assertRegex(self.out("verify", "--field", "2", stdin=f"a,{IN[:-1]}\nb,{OUT}", status=1),
                         "^line 1: ")

    def test_first(self):
        text = text_of([at(9), *(f"{V4} {at(ms)} {at(-ms)}\n  trace" for ms in (1, 2, 3))])
        self.assertEqual(self.quiet("verify", "--first", "--skip", "1", stdin=text), [CLEAN])
        self.assertIn("2 duplicates", self.out("verify", "--first", "--unordered", stdin=text, status=1))
        self.assertIn(b"no line has an ID", self.call("verify", "--first", stdin=V4, status=1).stderr)
        self.call("verify", "--first", "--as", "snowflake", stdin="9 175928847299117063\n8 175928847299117064")


tap.main()
