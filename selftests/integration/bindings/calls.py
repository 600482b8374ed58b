#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The same tests for every binding, with the module or without it."""

import ctypes
import errno
import os
import random
import tempfile
import time
import unittest
import uuid
from pathlib import Path

import tap
from driver import COMMANDS, GUEST, MODULE, OUT, Driver, Refused
from tree import run

# RFC 9562's example, and the same bits as a ULID.
ID, ULID = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f", "01FWHE4YDGFK1SHH6W1G60EECF"
ID_MS = 1645557742000
V4 = "017f22e2-79b0-4cc3-98c4-dc0c0c07398f"
# The example in Discord's reference, and its time.
FLAKE, FLAKE_MS = 175928847299117063, 1462015105796
# This gives 160 Snowflakes a second, and they are too large for a signed integer.
SLOW_LAYOUT = "time=34,node=26,sequence=4,unit=100,epoch=1990-01-01"
KEY = "000102030405060708090a0b0c0d0e0f"
# IDs and their public IDs under that key. Users publish these, so they never change.
PUBLIC_IDS = {
    ID: "77e24cb1-d61b-4d40-ad98-150f80ad9e0d",
    "017f22e2-79b0-7cc3-98c4-dc0c0c073990": "39dd0b4b-40c3-4cf2-9ead-64dae74c57a2",
    "00000000-0000-7000-8000-000000000000": "e1dcea8f-031f-413d-bd39-6274e61857db",
    "ffffffff-ffff-7fff-bfff-ffffffffffff": "3f316ebf-0aba-488c-b497-9abc68506bda"}
NOT_V7 = "not a version 7 UUID"

strerror = ctypes.CDLL("libuuid7.so.1").uuid7_strerror
strerror.restype = ctypes.c_char_p


def grant(layout):
    run("uuid7", "snowflake", "grant", "--force", "--node=1", f"--layout={layout}")


def faked(**settings):
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    return os.environ | settings | {"LD_PRELOAD": str(library),
                                    "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


def text_key(text):
    return "text", text.encode().hex()


def now_ms():
    return time.time_ns() // 10**6


def last_id_at(ms):
    return str(uuid.UUID(f"{ms:012x}7fffbfffffffffffffff"))


class Calls:
    # Whether a wait could hold up other work: Rust has only the kernel's threads.
    shares_threads = True

    @classmethod
    def setUpClass(cls):
        cls.command = COMMANDS[cls.__name__.lower()]
        cls.ask = cls.enterClassContext(Driver(cls.command))

    def refused(self, number, *words, ask=None, text=None):
        with self.assertRaises(Refused) as caught:
            (ask or self.ask)(*words)
        self.assertEqual(caught.exception.text, text or strerror(number).decode())
        # Python's ValueError has no number.
        self.assertIn(caught.exception.errno, (number, 0))

    def rising(self, ids, count):
        self.assertEqual(len(ids), count)
        self.assertTrue(ids == sorted(set(ids)))

    def others_ran(self):
        if self.shares_threads:
            self.assertGreater(int(self.ask("ticks")[0]), 2)

    def test_every_form_is_in_one_order(self):
        start = now_ms() - 100
        ids = self.ask("id") + self.ask("batch", 1300) + self.ask("text")
        [ulid] = self.ask("ulid")
        self.assertRegex(ulid, "^[0-7][0-9A-HJKMNP-TV-Z]{25}$")
        ids += self.ask("parse", ulid)[:1] + self.ask("batch", 0) + self.ask("id")
        self.rising(ids, 1304)
        parsed = [uuid.UUID(id) for id in ids]
        self.assertEqual(ids, [str(id) for id in parsed])
        self.assertEqual({id.version for id in parsed}, {7})
        self.assertTrue(start <= parsed[0].int >> 80 <= parsed[-1].int >> 80 <= now_ms())

    def test_parse(self):
        for text in ID, ID.upper(), f'"{{{ID}}}"', ID.replace("-", ""), ULID.lower():
            self.assertEqual(self.ask("parse", text), [ID, ULID])
        for text in ID[:-1], ID + "\0", ID[:-1] + "\u0166", ID * 50:
            self.refused(errno.EINVAL, "parse", text)
        self.refused(errno.ERANGE, "parse", "8" + ULID[1:])

    def test_time(self):
        for id, kind in (ID, "uuid"), (ULID, "uuid"), (V4, "ulid"):
            self.assertEqual(self.ask("time", id, kind), [str(ID_MS)])
        for id in V4, ID.replace("-98c4", "-d8c4"), ID.replace("-98c4", "-18c4"):
            self.refused(errno.ENOMSG, "time", id, "uuid", text=(
                f"{NOT_V7}: for the time of another generator's ULID, {self.for_any_ulid}"))

    def test_public_ids(self):
        for key in ("bytes", KEY), text_key(KEY), text_key(f" \t{KEY.upper()}\r\n\r\n"):
            for id, public in PUBLIC_IDS.items():
                self.assertEqual(self.ask("encrypt", *key, id), [public])
                self.assertEqual(self.ask("decrypt", *key, public), [id])
        self.assertNotEqual(self.ask("encrypt", "bytes", KEY[::-1], ID), [PUBLIC_IDS[ID]])
        self.refused(errno.ENOMSG, "encrypt", "bytes", KEY, V4, text=NOT_V7)
        self.refused(errno.EBADMSG, "decrypt", "bytes", KEY, ID)

    def test_a_bad_key_is_refused_and_not_shown(self):
        self.refused(errno.EKEYREJECTED, "encrypt", "bytes", "5a" * 16, ID)
        for text in KEY[:16], KEY[:-1], KEY + "0", KEY[:-1] + "g", KEY + "\0", "5a" * 16, "\n":
            with self.assertRaises(Refused) as caught:
                self.ask("encrypt", *text_key(text), ID)
            self.assertIn(caught.exception.errno, (errno.EKEYREJECTED, 0))
            self.assertRegex(caught.exception.text, "^invalid key: .")
            self.assertNotRegex(caught.exception.text, "[0-9a-f]{6}")

    def test_bounds(self):
        us = ID_MS * 1000
        for since, until in (us, us + 2000), (us - 999, us + 1001):
            self.assertEqual(self.ask("bounds", since, until, "uuid"),
                             ["017f22e2-79b0-7000-8000-000000000000",
                              "017f22e2-79b1-7fff-bfff-ffffffffffff"])
        self.assertEqual(self.ask("bounds", us, us + 1000, "ulid"),
                         ["017f22e2-79b0-0000-0000-000000000000",
                          "017f22e2-79b0-ffff-ffff-ffffffffffff"])
        self.refused(errno.EINVAL, "bounds", us, us, "uuid")
        self.refused(errno.ERANGE, "bounds", -10**6, us, "uuid")

    def test_past_ids_sort_as_their_times_do(self):
        times = [ID_MS * 1000 + us for us in range(-1200, 1200)]
        random.Random(7).shuffle(times)
        made = sorted(zip(self.ask("at", *times), times))
        self.assertEqual([us for _, us in made], sorted(times))
        for id, us in made[::100]:
            self.assertEqual(self.ask("time", id, "uuid"), [str(us // 1000)])
        self.refused(errno.ERANGE, "at", -10**6)

    def test_calls_for_one_past_time_rise(self):
        for us in 0, ID_MS * 1000 + 999:
            self.rising(self.ask("at", *[us] * 1500) + self.ask("at", us), 1501)

    def test_decode_snowflake(self):
        self.assertEqual(self.ask("decode", FLAKE, "discord"), [str(FLAKE_MS), "32", "7"])
        self.assertEqual(self.ask("decode", 2**64 - 1, "Discord"),
                         [str(1420070400000 + 2**42 - 1), "1023", "4095"])
        self.refused(errno.ERANGE, "decode", 2**63, "twitter")
        with self.assertRaisesRegex(Refused, "invalid layout.*needs time=, node="):
            self.ask("decode", FLAKE, "time=41")

    def test_snowflake_bounds(self):
        us, lowest = FLAKE_MS * 1000, FLAKE >> 22 << 22
        for since, until in (us, us + 2000), (us - 999, us + 1001):
            self.assertEqual(self.ask("range", since, until, "discord"),
                             [str(lowest), str(lowest + 2**23 - 1)])
        self.assertEqual(self.ask("range", -10**6, 10**16, "discord"), ["0", str(2**64 - 1)])
        self.refused(errno.EINVAL, "range", us, us, "discord")
        self.refused(errno.ERANGE, "range", 0, 10**6, "discord")
        with self.assertRaisesRegex(Refused, "invalid layout"):
            self.ask("range", 0, us, "nonsense")

    @unittest.skipIf(MODULE and not GUEST, "needs a guest")
    def test_the_lead(self):
        """IDs are made while the clock is an hour fast, and then it is put right."""
        self.assertEqual(self.ask("lead"), ["0"])
        if MODULE:
            ask, step = self.ask, lambda s: time.clock_settime(0, time.time() + s)
            self.addCleanup(run, "uuid7", "reset")
            step(3600)
            ask("id")
            step(-3600)
        else:
            file = Path(self.enterContext(tempfile.TemporaryDirectory()), "faketime")
            file.write_text("+1h")
            ask = self.enterContext(Driver(self.command, env=faked(
                FAKETIME_TIMESTAMP_FILE=str(file), FAKETIME_NO_CACHE="1")))
            ask("id")
            file.write_text("+0")
        self.assertAlmostEqual(int(ask("lead")[0]), 3_300_000, delta=300_001)

    def test_a_wait_under_libfaketime(self):
        """The fake clock reaches IDs only without the module."""
        with Driver(self.command, env=faked(FAKETIME="-1h")) as ask:
            ms = uuid.UUID(ask("id")[0]).int >> 80
            self.assertAlmostEqual(now_ms() - ms, 0 if MODULE else 3_600_000, delta=600_000)
            seen = last_id_at(ms + 50)
            self.assertGreater(ask("after", seen, 60000)[0], seen)

    def test_backend(self):
        name, order, *reason = self.ask("backend")
        if MODULE:
            self.assertEqual((name, order, reason), ("device", "host", []))
            self.ask("require")
            return
        self.assertEqual(name, "process")
        self.assertIn(order, ("clock", "process"))
        self.assertEqual(" ".join(reason), strerror(errno.ENOENT).decode())
        self.refused(errno.ENOENT, "snowflake", 0)
        with Driver(self.command) as ask:
            for command in "require", "id", "text", "ulid", "batch 1":
                self.refused(errno.ENOENT, command, ask=ask)

    def test_after(self):
        self.assertGreater(self.ask("after", ID, 0)[0], ID)
        self.refused(errno.ENOMSG, "after", V4, 0, text=NOT_V7)
        # If it waited out this hour, the test's own time limit would end it.
        self.refused(errno.ETIMEDOUT, "after", last_id_at(now_ms() + 10**7), 3600000)
        seen = last_id_at(now_ms() + (1500 if GUEST else 500))
        self.rising([seen, *self.ask("after", seen, "none")], 2)
        self.others_ran()
        self.assertGreater(now_ms(), uuid.UUID(seen).int >> 80)

    def test_threads(self):
        count = 300 if GUEST else 5000
        calls = [call.split(",") for call in self.ask("in_threads", count)]
        self.assertEqual(len({id for _, _, id in calls}), 4 * count)
        # newest[n] is the highest ID of the first n calls to end.
        newest = [""]
        for _, _, id in sorted(calls, key=lambda call: int(call[1])):
            newest.append(max(newest[-1], id))
        self.assertEqual([id for start, _, id in calls if id <= newest[int(start)]], [])

    @unittest.skipUnless(GUEST, "needs a guest")
    def test_snowflakes(self):
        grant("twitter")
        ids = self.ask("snowflake", "none") + self.ask("snowflakes", 0, 0)
        ids += self.ask("snowflakes", 5000, 60000)
        self.rising([int(id) for id in ids], 5001)
        self.assertEqual({int(id) >> 12 & 1023 for id in ids}, {1})

    @unittest.skipUnless(GUEST, "needs a guest")
    def test_waiting_for_snowflakes(self):
        grant(SLOW_LAYOUT)
        for timeout_ms in 0, 300:
            self.refused(errno.ETIMEDOUT, "snowflakes", 10**5, timeout_ms)
        ids = [int(id) for id in self.ask("snowflakes", 300, "none")]
        self.others_ran()
        self.rising(ids, 300)
        self.assertEqual({id >> 63 for id in ids}, {1})
        if self.shares_threads:
            self.assertEqual(len(set(self.ask("race", 50))), 50)


class Python(Calls, unittest.TestCase):
    for_any_ulid = "pass any_ulid=True"


class Asyncio(Python):
    pass


class Go(Calls, unittest.TestCase):
    for_any_ulid = "call ULIDTime"

    def test_cancelling_ends_a_wait(self):
        self.assertEqual(self.ask("cancel", last_id_at(now_ms() + 10**7)), ["true"])


class Rust(Calls, unittest.TestCase):
    for_any_ulid = "call ulid_time"
    shares_threads = False

    def test_debug_hides_a_key(self):
        self.assertEqual(" ".join(self.ask("debug", "bytes", KEY)), "Key { .. }")

    def test_serde(self):
        for json in f'"{ID}"', f'"{ULID}"':
            self.assertEqual(self.ask("serde", json), [f'"{ID}"'])
        for json in '"nonsense"', "7", "null":
            self.assertEqual(self.ask("serde", json)[0], "refused")


class Node(Calls, unittest.TestCase):
    for_any_ulid = "pass { anyUlid: true }"

    def outcomes(self, *calls):
        """Of each call from CommonJS: "ok", or its error."""
        return run("node", "-e", f"""
            const lib = require("libuuid7");
            const show = ({{ reason }}) => console.log(
                reason ? `${{reason.code ?? reason.name}} ${{reason.message}}` : "ok");
            Promise.allSettled([{", ".join(f"async () => {call}" for call in calls)}]
                .map((call) => call())).then((all) => all.forEach(show));""", cwd=OUT / "node").splitlines()

    def test_bad_arguments(self):
        calls = {
            "lib.uuid7Batch(-1)": "RangeError", "lib.uuid7Batch(1.5)": "RangeError",
            "lib.snowflakes('1')": "RangeError", f"lib.uuid7After('{ID}')": "RangeError",
            "lib.timeOf(7)": "EINVAL", f"lib.timeOf('{V4}')": "ENOMSG",
            "lib.bounds(new Date(NaN), new Date())": "ERANGE",
            "lib.snowflakeBounds(new Date(NaN), new Date(), 'twitter')": "ERANGE",
            "lib.uuid7At(new Date(NaN))": "ERANGE", "lib.uuid7At(2 ** 48)": "ERANGE",
            "lib.uuid7At(1e300)": "ERANGE", "lib.uuid7At('2020')": "TypeError",
            f"lib.decodeSnowflake({FLAKE}, 'discord')": "RangeError",
            f"lib.decodeSnowflake({FLAKE}n, 'discord')": "ok",
            "lib.decodeSnowflake('', 'discord')": "TypeError",
            "lib.decodeSnowflake(-1n, 'discord')": "ERANGE",
            "lib.decodeSnowflake(1n << 64n, 'discord')": "ERANGE",
            "lib.decodeSnowflake(1n)": "EINVAL",
            "lib.bounds(0, 1.6e9)": "TypeError",
            "lib.snowflakeBounds(0, 1.6e9, 'twitter')": "TypeError",
            "lib.bounds(new Date(0), new Date(), true)": "TypeError",
            "lib.bounds(new Date(0), new Date(), { any_ulid: true })": "TypeError",
            f"['{ID}'].map(lib.timeOf)": "ok",
            f"lib.toUuid(' '.repeat(99) + '{ID}')": "ok",
            **{f"lib.toUuid('{ID}'.padEnd({length}) + '\\u{{1f600}}')": "EINVAL"
               for length in range(54, 66)},
            "new lib.Key()": "TypeError", "new lib.Key(new Uint16Array(16))": "TypeError",
            "new lib.Key('')": "EKEYREJECTED", f"new lib.Key(Buffer.from('{KEY}\\n'))": "ok",
            f"new lib.Key('{KEY}').decrypt('{ID}')": "EBADMSG",
            f"new lib.Key('{KEY}').decrypt()": "EINVAL"}
        self.assertEqual({call: line.split()[0]
                          for call, line in zip(calls, self.outcomes(*calls))}, calls)

    def test_a_time_in_the_style_of_other_packages_is_refused(self):
        self.assertEqual(
            self.outcomes("lib.ulid(1469918176385)", "lib.ulid(1469918176385, Math.random)",
                          "lib.uuid7({ msecs: 0 })", "lib.uuid7(new Date())",
                          "lib.uuid7({ msecs: 0 }, Buffer.alloc(16), 0)"),
            ["TypeError ulid() takes no time: call toUlid(uuid7At(time))"] * 2 +
            ["TypeError uuid7() takes no time: call uuid7At(time)"] * 3)

    def test_other_arguments_of_those_packages_are_refused(self):
        calls = {
            "lib.uuid7(undefined, Buffer.alloc(16))": "buffer",
            "lib.uuid7(null, [], 0)": "buffer", "lib.uuid7({}, new Uint8Array(16))": "buffer",
            "lib.uuid7(Buffer.alloc(16))": "buffer",
            "lib.uuid7At(new Date(), Buffer.alloc(16))": "buffer",
            "lib.uuid7({ random: Buffer.alloc(16) })": "random", "lib.uuid7({ seq: 0 })": "random",
            "lib.uuid7({ rng() {} })": "random", "lib.ulid(undefined, Math.random)": "random",
            "lib.ulid(1600000000000n)": "time", "lib.ulid('1600000000000')": "time",
            "lib.uuid7('2020-09-13T12:26:40Z')": "time", "lib.uuid7({ toMillis() {} })": "time",
            "lib.uuid7Batch(2, new Date())": "time"}
        for (call, what), line in zip(calls.items(), self.outcomes(*calls), strict=True):
            self.assertRegex(line, rf"^TypeError \w+\(\) takes no {what}", call)

    def test_a_time_in_another_unit_is_refused(self):
        for line in self.outcomes(*(f"lib.uuid7At({ID_MS} * {unit})" for unit in (1e-3, 1e3, 1e6))):
            self.assertRegex(line, "^ERANGE .*milliseconds")
        self.assertEqual(self.outcomes(f"lib.uuid7At(new Date({ID_MS // 1000}))",
                                       "lib.uuid7At(0)", "lib.uuid7At(1e10)"), ["ok"] * 3)

    def test_no_printed_form_shows_a_key(self):
        forms = [run("node", "-p", f"""
            const key = new (require("libuuid7").Key)("{secret}");
            [util.inspect(key, {{ showHidden: true, depth: 9, getters: true }}),
             JSON.stringify(key), String(key), v8.serialize(key).toString("hex")].join()""",
                     cwd=OUT / "node") for secret in (KEY, KEY[::-1])]
        self.assertRegex(forms[0], r"^Key {},{},")
        self.assertEqual(*forms)

    def test_a_callback_or_an_orms_default_is_not(self):
        self.assertEqual(self.outcomes(
            "[Date.now(), new Date(), { msecs: 1 }, null].map(lib.ulid)",
            "Array.from({ length: 2 }, lib.uuid7)", "lib.ulid(2)", "lib.uuid7({})",
            "lib.uuid7(new (class Row { get msecs() { return 1; } })())",
            "lib.uuid7({ seq: 1, name: 'a row' })", "lib.uuid7({ url: '/' }, () => {})",
            f"lib.uuid7('{ID}')", "[1, 2].map(lib.uuid7Batch)",
            "[new Date()].map(lib.uuid7At)"), ["ok"] * 10)

    @unittest.skipUnless(GUEST, "needs a guest")
    def test_a_worker_can_be_ended_while_it_waits_for_snowflakes(self):
        grant(SLOW_LAYOUT)
        self.assertEqual(run("node", "-e", """
            const worker = new worker_threads.Worker(`
                require("libuuid7").snowflakes(1e6);
                require("worker_threads").parentPort.postMessage(0)`, { eval: true });
            worker.on("message", () => worker.terminate().then(
                () => console.log(require("libuuid7").uuid7()[14])));
            """, cwd=OUT / "node").strip(), "7")


tap.main()
