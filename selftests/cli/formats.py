#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The examples of RFC 9562, and both ends of each format's range.

Unlike vectors.py, this needs nothing from outside the tree.
"""

import string
import uuid

import tap
from command import V7, V7_MS, Case, ulid_of

DNS = ("--namespace", "dns", "--name", "www.example.com")
NIL, MAX = str(uuid.UUID(int=0)), str(uuid.UUID(int=2**128 - 1))
GREGORIAN_MS = -12219292800000
KSUID_EPOCH_MS = 1400000000000


def ksuid_of(value):
    digits = string.digits + string.ascii_uppercase + string.ascii_lowercase
    return "".join(digits[value // 62**place % 62] for place in range(26, -1, -1))


class RFC9562(Case):
    def test_section_4_one_uuid_in_three_forms(self):
        text = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
        for form, spelling in (("int", "329800735698586629295641978511506172918"),
                               ("urn", f"urn:uuid:{text}")):
            self.assertEqual(self.out("convert", "--to", form, text), spelling)
            self.assertHas(self.inspect(spelling), canonical=text)

    def test_nil_and_max(self):
        for name, text in ("nil", NIL), ("max", MAX):
            self.assertEqual(self.out("-t", name), text)
            self.assertHas(self.inspect(text), version=name, unix_ms=None)

    def test_versions_1_and_6(self):
        for version, text in ((1, "C232AB00-9414-11EC-B3C8-9F6BDECED846"),
                              (6, "1EC9414C-232A-6B00-B3C8-9F6BDECED846")):
            self.assertHas(self.inspect(text), version=version, unix_ms=V7_MS,
                           clock_seq=0x33c8, node="9f6bdeced846",
                           canonical=text.lower(), mac_address=None)
            made = self.out("-t", f"v{version}", "--at", "2022-02-22T14:22:22-05:00")
            self.assertEqual(made[:18], text[:18].lower())

    def test_version_4(self):
        self.assertHas(self.inspect("919108f7-52d1-4320-9bac-f847db4148a8"),
                       version=4, variant="rfc9562", unix_ms=None)

    def test_version_7(self):
        self.assertEqual(self.inspect(V7.upper()), {
            "format": "uuid", "canonical": V7, "hex": V7.replace("-", ""),
            "version": 7, "variant": "rfc9562", "unix_ms": V7_MS,
            "time": "2022-02-22T19:22:22.000Z"})
        self.assertEqual(self.out("--at", "2022-02-22T14:22:22-05:00")[:15], V7[:15])

    def test_versions_3_5_and_8(self):
        for args, text in (
                (("v3", *DNS), "5df41881-3aed-3515-88a7-2f4a814cf09e"),
                (("v5", *DNS), "2ed6657d-e927-568b-95e1-2665a8aea6a2"),
                (("v8", *DNS), "5c146b14-3c52-8afd-938a-375d0df1fbf6"),
                (("v8", "--bits", "2489E9AD2EE2FE004EC932D5F69181C0"),
                 "2489e9ad-2ee2-8e00-8ec9-32d5f69181c0")):
            self.assertEqual(self.out("-t", *args), text)
            self.assertHas(self.inspect(text), version=int(args[0][1]), unix_ms=None)


class Boundaries(Case):
    def invalid(self, kind, *texts, args=()):
        for text in texts:
            self.refused("uuid7: ", "inspect", "--as", kind, *args, "--", text, status=1)

    def test_uuid_times(self):
        for text, unix_ms in (
                ("00000000-0000-7000-8000-000000000000", 0),
                ("ffffffff-ffff-7fff-bfff-ffffffffffff", 2**48 - 1),
                ("00000000-0000-1000-8000-000000000000", GREGORIAN_MS),
                ("00000000-0000-6000-8000-000000000000", GREGORIAN_MS),
                ("ffffffff-ffff-1fff-bfff-ffffffffffff", GREGORIAN_MS + 2**60 // 10000),
                ("ffffffff-ffff-6fff-bfff-ffffffffffff", GREGORIAN_MS + 2**60 // 10000),
                # The last tick before 1970, and the first after.
                ("13813fff-1dd2-11b2-8000-000000000000", -1),
                ("13814000-1dd2-11b2-8000-000000000000", 0)):
            self.assertHas(self.inspect(text), unix_ms=unix_ms)

    def test_every_variant_and_version(self):
        variants = ["ncs"] * 8 + ["rfc9562"] * 4 + ["microsoft"] * 2 + ["future"] * 2
        found = self.objects("inspect", *(f"{V7[:19]}{n:x}{V7[20:]}" for n in range(16)))
        self.assertEqual([(x["variant"], x.get("version"), "time" in x) for x in found],
                         [(x, 7, True) if x == "rfc9562" else (x, None, False)
                          for x in variants])
        found = self.objects("inspect", *(f"{V7[:14]}{n:x}{V7[15:]}" for n in range(16)))
        self.assertEqual([(x["version"], "time" in x) for x in found],
                         [(n, n in (1, 6, 7)) for n in range(16)])

    def test_uuid_text(self):
        # Each of these lies next to a range of hex digits in ASCII.
        self.invalid("uuid", *(V7[:-2] + letter + "0" for letter in "/:@G`g"))
        self.invalid("uuid", V7[:-1], V7 + "0", V7.replace("-", "", 1),
                     V7[:7] + "-" + V7[7] + V7[9:])

    def test_ulid(self):
        for value in 0, 2**80 - 1, 2**80, 2**128 - 1:
            self.assertHas(self.inspect(ulid_of(value), "--as", "ulid"),
                           unix_ms=value >> 80, hex=f"{value:032x}")
        self.invalid("ulid", "8" + "0" * 25, "0" * 25, "0" * 27, "0" * 25 + "U")

    def test_typeid(self):
        for prefix in "", "a", "a__b", "z" * 63:
            for text, digits in (NIL, "0" * 26), (MAX, "7" + "z" * 25):
                spelled = f"{prefix}_{digits}".lstrip("_")
                self.assertEqual(
                    self.out("convert", "--to", "typeid", "--prefix", prefix, text), spelled)
                self.assertHas(self.inspect(spelled, "--as", "typeid"),
                               prefix=prefix, uuid=text)
        self.invalid("typeid", *(f"{prefix}_{'0' * 26}"
                                 for prefix in ("", "_a", "a_", "A", "a1", "z" * 64)))
        self.invalid("typeid", "a_8" + "0" * 25, "a_" + "0" * 25,
                     *("a_" + "0" * 25 + letter for letter in "ilouA"))

    def test_ksuid(self):
        values = [0, 2**160 - 1, *(2**bits + step for bits in range(1, 160) for step in (-1, 0))]
        found = self.objects("inspect", "--as", "ksuid", stdin="\n".join(map(ksuid_of, values)))
        self.assertEqual(
            [(x["canonical"], x["hex"], x["unix_ms"]) for x in found],
            [(ksuid_of(x), f"{x:040x}", KSUID_EPOCH_MS + (x >> 128) * 1000) for x in values])
        self.invalid("ksuid", ksuid_of(2**160), "0" * 26, "0" * 28, "0" * 26 + "-")

    def test_snowflakes(self):
        for layout, epoch_ms, unit_ms, time_bits, node_bits, sequence_bits in (
                ("twitter", 1288834974657, 1, 41, 10, 12),
                ("discord", 1420070400000, 1, 42, 10, 12),
                ("instagram", 1314220021721, 1, 41, 13, 10),
                ("sonyflake", 1409529600000, 10, 39, 16, 8),
                ("sonyflake2", 1735689600000, 10, 39, 16, 8)):
            end = 2**(time_bits + node_bits + sequence_bits)
            first, last = self.objects("inspect", "--as", layout, "0", str(end - 1))
            self.assertHas(first, unix_ms=epoch_ms, node_id=0, sequence=0)
            self.assertHas(last, unix_ms=epoch_ms + (2**time_bits - 1) * unit_ms,
                           node_id=2**node_bits - 1, sequence=2**sequence_bits - 1)
            self.invalid(layout, str(end), "-1")

    def test_nanoid(self):
        for length in 1, 1024:
            text = self.out("-t", "nanoid", "--length", str(length))
            self.assertEqual(len(text), length)
            self.assertHas(self.inspect(text, "--as", "nanoid"), canonical=text)
        self.invalid("nanoid", "a" * 1025, "a+a")
        self.invalid("nanoid", "a" * 20, "a" * 22, args=("--length", "21"))

    def test_sqids(self):
        for numbers in ["0"], ["0", "0"], [str(2**64 - 1)]:
            for args in (), ("--min-length", "255"), ("--alphabet", "abc"):
                text = self.out("-t", "sqids", *args, *numbers)
                self.assertHas(self.inspect(text, "--as", "sqids", *args), numbers=numbers)
        self.invalid("sqids", "8", "86Rf0*", "8" + "z" * 20)


tap.main()
