#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""tag, in front of lines and inside JSON."""

import gzip
import json
import os
import subprocess
import time
import uuid

import tap
from logs import UUID7, Case, text_of


class Tag(Case):
    def test_any_bytes_pass_through(self):
        lines = [b"\xff\xfe\0\r", *[b""] * 70000, b"x" * 300000, b"no newline"]
        tagged = self.call("tag", stdin=b"\n".join(lines)).stdout.split(b"\n")
        self.assertEqual(tagged.pop(), b"")
        self.assertTrue([line[36:]
                         for line in tagged] == [b" " + x for x in lines])
        self.assertRising([line[:36] for line in tagged])
        self.assertEqual(self.out("tag"), "")

    def test_a_line_is_stamped_and_passed_on_as_it_arrives(self):
        with subprocess.Popen([UUID7, "tag"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as tag:
            for _ in range(3):
                time.sleep(0.05)
                before = time.time_ns() // 10**6
                os.write(tag.stdin.fileno(), b"line\n")
                ms = uuid.UUID(tag.stdout.readline()[:36]).int >> 80
                self.assertTrue(before <= ms <= time.time() * 1000)

    def test_each_write_is_whole_lines_and_fits_a_pipes_buffer_if_the_line_does(self):
        """In packet mode, a pipe gives its reader each write by itself."""
        text = text_of(json.dumps({"n": "x" * (n * 7919 % 900)}) if n % 9 else "no object" for n in range(2000))
        for args in (), ("--json", "id"):
            reader, writer = os.pipe2(os.O_DIRECT)
            with open(self.file("in", text)) as stdin, subprocess.Popen(
                    [UUID7, "tag", *args], stdin=stdin, stdout=writer, stderr=subprocess.DEVNULL):
                os.close(writer)
                writes = list(iter(lambda: os.read(reader, 65536), b""))
            os.close(reader)
            self.assertEqual({data[-1:] for data in writes}, {b"\n"})
            self.assertEqual(b"".join(writes).count(b"\n"), 2000)

    def test_several_append_to_one_file(self):
        """Each is fed half a line at a time, and the others write in between."""
        lines = [f"{n} {'x' * (n % 3 * 50_000)}" for n in range(40)]
        text = text_of(lines).encode()[:-1]
        with open(self.folder / "all", "ab") as log:
            tags = [subprocess.Popen([UUID7, "tag"], stdin=subprocess.PIPE, stdout=log, bufsize=0) for _ in range(4)]
        for start in range(0, len(text), 70_001):
            for tag in tags:
                tag.stdin.write(text[start:start + 70_001])
        for tag in tags:
            tag.communicate()
        found = (self.folder / "all").read_text().splitlines()
        self.assertTrue(sorted(line[37:] for line in found) == sorted(lines * 4))

    def test_type_and_separator(self):
        self.assertRegex(self.out("tag", "-t", "ulid", "--separator", "\t%s",
                                  stdin="x"), "^[0-9A-Z]{26}\t%sx$")
        for separator, wanted in (r"\t", "\t"), (r" \\t\n\\", " \\t\\n\\"), ("\\", "\\"), ("", ""):
            self.assertEqual(self.out("tag", "--separator", separator, stdin="x")[36:], wanted + "x")
        self.refused("tag takes", "tag", "-t", "v5")

    def test_require_device_follows_the_back_end(self):
        if os.access("/dev/uuid7", os.R_OK):
            self.call("tag", "--require-device", stdin="x")
        else:
            self.refused("module", "tag", "--require-device", stdin="x")


class Json(Case):
    def tag(self, text, *args, status=0):
        """The output, with each new ID of the key "id" written as an X."""
        done = self.call("tag", "--json", "id", *args, stdin=text, status=status)
        first, *rest = os.fsdecode(done.stdout).split('{"id":"01')
        return '{"id":X'.join([first, *(part[35:] for part in rest)]), done.stderr.decode()

    def test_other_bytes_stay_as_they_are(self):
        for text, wanted in (
                ('{"a":1.0E2, "b" : "\\u00e9\udce9"}\r\n', '{"id":X,"a":1.0E2, "b" : "\\u00e9\udce9"}\r\n'),
                ('{"n":123456789012345678901234567890}', '{"id":X,"n":123456789012345678901234567890}\n'),
                ('{"msg":"caf\u00e9\ta\x7f"}\n', '{"id":X,"msg":"caf\u00e9\ta\x7f"}\n'),
                ("{}\n \t{ } \n", '{"id":X}\n \t{"id":X } \n'),
                ('\ufeff{"n":1e999}\n\n\r\n{"n":2}', '\ufeff{"id":X,"n":1e999}\n\n\r\n{"id":X,"n":2}\n'),
                ('{"a":{"id":1},"b":[{"id":2},"id"]}', '{"id":X,"a":{"id":1},"b":[{"id":2},"id"]}\n')):
            self.assertEqual(self.tag(text), (wanted, ""))

    def test_what_cannot_take_the_key_passes_through(self):
        for line, cause in (
                ('{"a":1,"id":null}', "already"), ('{"\\u0069d":1}', "already"),
                ("panic: oops", "not a JSON object"), ("[{}]", "not a JSON object"),
                ("{'a': 1}", "not a JSON object"),
                ('{"a":', "not a JSON object"), ('{"a":1} x', "not a JSON object"),
                ("{}{}", "not a JSON object"), ("{}\r{}\r", "end in CR"),
                ('{"a":"' + "x" * 2**24 + '"}', "limit of 16 MiB")):
            found, message = self.tag(f"{{}}\n{line}\n{{}}\n", status=1)
            self.assertTrue(found == f'{{"id":X}}\n{line}\n{{"id":X}}\n', cause)
            self.assertRegex(message, f"^uuid7: line 2: .*{cause}.*\n$")

    def test_warnings_are_cut_but_counted(self):
        messages = self.tag("x\n" * 50, status=1)[1].splitlines()
        self.assertEqual((len(messages), messages[-1]), (11, "uuid7: 50 lines in all got no ID"))

    def test_lines_that_span_reads_get_rising_ids(self):
        objects = [{"n": "x" * (n * 7919 % 1000) * (300 if n == 77 else 1)} for n in range(2000)]
        text = text_of(map(json.dumps, objects)).encode()
        for stdin in text, gzip.compress(text):
            found = list(map(json.loads, self.lines("tag", "--json", "id", stdin=stdin)))
            self.assertRising([item.pop("id") for item in found])
            self.assertTrue(found == objects)

    def test_the_key_stays_text(self):
        key = 'a"b\\.\n\u00e9'
        found = json.loads(self.out("tag", "--json", key, "-t", "ulid", stdin='{"z":1}'))
        self.assertEqual(list(found), [key, "z"])
        self.refused("UTF-8", "tag", "--json", "\udcff")
        self.refused("name the key", "tag", "--json", "--upper")
        self.refused("do not go together", "tag", "--json", "id", "--separator", ",")


tap.main()
