#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""IDs as other programs write them: TypeIDs, literals, spreadsheets and text."""

import base64
import random
import time
import uuid

import tap
from command import V7, V7_MS, Case, ulid_of, v7_at

HEX = V7.replace("-", "")
ULID = ulid_of(int(HEX, 16))
TYPEID = f"user_{ULID.lower()}"
KSUID = "0ujtsYcgvSTl8PAuAdqWYSMnLOv"
FLAKE = "1294030472427835394"
LITERALS = (r"\x%s", r"\\x%s", "0x%s", "X'%s'", "x'%s',", r"'\x%s'::bytea",
            r"E'\\x%s'", "UNHEX('%s')", r'"\x%s"')


class TypeID(Case):
    def test_an_example_of_the_specification(self):
        text = "prefix_01h455vb4pex5vsknk084sn02q"
        value = "01890a5d-ac96-774b-bcce-b302099a8057"
        self.assertHas(self.inspect(text), format="typeid", prefix="prefix",
                       uuid=value, canonical=text, version=7,
                       unix_ms=uuid.UUID(value).int >> 80)
        self.assertEqual(self.out("convert", "--to", "typeid", "--prefix",
                                  "prefix", value), text)

    def test_both_ways(self):
        rng = random.Random(3)
        values = [0, 2**128 - 1, *(rng.getrandbits(128) for _ in range(200))]
        text = "\n".join(str(uuid.UUID(int=x)) for x in values)
        for prefix in "", "a", "ab", "abc", "line__item", "z" * 63:
            ids = self.lines("convert", "--to", "typeid", "--prefix", prefix,
                             stdin=text)
            self.assertEqual(ids, [f"{prefix}_{ulid_of(x).lower()}".lstrip("_")
                                   for x in values])
            for args in (), ("--as", "typeid"):
                self.assertEqual(self.out("convert", "--to", "text", *args,
                                          stdin="\r\n".join(ids)), text)

    def test_new_ones_are_rising_v7s(self):
        for how in "-t", "--to":
            ids = self.lines(how, "typeid", "--prefix", "user", "-n", "2000")
            self.assertRising(ids)
            self.assertHas(self.inspect(ids[0]), prefix="user", version=7)

    def test_refusals(self):
        digits = ULID.lower()
        for cause, text in (
                ("lower-case", f"User_{digits}"), ("lower-case", f"u2_{digits}"),
                ("lower-case", f"user_{ULID}"), ("26 digits", f"_{digits}"),
                ("ends with a letter", f"user__{digits}"),
                ("starts and", f"_user_{digits}"), ("26 digits", TYPEID[:-1]),
                ("63", f"{'a' * 64}_{digits}"), ("0 to 7", "a_8" + "z" * 25),
                *(("i, l, o and u", TYPEID[:-1] + x) for x in "ilou")):
            self.refused(cause, "inspect", "--as", "typeid", text, status=1)
        self.refused("--prefix WORD is required", "--to", "typeid")
        self.refused("lower-case", "--to", "typeid", "--prefix", "a'b")
        self.refused("only for", "--prefix", "user")
        self.refused("another ID", "-t", "typeid", "--prefix", "a", "--upper")
        self.refused("size", "-t", "ksuid", "--to", "typeid", "--prefix", "a")
        self.refused("160 bits", "convert", "--to", "typeid", "--prefix", "a",
                     KSUID, status=1)


class Databases(Case):
    def test_binary_literals_of_each_kind(self):
        for kind, text in (("uuid", V7), ("ulid", ULID), ("ksuid", KSUID),
                           ("twitter", FLAKE)):
            digits = self.out("convert", "--as", kind, "--to", "hex", text)
            lines = "\n".join(literal % x for literal in LITERALS
                              for x in (digits, digits.upper()))
            found = self.objects("inspect", "--as", kind, stdin=lines)
            self.assertEqual([x["canonical"] for x in found],
                             [text] * 2 * len(LITERALS))
            self.assertEqual(
                set(self.lines("convert", "--to", "hex", stdin=lines)), {digits})

    def test_a_ulid_from_a_binary_or_uuid_column(self):
        value = uuid.UUID("018ef13926e93c2ea83bbd0ac7a988a1")
        for text in rf"\x{value.hex}", value.hex, str(value), f"'{value}'::uuid":
            self.assertHas(self.inspect(text, "--as", "ulid"),
                           time="2024-04-18T12:40:38.377Z")

    def test_hex_in_free_text_is_no_ulid_or_snowflake(self):
        for kind, text in ("ulid", HEX), ("twitter", f"0x{int(FLAKE):016x}"):
            self.call("grep", "--as", kind, "--since", "2011-01-01", stdin=text,
                      status=1)

    def test_a_nanoid_is_no_literal(self):
        self.assertHas(self.inspect(f'"0x{HEX}"', "--as", "nanoid"),
                       canonical=f"0x{HEX}")

    def test_base64(self):
        text = "AX8i4nmwfMOYxNwMDAc5/w=="
        wanted = base64.b64decode(text).hex()
        self.assertHas(self.inspect(text), hex=wanted)
        for spelling in (text[:22], text.replace("/", r"\/"),
                         text.replace("/", "_"), f'"{text}",'):
            self.assertHas(self.inspect(spelling, "--as", "base64"), hex=wanted)
        self.refused("--as base64", "inspect", "--as", "base64url", text, status=1)
        self.refused("22 digits", "inspect", "--as", "base64", text * 2, status=1)


class Spreadsheets(Case):
    def test_text_cells_are_read(self):
        for kind, text in ("twitter", FLAKE), ("auto", V7), ("auto", TYPEID):
            for cell in '="%s"', '"=""%s""",,', "'%s", '\ufeff"%s";\r':
                self.assertHas(self.inspect(cell % text, "--as", kind),
                               canonical=text)

    def test_only_empty_cells_are_skipped(self):
        self.assertEqual(self.out("convert", "--to", "hex", stdin=f'"",\n=""\n{V7}'), HEX)
        for line in "{}", "()", "urn:uuid:":
            self.refused("line 1", "convert", "--to", "hex", stdin=line, status=1)

    def test_rounded_numbers_are_refused(self):
        for text in ("1294030472427835393.0", "1294030472427835393,00", "1E+18",
                     "1,29403E+18", "1.29403e18", '"1,29403E+18"',
                     "1.2940304724278354e+18", "1,294,030,472,427,830,000"):
            for kind in "auto", "twitter", "int":
                self.refused("rounded", "inspect", "--as", kind, text, status=1)


class Nodes(Case):
    def test_a_placeholder_is_no_mac_address(self):
        for node in ("808080808080", "7f7f7f7f7f7f", "000000000000",
                     "000000000001", "001122334455", "123456789abc"):
            found = self.inspect(f"6b1b3620-33fd-11eb-8080-{node}")
            self.assertHas(found, node=node, mac_address=None)
            self.assertIn("placeholder", found["note"])


class Find(Case):
    def test_in_pasted_text(self):
        v4 = "919108f7-52d1-4320-9bac-f847db4148a8"
        text = (f'GET /a%2F{V7}?b={ULID} {{"c":"{TYPEID}","d":"{v4}"}} '
                f"order_{ULID} 200 {KSUID}")
        for args, stdin in ([text], ""), ([], text.replace(" ", "\r\n")):
            found = self.objects("inspect", "--find", *args, stdin=stdin)
            self.assertEqual([x["canonical"] for x in found],
                             [V7, ULID, TYPEID, v4, ULID, KSUID])
        (found,) = self.objects("inspect", "--find", "--as", "twitter",
                                f"example.org/a/status/{FLAKE}")
        self.assertHas(found, canonical=FLAKE)
        self.refused("no ID", "inspect", "--find", "GET / 200", status=1)


class Zones(Case):
    def test_times_are_read_and_shown_in_a_zone(self):
        zone = "--zone", "+05:30"
        self.assertHas(self.inspect(V7, *zone), unix_ms=V7_MS,
                       time="2022-02-23T00:52:22.000+05:30")
        made = self.out("--at", "2022-02-23 00:52:22", *zone)
        self.assertEqual(made[:13], V7[:13])
        self.assertEqual(
            self.lines("bounds", "--since", "2022-02-23 00:52:22", "--for", "1s",
                       *zone),
            [v7_at(V7_MS), v7_at(V7_MS + 999, "7fff-bfff-ffffffffffff")])


class After(Case):
    def test_ids_follow_one_from_a_clock_that_is_ahead(self):
        seen = v7_at(time.time_ns() // 10**6 + 300, "7fff-bfff-ffffffffffff")
        self.assertRising([seen, *self.lines("--after", seen, "-n", "3")])
        for text in ULID, TYPEID, f"{{{V7}}}":
            self.call("--after", text, "--timeout", "0s")

    def test_refusals(self):
        self.refused("ahead of this host's clock", "--after", v7_at(2**47))
        self.refused("version 7", "--after", V7.replace("-7", "-4"))
        self.refused("only for", "--after", V7, "-t", "v4")
        self.refused("only for", "--require-device", "-t", "v4")
        for option in ("--after", V7), ("--require-device",):
            self.refused("together", *option, "--at", "now")


tap.main()
