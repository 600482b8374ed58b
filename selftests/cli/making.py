#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Making IDs of every type that needs no module."""

import bz2
import gzip
import hashlib
import lzma
import shutil
import subprocess
import time
import uuid
from collections import Counter
from pathlib import Path

import tap
from command import UUID7, V7, V7_MS, Case

DNS = ("--namespace", "dns", "--name", "www.example.com")


class Live(Case):
    def test_v7s_rise_and_carry_the_clock(self):
        before = time.time_ns() // 10**6
        ids = self.lines("-n", "100k")
        after = time.time_ns() // 10**6
        self.assertEqual(len(ids), 100000)
        self.assertRising(ids)
        for text in ids[0], ids[-1]:
            self.assertEqual(uuid.UUID(text).version, 7)
            self.assertTrue(before <= uuid.UUID(text).int >> 80 <= after)

    def test_ulids_and_v6s_rise(self):
        for kind in "ulid", "v6":
            self.assertRising(self.lines("-t", kind, "-n", "20k"))

    def test_every_timed_type_has_the_time_now(self):
        for kind in "v1", "v6", "ulid", "ksuid":
            before = int(time.time()) * 1000
            ms = self.inspect(self.out("-t", kind))["unix_ms"]
            self.assertTrue(before <= ms <= time.time() * 1000, kind)

    def test_v1_and_v6_have_a_random_multicast_node(self):
        for kind in "v1", "v6":
            ids = [uuid.UUID(x) for x in self.lines("-t", kind, "-n", "200")]
            self.assertEqual({x.node >> 40 & 1 for x in ids}, {1})
            self.assertEqual(len({x.node for x in ids}), 200)
            self.assertEqual({x.version for x in ids}, {int(kind[1])})

    def test_v4_has_122_even_bits(self):
        ids = [uuid.UUID(x).int for x in self.lines("-t", "v4", "-n", "4000")]
        ones = [sum(x >> bit & 1 for x in ids) for bit in range(128)]
        fixed = {bit: count for bit, count in enumerate(ones)
                 if abs(count - 2000) > 250}
        self.assertEqual(fixed, {
            62: 0,
            63: 4000,
            76: 0,
            77: 0,
            78: 4000,
            79: 0
        })

    def test_without_the_node_a_snowflake_fails_as_status_explains(self):
        found = self.objects("status")[0]["snowflake"]
        if found["state"] != "no_device":
            self.skipTest("this host has the module")
        self.refused(found["reason"], "-t", "snowflake")

    def test_counts(self):
        for text, count in (("0", 0), ("010", 10), ("1.5k", 1500),
                            ("2e3", 2000), ("1_366", 1366)):
            self.assertEqual(len(self.call("-n", text, "--to", "raw").stdout),
                             16 * count)
        for text in "-1", "", "1.000", "1,000", "ten", "0x10", "1.0001k", "1Q":
            self.refused("--count", "-n", text)
        self.refused("1000000000000", "-n", "2T")
        self.refused("larger than", "-n", "1e20")

    def test_upper_case(self):
        self.assertRegex(self.out("--upper"), "^[0-9A-F-]{36}$")
        ids = self.out("-n", "1001")
        for form in "text", "urn", "ulid", "guid-bytes":
            args = "convert", "--to", form
            usual = self.out(*args, stdin=ids)
            self.assertEqual(self.out(*args, "--upper", stdin=ids), usual.upper())
            self.assertEqual(self.out(*args, "--lower", stdin=ids), usual.lower())
        for args in ("-t", "ksuid"), ("-t", "nanoid"), ("--to", "base58"):
            self.refused("another ID", "--upper", *args)


class Backfill(Case):
    def test_ids_have_the_time_and_rise(self):
        for kind in "v7", "ulid", "v6":
            ids = self.lines("-t", kind, "-n", "40k", "--at", "@1645557742")
            self.assertRising(ids)
            for text in ids[0], ids[-1]:
                self.assertHas(self.inspect(text), unix_ms=V7_MS)

    def test_two_runs_share_no_id(self):
        ids = [x for _ in "ab" for x in self.lines("-n", "1k", "--at", "@1")]
        self.assertEqual(len(set(ids)), 2000)
        self.assertEqual({uuid.UUID(x).version for x in ids}, {7})

    def test_each_end_of_each_range(self):
        for kind, inside, outside in (
                ("v7", "1970-01-01", "@-0.001"),
                ("v7", "@281474976710.655", "@281474976710.656"),
                ("v1", "1582-10-15", "1582-10-14T23:59:59.999Z"),
                ("v6", "5236-03-31", "5236-04-01"),
                ("ksuid", "@1400000000", "@1399999999.9"),
                ("ksuid", "@5694967295", "@5694967296")):
            self.call("-t", kind, "--at", inside)
            self.refused("holds", "-t", kind, "--at", outside)
        self.refused("no time", "-t", "v4", "--at", "now")
        self.refused("could repeat", "-t", "snowflake", "--at", "now")


class Decided(Case):
    def test_a_name_is_its_bytes(self):
        for name in b"", "人".encode(), b" Caf\xe9\r\n", b"a\0b", b"x" * 99999:
            digest = hashlib.sha1(uuid.UUID(V7).bytes + name).digest()
            wanted = str(uuid.UUID(bytes=digest[:16], version=5))
            args = "-t", "v5", "--namespace", V7
            self.assertEqual(self.out(*args, "--name-file", "-", stdin=name),
                             wanted)
            if b"\0" not in name:
                self.assertEqual(self.out(*args, "--name", name), wanted)

    def test_no_option_is_ignored(self):
        self.refused("--namespace", "-t", "v5", "--name", "x")
        self.refused("--name", "-t", "v5", "--namespace", "dns")
        self.refused("--bits", "-t", "v8")
        self.refused("the same each time", "-t", "v5", *DNS, "-n", "2")
        self.refused("only for", *DNS)
        self.refused("only for", "--length", "5")
        self.refused("only for", "--pad")
        self.refused("twice", "-n", "1", "-n", "2")
        self.refused("not made", "-t", "v2")
        for kind in "hex", "text", "auto", "uuid":
            self.refused("--to", "-t", kind)


class NanoID(Case):
    def test_default(self):
        ids = self.lines("-t", "nanoid", "-n", "500")
        self.assertEqual({len(x) for x in ids}, {21})
        self.assertRegex("".join(ids), "^[A-Za-z0-9_-]+$")
        self.assertEqual(len(set("".join(ids))), 64)

    def test_no_bias_for_any_size_of_alphabet(self):
        alphabets = ["".join(chr(0x4e00 + i) for i in range(size))
                     for size in (2, 3, 36, 129, 200, 256)]
        alphabets += ["".join(chr(48 + i) for i in range(size)) for size in (2, 10, 16, 62, 64)]
        for alphabet in alphabets:
            ids = self.lines("-t", "nanoid", "--alphabet", alphabet,
                             "--length", "1000", "-n", "200")
            self.assertEqual([len(x) for x in ids], [1000] * 200)
            self.assertEqual(len(set(ids)), 200)
            counts, mean = Counter("".join(ids)), 200000 / len(alphabet)
            self.assertEqual(set(counts), set(alphabet))
            for count in counts.values():
                self.assertLess(abs(count - mean), 7 * mean**0.5, alphabet)

    def test_an_id_reads_back_whatever_its_alphabet(self):
        args = "--alphabet", "\"'é😀", "--length", "4"
        ids = self.lines("-t", "nanoid", "-n", "100", *args)
        found = self.objects("inspect", "--as", "nanoid", *args,
                             stdin="\r\n".join(ids))
        self.assertEqual([x["canonical"] for x in found], ids)

    def test_bad_settings(self):
        many = "".join(map(chr, range(0x100, 0x201)))
        for cause, alphabet in (("at least 2", "a"), ("repeats", "abca"),
                                ("UTF-8", b"a\xff"), ("control", "a\nb"),
                                ("256", many)):
            self.refused(cause, "-t", "nanoid", "--alphabet", alphabet)
        for length in "0", "1025":
            self.refused("1 to 1024", "-t", "nanoid", "--length", length)


class Sqids(Case):
    def encode(self, *args):
        return self.out("-t", "sqids", *args)

    def test_examples_of_the_specification(self):
        self.assertEqual(self.encode("1", "2", "3"), "86Rf07")
        self.assertEqual(self.encode("--min-length", "10", "1", "2", "3"),
                         "86Rf07xd4z")
        self.assertEqual(self.encode("4572721"), "JExTR")

    def test_a_blocklist_replaces_the_default(self):
        empty = self.file("empty", "")
        self.assertEqual(self.encode("--blocklist", empty, "4572721"), "aho1e")
        for words in "86rf07\n", "\ufeffxyz\r\n 86RF07 \r\n", '["86Rf07"]':
            args = "--blocklist", self.file("words", words)
            self.assertEqual(self.encode(*args, "1", "2", "3"), "se8ojk")
            self.assertHas(self.inspect("se8ojk", "--as", "sqids", *args),
                           numbers=["1", "2", "3"])

    def test_a_blocklist_that_leaves_nothing(self):
        self.refused("every ID", "-t", "sqids", "--alphabet", "abc", "0",
                     "--min-length", "3",
                     "--blocklist", self.file("words", "cab abc bca"))

    def test_limits(self):
        numbers = [str(2**64 - 1)] * 1000
        text = self.encode("--alphabet", "abc", *numbers)
        (fields,) = self.objects("inspect", "--as", "sqids",
                                 "--alphabet", "abc", stdin=text)
        self.assertEqual(fields["numbers"], numbers)
        self.refused("1000", "-t", "sqids", "0", *numbers)
        self.refused("larger than", "-t", "sqids", str(2**64))
        self.refused("0 to 255", "-t", "sqids", "--min-length", "256", "1")
        self.refused("1 MiB", "-t", "sqids", "--blocklist", "/dev/zero", "1")


class Programs(Case):
    def test_the_full_program_is_found_through_a_link_and_after_a_move(self):
        for name in "bin/uuid7", "libexec/uuid7/uuid7-full":
            (self.folder / name).parent.mkdir(parents=True)
            shutil.copy(Path(UUID7).parents[1] / name, self.folder / name)
        (self.folder / "link").symlink_to("bin/uuid7")
        for args in ("bounds", "--since", "now"), ("--to", "base64"):
            subprocess.run([self.folder / "link", *args], check=True, capture_output=True)

        (self.folder / "libexec/uuid7/uuid7-full").unlink()
        for args, pattern in (((), "[0-9a-f-]{14}7.{4}[89ab].{16}"),
                              (("-tv4",), "[0-9a-f-]{14}4.{4}[89ab].{16}"),
                              (("--type", "ulid"), "0[0-9A-Z]{25}")):
            ids = {subprocess.check_output([self.folder / "link", *args], text=True)
                   for _ in "ab"}
            self.assertEqual(len(ids), 2)
            self.assertRegex(ids.pop(), rf"\A{pattern}\n\Z")
        done = subprocess.run([self.folder / "link", "status"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("libexec/uuid7/uuid7-full", done.stderr)

    def test_the_small_program_ignores_no_option(self):
        self.assertEqual(len(self.lines("-t", "v4", "-n", "2")), 2)
        self.refused("twice", "-t", "v4", "-t", "v4")
        self.refused("not a command", "-t", "v4", "x")
        self.refused("not a command", "--", "x")
        self.refused("in full", "--typ", "v4")
        self.refused("needs a value", "-t")

    def test_libarchive_is_loaded_only_for_a_compressed_file(self):
        def loads_libarchive(*args, **options):
            done = self.call(*args, env={"LD_DEBUG": "files"}, **options)
            return b"libarchive" in done.stderr

        line = f"{V7}\n".encode()
        self.assertFalse(loads_libarchive("-t", "v5", *DNS))
        for data in line, gzip.compress(line):
            self.assertFalse(loads_libarchive("inspect", stdin=data))
        for data in bz2.compress(line), lzma.compress(line):
            self.assertTrue(loads_libarchive("inspect", stdin=data))
        # This NanoID starts as a file of bzip2 does.
        self.assertEqual(self.out("inspect", "--get", "format", stdin="BZh9" + "a" * 17), "nanoid")

    def test_a_broken_libarchive_is_named(self):
        self.file("libarchive.so.13", "")
        self.refused("needs libarchive", "inspect", stdin=lzma.compress(V7.encode()),
                     env={"LD_LIBRARY_PATH": self.folder})


tap.main()
