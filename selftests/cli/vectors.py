#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tables of outside test vectors, if UUID7_VECTORS names a folder of them."""

import codecs
import os
from pathlib import Path

import tap
from command import Case

VECTORS = Path(os.environ.get("UUID7_VECTORS", "/nonexistent"))

# Hints that name an option to give the input to, rather than a type.
OPTIONS = {
    b"sqids-alphabet": ("-t", "sqids", "1", "--alphabet"),
    b"sqids-min-length": ("-t", "sqids", "1", "--min-length"),
    b"sqids-number": ("-t", "sqids", "--"),
    b"nanoid-alphabet": ("-t", "nanoid", "--alphabet"),
}


class Vectors(Case):
    def rows(self, name):
        if not (VECTORS / name).exists():
            self.skipTest("no vectors")
        rows = [[codecs.escape_decode(cell)[0] for cell in line.split(b"\t")]
                for line in (VECTORS / name).read_bytes().split(b"\n")
                if line and not line.startswith(b"#")]
        self.assertTrue(rows)
        return rows

    def test_inspect(self):
        found = {}
        for text, hint, key, wanted in self.rows("inspect.tsv"):
            if (text, hint) not in found:
                found[text, hint] = self.inspect(text, "--as", hint)
            self.assertEqual(str(found[text, hint].get(key.decode(), "-")),
                             wanted.decode(), (text, key))

    def test_spellings(self):
        for text, hint, wanted, *_ in self.rows("spellings.tsv"):
            self.assertHas(self.inspect(text, "--as", hint),
                           canonical=wanted.decode())
            self.assertHas(self.objects("inspect", "--as", hint, stdin=text)[0],
                           canonical=wanted.decode())

    def test_invalid(self):
        for text, hint, *_ in self.rows("invalid.tsv"):
            if hint in OPTIONS:
                self.refused("uuid7: ", *OPTIONS[hint], text)
            else:
                self.refused("uuid7: ", "inspect", "--as", hint, "--", text,
                             status=1)
                self.refused("uuid7: ", "inspect", "--as", hint, stdin=text,
                             status=1)

    def test_names(self):
        for version, space, name, wanted in self.rows("names.tsv"):
            given = ("--name-file", "-") if b"\0" in name else ("--name", name)
            self.assertEqual(
                self.out("-t", b"v" + version, "--namespace", space, *given,
                         stdin=name), wanted.decode())

    def test_sqids(self):
        for alphabet, length, listed, wanted in self.rows("sqids.tsv"):
            numbers = listed.decode().split(",")
            args = ["--min-length", length]
            if alphabet != b"default":
                args += "--alphabet", alphabet
            self.assertEqual(self.out("-t", "sqids", *args, *numbers),
                             wanted.decode())
            self.assertHas(self.inspect(wanted, "--as", "sqids", *args),
                           numbers=numbers)


tap.main()
