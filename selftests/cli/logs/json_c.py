#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The log commands give the same results with every release of json-c."""

import json
import random
import re
import subprocess

import debian
import tap
from logs import SECOND, UUID7, V7, Case
from tree import cached

# The releases of Debian that have json-c 0.18, and 0.19 or later.
RELEASES = "trixie", "sid"

VALUES = ('"café"', '"a\tb"', '"\x01\x7f"', '"\udcff"', r'"\ud83d\ude00"', r'"\ud83d"', r'"\u0000"', r'"\q"', "'x'",
          "18446744073709551616", "-9223372036854775809", "1e999", "01", "-0", "1.", ".5", "1e", "-", "+1", "0x1f",
          "NaN", "Infinity", "-Infinity", "True", "nul", "[1,]", "[,]", '{"a":1,}', "{'a':1}", "/* a */ 1", "1 // a",
          "[" * 500 + "]" * 500, "[" * 600 + "]" * 600, '{"\\u0000id":1}')


def sample():
    """Each odd value before and behind the ID, and then lines with random damage."""
    chance = random.Random(1)
    lines = [line for value in VALUES for line in (f'{{"a":{value},"at":"{V7}"}}', f'{{"at":"{V7}","a":{value}}}')]
    for line in chance.choices(lines[:-6], k=5000):
        place = chance.randrange(len(line) + 1)
        lines.append(line[:place] + chance.choice(("", *'{}[]",:\\/* \t\r-.e0é')) + line[place + chance.randrange(2):])
    return lines


def loader_for(release):
    """A command that runs a program with that release's json-c, which needs its libc."""
    root = cached(f"json-c-{release}", lambda folder: debian.Archive(release).unpack(["libjson-c5", "libc6"], folder))
    folder = root / "usr/lib/x86_64-linux-gnu"
    return folder / "ld-linux-x86-64.so.2", "--library-path", f"{folder}:/usr/lib/x86_64-linux-gnu"


class Releases(Case):
    def results(self, loader, path):
        program = UUID7.replace("bin/uuid7", "libexec/uuid7/uuid7-full")
        for args in (("tag", "--json", "id"), ("tag", "--json", "a"), ("merge",), ("grep", *SECOND),
                     ("grep", *SECOND, "--field", "at"), ("verify", "--all", "--field", "at")):
            with open(path) as stdin:
                done = subprocess.run([*loader, program, *args], stdin=stdin, capture_output=True)
            yield args, [done.returncode, *re.sub(rb'(?<=\{)"(id|a)":"[-0-9a-f]{36}"', b"NEW",
                                                  done.stdout + done.stderr).split(b"\n")]

    def test_odd_and_damaged_lines(self):
        lines = sample()
        lines += [json.dumps({"log": f"{line}\n", "stream": "stdout"}, ensure_ascii=False) for line in lines[:60]]
        path = self.log("log", *lines)
        wanted = dict(self.results((), path))
        self.assertEqual(wanted["tag", "--json", "id"][1], f'{{NEW,"a":"café","at":"{V7}"}}'.encode())
        for release in RELEASES:
            loader = loader_for(release)
            for args, found in self.results(loader, path):
                with self.subTest(release=release, args=args):
                    self.assertEqual([pair for pair in zip(found, wanted[args]) if pair[0] != pair[1]][:5], [])
                    self.assertEqual(len(found), len(wanted[args]))


tap.main()
