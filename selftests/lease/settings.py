#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests the lease agent's command line and configuration file."""

import os
import re
from pathlib import Path

import tap
from hosts import BUILD, SAMPLES, Case, fields

SHIPPED = BUILD / "bin/uuid7-lease"
EXAMPLE = Path(os.environ["UUID7_SRC"]) / "tools/lease/lease.conf"
FILE = "--layout twitter --node 2 --state /nonexistent/lease"
ETCD = "--layout twitter --etcd http://127.0.0.1:1"


class Settings(Case):
    def setUp(self):
        super().setUp()
        self.host = self.standin("a")
        self.state = self.folder / "my#lease"
        self.clean = (f"layout = discord\nnode = 9\nstate = {self.state}\n"
                      "term = 2h\nmax-skew = 1d\n")

    def with_file(self, text, *options):
        path = self.folder / "lease.conf"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        self.host.load()
        return self.host.once("--config", path, "--init", *options)

    def outcome(self):
        record, info = fields(self.state.read_text()), self.host.info()
        self.state.unlink()
        return record["layout"], record["node"], info.until_ms - info.from_ms

    def test_file_as_people_save_it(self):
        clean = self.clean
        for text in (clean, clean.rstrip(), "\ufeff" + clean,
                     clean.replace("\n", "\r\n"), clean.replace("\n", "\r"),
                     clean.replace(" = ", "="), clean.replace(" = ", "\t=\t"),
                     clean.replace("\n", "  # why\n\n; note\n  "),
                     re.sub(r"= (.*)", r'= "\1" # why', clean),
                     re.sub(r"= (.*)", r"= '\1'", clean),
                     re.sub(r"(?m)^(?=\w)", "--", clean),
                     f"version = 1\n{clean}version = 1\n",
                     clean.replace("max-skew", "MAX_SKEW"),
                     clean.replace("discord", "Discord"),
                     clean.replace("2h", "120 minutes").replace("= 9", "= 009")):
            with self.subTest(text):
                self.succeeds(self.with_file(text))
                self.assertEqual(self.outcome(), ("discord", "9", 7_200_000))

    def test_sample_of_version_1_opens(self):
        self.succeeds(self.with_file((SAMPLES / "lease-v1.conf").read_text(),
                                     "--state", self.state))
        self.assertEqual(self.outcome(), ("discord", "9", 7_200_000))

    def test_command_line_wins(self):
        self.succeeds(self.with_file(self.clean, "--node", "3", "--term", "1h"))
        self.assertEqual(self.outcome(), ("discord", "3", 3_600_000))
        self.succeeds(self.with_file("etcd = http://127.0.0.1:1\nlayout=twitter",
                                     "--state", self.state, "--node", "1"))
        self.assertEqual(self.outcome(), ("twitter", "1", 60_000))

    def test_mistakes_in_the_file(self):
        for line, text in (("nod = 3", "the settings are"),
                           ("force = yes", "the settings are"),
                           ("version = 2", "only version 1"),
                           ("node = 3", "set twice"),
                           ("prefix /a/", "name = value"),
                           ("prefix =", "empty"),
                           ('prefix = "/a', "quotes"),
                           ("prefix = \u201c/a\u201d", "ASCII"),
                           ("timeout =\u00a03s", "not ASCII"),
                           ("timeout = 3", "not a duration"),
                           ("cert = client.pem", "must start with /")):
            with self.subTest(line):
                done = self.with_file(f"{self.clean}\r\n{line}\n")
                self.fails(done, 2, f"lease.conf: line 7: {line}: ")
                self.assertIn(text, done.stderr)
        self.fails(self.with_file(self.clean.encode("utf-16")), 2, "UTF-8")
        self.fails(self.with_file("#" * 65537), 2, "64 KiB")
        self.fails(self.host.once("--config", self.folder / "no"), 2, "No such")
        self.assertFalse(self.state.exists())

    def test_mistakes_on_the_command_line(self):
        # Without the module, a mistake that the agent accepted could still do no
        # harm.
        self.host.control("unload")
        for words, text in (
                ("", "no layout"),
                ("--layout twitter", "one of --state"),
                (f"{ETCD} --state /a", "one of --state"),
                ("--layout twitter --state /a", "never guessed"),
                (f"{FILE} --node 1024", "does not fit"),
                (f"{FILE} --node 18446744073709551615", "does not fit"),
                (f"{FILE} --node -1", "--node -1: "),
                (f"{FILE} --layout facebook", "not twitter"),
                (f"{FILE} --term 999ms", "1s to 24h"),
                (f"{FILE} --term 5s --layout time=30,node=4,sequence=4,"
                 "epoch=2020-01-01,unit=1000", "10 of the layout's"),
                (f"{FILE} --not-before 2030-01-01T00:00:00", "offset"),
                (f"{FILE} extra", "unexpected argument extra"),
                (f"{FILE} --nope", "--help"),
                (f"{FILE} --ter 30s", "--term in full"),
                (f"{ETCD} --init", "for a state file"),
                (f"{ETCD} --cert /a", "both --cert and --key"),
                (f"{ETCD} --cacert /a", "must start with https://"),
                (f"{ETCD} --etcd 127.0.0.1:1", "http:// or https://"),
                (f"{ETCD} --etcd file:///a", "http:// or https://"),
                (f"{ETCD} --etcd http://me:word@127.0.0.1:1", "password"),
                (f"{ETCD} --etcd ,", "no endpoint"),
                (ETCD + ",http://127.0.0.1:1" * 9, "more than 9")):
            with self.subTest(words):
                self.fails(self.host.once(*words.split()), 2, text)

    def test_example_names_every_setting(self):
        usage = self.host.run([SHIPPED, "--help"])
        self.succeeds(usage)
        listed = usage.stdout.split("Settings")[1].split("Options")[0]
        lines = re.findall(r"(?m)^#(\w.*)", EXAMPLE.read_text())
        self.assertCountEqual([line.split()[0] for line in lines],
                              re.findall(r"(?m)^  --([\w-]+)", listed))
        self.fails(self.with_file(EXAMPLE.read_text()), 2, "no layout")
        self.succeeds(self.with_file("\n".join(lines), "--state", self.state))


tap.main()
