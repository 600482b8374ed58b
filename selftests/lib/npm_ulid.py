#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests that the npm package "ulid" reads our ULIDs, and that we read its.

A host fetches the package into the cache. A guest finds it there, and adds the
lines of /dev/ulid.
"""

import ctypes
import json
import os
import shutil
import subprocess
import time
import unittest
import uuid
from pathlib import Path

import tap

VERSION = "3.0.1"
CACHE = Path(os.environ.get("UUID7_CACHE")
             or Path(os.environ["UUID7_BUILD"], "cache"))
FOLDER = CACHE / f"npm-ulid-{VERSION}"
PACKAGE = FOLDER / "node_modules/ulid"
FORMAT_ULID, SIZE_ULID, ANY_ULID = 3, 27, 1

lib = ctypes.CDLL("libuuid7.so.1")


def node(expression, values):
    script = (f"const ulid = require(process.argv[1]);"
              f"console.log(JSON.stringify(JSON.parse(process.argv[2])"
              f".map(x => {expression})))")
    return json.loads(subprocess.check_output(
        ["node", "-e", script, PACKAGE, json.dumps(values)]))


def parse(text):
    raw = ctypes.create_string_buffer(16)
    assert lib.uuid7_parse(text.encode(), ctypes.c_size_t(len(text)), raw) == 0
    return raw.raw


def our_ulid():
    raw = ctypes.create_string_buffer(16)
    text = ctypes.create_string_buffer(SIZE_ULID)
    assert lib.uuid7_fill(raw, ctypes.c_size_t(1)) == 0
    assert lib.uuid7_format(raw, FORMAT_ULID, text, ctypes.c_size_t(SIZE_ULID)) == 0
    return text.value.decode()


class Ulid(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if shutil.which("npm") and not PACKAGE.exists():
            subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--no-audit",
                            "--fetch-retries=0", "--fetch-timeout=20000", "--prefix",
                            FOLDER, "--cache", FOLDER / "cache", f"ulid@{VERSION}"])
        if not (shutil.which("node") and PACKAGE.exists()):
            raise unittest.SkipTest("needs Node.js, and npm's ulid in the cache")

    def test_it_reads_ours(self):
        start_ms = time.time_ns() // 10**6
        ours = [our_ulid() for _ in range(200)]
        if os.path.exists("/dev/ulid"):
            with open("/dev/ulid") as device:
                ours += [device.readline().rstrip() for _ in range(200)]
        end_ms = time.time_ns() // 10**6
        answers = node("[ulid.isValid(x), ulid.decodeTime(x), ulid.ulidToUUID(x)]", ours)
        for text, (valid, ms, as_uuid) in zip(ours, answers, strict=True):
            self.assertTrue(valid)
            self.assertTrue(start_ms <= ms <= end_ms)
            self.assertEqual(uuid.UUID(as_uuid).bytes, parse(text))
            self.assertEqual(uuid.UUID(as_uuid).version, 7)

    def test_we_read_its(self):
        times = [1, 1645557742000, 2**48 - 1]
        for ms, text in zip(times, node("ulid.ulid(x)", times), strict=True):
            found = ctypes.c_uint64()
            self.assertEqual(lib.uuid7_time(parse(text), ANY_ULID, ctypes.byref(found)), 0)
            self.assertEqual(found.value, ms)


tap.main()
