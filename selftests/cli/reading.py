#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""inspect and convert: fields, spellings, refusals, and every form."""

import base64
import json
import random
import re
import time
import uuid

import tap
from command import V7, V7_MS, Case, ulid_of, v7_at

BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def base58_of(data):
    value, text = int.from_bytes(data, "big"), ""
    while value:
        value, digit = divmod(value, 58)
        text = BASE58[digit] + text
    return "1" * (len(data) - len(data.lstrip(b"\0"))) + text


FORMS = {
    "text": str,
    "hex": lambda x: x.hex,
    "urn": lambda x: x.urn,
    "ulid": lambda x: ulid_of(x.int),
    "base64": lambda x: base64.b64encode(x.bytes).decode(),
    "base64url": lambda x: base64.urlsafe_b64encode(x.bytes).decode()[:22],
    "base58": lambda x: base58_of(x.bytes),
    "guid-bytes": lambda x: x.bytes_le.hex(),
    "int": lambda x: str(x.int),
}


class Inspect(Case):
    def test_a_fraction_only_when_asked(self):
        self.assertHas(self.inspect(V7, "--precise"), unix_ms=V7_MS,
                       time="2022-02-22T19:22:22.0007976Z")

    def test_times_are_signed_and_wide(self):
        self.assertHas(self.inspect("bf2eb110-d788-1003-aa59-ce1e9e293641"),
                       unix_ms=-12111152074684)
        self.assertHas(self.inspect("00000000-0000-1000-8000-010000000000"),
                       time="1582-10-15T00:00:00.0000000Z")
        self.assertHas(self.inspect("7" + "Z" * 25),
                       time="10889-08-02T05:31:50.655Z")
        self.assertHas(self.inspect("1f0e4913-6530-6eec-a6da-d0c1b525246e"),
                       unix_ms=1766997278128)

    def test_a_real_mac_address_is_pointed_out(self):
        shown = self.out("inspect", str(uuid.NAMESPACE_DNS))
        self.assertIn("00:c0:4f:d4:30:c8", shown)
        self.assertIn("real MAC address", shown)
        self.assertNotIn("MAC", self.out("inspect", self.out("-t", "v1")))

    def test_a_bare_number_shows_plausible_presets_first(self):
        found = self.objects("inspect", "175928847299117063")
        self.assertEqual(len(found), 5)
        self.assertHas(found[1], layout="discord", plausible=True, worker=1,
                       process=0, node_id=32, sequence=7,
                       unix_ms=1462015105796)
        # A day past the epoch, but for Instagram only half a day.
        found = self.objects("inspect", str(86400000 << 22))
        self.assertEqual([x["plausible"] for x in found], [True] * 4 + [False])
        self.assertEqual(found[-1]["layout"], "instagram")
        self.assertEqual(
            {x["layout"]
             for x in self.objects("inspect", str(2**63))},
            {"discord", "instagram"})

    def test_custom_layouts(self):
        layout = "time=39,node=6,sequence=8,epoch=2020-01-01T00:00:00Z,unit=10"
        value = str(5 << 14 | 3 << 8 | 2)
        self.assertHas(self.inspect(value, "--as", layout), layout=layout,
                       unix_ms=1577836800050, node_id=3, node=None, sequence=2)
        self.assertHas(self.inspect(value, "--layout", layout + ",node-low"),
                       node_id=2, sequence=12)
        self.refused("too large", "inspect", "--as", layout, str(2**53),
                     status=1)
        self.assertHas(
            self.inspect("5", "--as", "time=1,node=0,sequence=63,epoch=0"),
            sequence="5")

    def test_bad_layouts(self):
        for cause, layout in (
                ("64 bits", "time=43,node=10,sequence=12,epoch=0"),
                ("needs", "time=41,node=10,sequence=12"),
                ("twice", "time=41,time=41"),
                ("unix ms", "time=41,node=1,sequence=1,epoch=1577836800"),
                ("1970", "time=41,node=1,sequence=1,epoch=1969-12-31"),
                ("60000", "time=41,node=1,sequence=1,epoch=0,unit=0"),
                ("not one of", "twiter")):
            self.refused(cause, "inspect", "--as", layout, "1")

    def test_spellings(self):
        bare = V7.replace("-", "")
        for text in (V7.upper(), bare, "{%s}" % bare, f"URN:uuid:{V7}",
                     f"0x{bare}", f"\\x{bare}", f' "({V7})"\r\n',
                     f"\ufeff{V7}\u00a0", str(int(bare, 16))):
            self.assertHas(self.inspect(text), canonical=V7)
        self.assertHas(self.inspect("0" + "L" * 12 + "i" * 12 + "o"),
                       canonical="0" + "1" * 24 + "0")

    def test_refusals_name_the_cause(self):
        for cause, text, *args in (
                ("8-4-4-4-12", V7 + "-"), ("fewer than 32", V7[:-1]),
                ("\\xd0\\xb0", V7[:-1] + "а"), ("empty", " "),
                ("above 128", "8" + "Z" * 25), ("a U", "0" + "U" * 25),
                ("letters and digits", "0" + "?" * 26),
                ("above 160", "aWgEPTl1tmebfsQzFP4bxwgy80W"),
                ("--as", "AX8i4nmwfMOYxNwMDAc5jw"), ("rounded", "1.76E+17"),
                ("column", V7 + ",7"), ("column", V7 + " as tag writes it"),
                ("negative", "-5"),
                ("sign bit", str(2**63), "--as", "twitter"),
                ("version", V7, "--as", "v4"),
                ("--min-length", "86Rf07xd4z", "--as", "sqids"),
                ("--file", "/dev/null")):
            self.refused(cause, "inspect", *args, "--", text, status=1)
        self.refused("empty", "inspect", stdin="\n", status=1)

    def test_an_id_that_starts_with_a_hyphen(self):
        for letter in "fhx-":
            text = "-" + letter + "1AY8wikMaVvXwP42H8_"
            self.refused("put --", "inspect", text)
            self.assertHas(self.inspect(text), format="nanoid", canonical=text)

    def test_goes_on_after_a_bad_id(self):
        path = self.file("ids", f"id\n{V7}\nx\n{V7}\n")
        done = self.call("inspect", "--json", "-f", path, status=1)
        self.assertEqual(done.stdout.count(b"\n"), 2)
        self.assertRegex(done.stderr.decode(), "ids: line 1:.*\n.*ids: line 3:")


class Notes(Case):
    def note(self, text, *args):
        return self.inspect(text, *args).get("note", "")

    def test_a_form_with_the_shape_of_another(self):
        for form in "base58", "guid-bytes":
            text = FORMS[form](uuid.UUID(V7))
            self.assertRegex(self.note(text), f"v7 UUID {V7}.*--as {form}")
            self.assertEqual(self.note(text, "--as", form), "")
        text = base58_of(uuid.UUID(V7).bytes)
        self.assertEqual(self.note(text, "--as", "nanoid"), "")
        self.refused("--as base58", "convert", "--to", "text", text, status=1)
        for text in "V1StGXR8_Z5jdHi6B-myT", uuid.UUID(V7).hex:
            self.assertEqual(self.note(text), "")

    def test_a_time_from_a_faulty_generator(self):
        flipped = uuid.UUID(v7_at(V7_MS | 1 << 47))
        for text in str(flipped), ulid_of(flipped.int), "a_" + ulid_of(flipped.int).lower():
            self.assertRegex(self.note(text), "DuckDB.* 2022-02-22T19:22:22.000Z")
        self.assertRegex(self.note(v7_at(V7_MS // 1000)), "seconds.* 2022-02-22T19:22:22Z")
        for kind in "v7", "v6", "ulid", "ksuid":
            self.assertIn("future", self.note(self.out("-t", kind, "--at", "+2d")))
        for unix_ms in 0, 10**12, V7_MS, int(time.time() + 3600) * 1000:
            self.assertEqual(self.note(v7_at(unix_ms)), "")

    def test_two_remarks_share_the_note(self):
        self.assertRegex(self.note("ffffffff-ffff-1fff-8000-00c04fd430c8"), "MAC.*; .*future")


class Get(Case):
    # Between them, these have every key.
    SAMPLES = ((str(uuid.NAMESPACE_DNS),), (V7,), (str(uuid.UUID(int=0)),),
               ("01FWHE4YDGFK1SHH6W1G60EECF",), ("user_01fwhe4ydgfk1shh6w1g60eecf",),
               ("--as", "typeid", "01fwhe4ydgfk1shh6w1g60eecf"),
               ("0ujtsYcgvSTl8PAuAdqWYSMnLOv",), ("--as", "sqids", "86Rf07"),
               ("--precise", "--zone", "+01:00", V7),
               *(("--as", layout, "175928847299117063")
                 for layout in ("twitter", "discord", "instagram", "sonyflake")))

    def test_every_key_gives_its_json_value(self):
        keys = {"plausible"}
        for args in self.SAMPLES:
            for key, value in self.objects("inspect", *args)[0].items():
                wanted = " ".join(value) if isinstance(value, list) else value
                self.assertEqual(self.call("inspect", "--get", key, *args).stdout.decode(),
                                 f"{wanted}\n")
                keys.add(key)
        listed = re.search(r"Keys:(.*?)\.", self.out("inspect", "--help"), re.S)[1]
        self.assertEqual(keys, set(listed.split()))

    def test_one_line_for_each_id(self):
        self.assertEqual(self.lines("inspect", "--get", "UNIX_MS", stdin=f"{V7}\r\n{v7_at(5)}"),
                         [str(V7_MS), "5"])
        self.assertEqual(self.lines("inspect", "--find", "--get", "canonical", f"/a/{V7}?b={V7}"),
                         [V7] * 2)

    def test_an_id_that_lacks_the_key(self):
        v4 = self.out("-t", "v4")
        for args in (v4, V7), ("--find", f"{v4} {V7}"):
            done = self.call("inspect", "--get", "unix_ms", *args, status=1)
            self.assertEqual(done.stdout.decode(), f"{V7_MS}\n")
            self.assertIn(f"{v4}': this ID has no unix_ms", done.stderr.decode())

    def test_a_bare_number_is_not_guessed_at(self):
        number = "175928847299117063"
        for key in "time", "layout", "shard":
            self.refused("--as twitter", "inspect", "--get", key, number, status=1)
        self.assertEqual(self.out("inspect", "--get", "format", number), "snowflake")
        self.assertEqual(
            self.lines("inspect", "--get", "plausible", "--as", "discord", number, "7"),
            ["true", "false"])

    def test_bad_usage(self):
        self.refused("unix_ms", "inspect", "--get", "date", V7)
        self.refused("together", "inspect", "--get", "time", "--json", V7)

    def test_no_field_carries_over_to_the_next_id(self):
        texts = [args[0] for args in self.SAMPLES if len(args) == 1] + ["175928847299117063"]
        for args, texts in ((), texts), (("--as", "sqids"), ["86Rf07", "JExTR"]):
            alone = {text: self.objects("inspect", *args, text) for text in texts}
            mixed = random.Random(29).choices(texts, k=200)
            self.assertEqual(
                json.dumps(self.objects("inspect", *args, stdin="\n".join(mixed))),
                json.dumps([fields for text in mixed for fields in alone[text]]))


class Convert(Case):
    def setUp(self):
        rng = random.Random(9562)
        values = [0, 2**128 - 1, *(rng.getrandbits(n) for n in range(1, 129))]
        self.ids = [uuid.UUID(int=value) for value in values]
        self.text = "".join(f"{x}\n" for x in self.ids)

    def test_every_form_both_ways(self):
        for form, spell in FORMS.items():
            wanted = [spell(x) for x in self.ids]
            self.assertEqual(
                self.lines("convert", "--to", form, stdin=self.text), wanted)
            self.assertEqual(
                self.out("convert", "--as", form, "--to", "text",
                         stdin="\n".join(wanted)) + "\n", self.text)

    def test_raw_is_big_endian(self):
        raw = b"".join(x.bytes for x in self.ids)
        self.assertEqual(
            self.call("convert", "--to", "raw", stdin=self.text).stdout, raw)
        args = "convert", "--as", "raw", "--to", "hex"
        # Bytes that would be a byte order mark and blanks in text.
        for data in raw, b"\xff\xfe" + b" " * 29 + b"\n":
            self.assertEqual("".join(self.lines(*args, stdin=data)), data.hex())
        for rest in b" " * 15, b"\1\0\2", b"a,b":
            self.refused("middle", *args, stdin=rest, status=1)

    def test_padded_numbers_sort_as_text(self):
        ordered = "\n".join(map(str, sorted(set(self.ids))))
        for form in "int", "base58":
            padded = self.lines("convert", "--to", form, "--pad", stdin=ordered)
            self.assertRising(padded)
            self.assertEqual(self.out("convert", "--as", form, "--to", "text",
                                      stdin="\n".join(padded)), ordered)
        self.assertEqual(self.out("convert", "--as", "twitter", "--to", "int",
                                  "--pad", "9999"), "9999".zfill(20))

    def test_nothing_is_cut_or_guessed(self):
        for cause, text, *args in (
                ("160 bits", "0ujtsYcgvSTl8PAuAdqWYSMnLOv"),
                ("--as int", "12345"), ("no other forms", "V1StGXR8_Z5jdHi6B-myT"),
                ("2^128", str(2**128), "--as", "int"),
                ("16 bytes", "z" * 22, "--as", "base58"),
                ("16 bytes", "abc", "--as", "base58"),
                ("16 bytes", "e2227f01", "--as", "guid-bytes"),
                ("the last being", "A" * 21 + "B", "--as", "base64url"),
                ("ASCII", "é" + "A" * 20, "--as", "base64url")):
            self.refused(cause, "convert", "--to", "text", *args, text,
                         status=1)


tap.main()
