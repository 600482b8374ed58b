#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Agreement with programs written by others: Python's uuid, libuuid, ksuid."""

import os
import subprocess
import uuid

import tap
from command import Case

GREGORIAN_MS = 12219292800000


def peer(*command):
    return subprocess.check_output(
        command, text=True, env={
            "TZ": "UTC0",
            "PATH": os.environ["PATH"]
        })


class Python(Case):
    def test_names(self):
        for space in "dns", "url", "oid", "x500":
            known = getattr(uuid, f"NAMESPACE_{space.upper()}")
            for kind, make in ("v3", uuid.uuid3), ("v5", uuid.uuid5):
                self.assertEqual(self.out("-t", kind, "--namespace", space,
                                          "--name", "bücher.example"),
                                 str(make(known, "bücher.example")))

    def test_v1_fields_both_ways(self):
        ids = [
            uuid.uuid1(node=0x0123456789ab, clock_seq=n * 163)
            for n in range(100)
        ]
        ids += map(uuid.UUID, self.lines("-t", "v1", "-n", "100", "--at", "1600-01-01"))
        found = self.objects("inspect", stdin="\n".join(map(str, ids)))
        for theirs, ours in zip(ids, found, strict=True):
            self.assertHas(ours, version=theirs.version,
                           clock_seq=theirs.clock_seq,
                           node=f"{theirs.node:012x}",
                           unix_ms=theirs.time // 10000 - GREGORIAN_MS)
        self.assertEqual(found[-1]["time"], "1600-01-01T00:00:00.0000000Z")


class Libuuid(Case):
    def test_it_reads_ours(self):
        ids = self.out("-t", "v1", "--at",
                       "2026-01-31T12:00:00.123456Z"), self.out("-t", "v4")
        rows = peer("uuidparse", "-n", "-o", "VARIANT,TYPE,TIME",
                    *ids).splitlines()
        self.assertRegex(rows[0],
                         "DCE +time-based +2026-01-31 12:00:00[,.]123456")
        self.assertRegex(rows[1], "DCE +random")

    def test_we_read_its(self):
        self.assertHas(self.inspect(peer("uuidgen", "--random")), version=4)
        text = peer("uuidgen", "--time").strip()
        theirs = peer("uuidparse", "-n", "-o", "TIME", text)
        self.assertEqual(self.inspect(text)["time"][:26],
                         theirs[:26].replace(" ", "T").replace(",", "."))

    def test_names(self):
        args = "--namespace", "@url", "--name", "https://example.org/?q=人"
        for kind, flag in ("v3", "--md5"), ("v5", "--sha1"):
            self.assertEqual(self.out("-t", kind, *args),
                             peer("uuidgen", flag, *args).strip())


class Ksuid(Case):
    def test_fields_both_ways(self):
        ids = peer("ksuid", "-n", "100").split() + self.lines(
            "-t", "ksuid", "-n", "100")
        theirs = peer("ksuid", "-f", "template", "-t",
                      "{{.String}} {{.Timestamp}} {{.Payload}}",
                      *ids).splitlines()
        for row, ours in zip(theirs, self.objects("inspect", *ids), strict=True):
            text, seconds, payload = row.split()
            self.assertHas(ours, canonical=text, payload_hex=payload.lower(),
                           unix_ms=(int(seconds) + 1400000000) * 1000)


tap.main()
