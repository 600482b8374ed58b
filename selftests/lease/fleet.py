#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests the agent against a real etcd, and against servers that are not etcd."""

import errno
import http.server
import json
import shutil
import subprocess
import tempfile
import time
import unittest.mock
from pathlib import Path

import tap
from hosts import HOUR, PATIENCE, SAMPLES, Case, layout
from servers import (FAR_MS, LOOPBACK, Etcd, code, link_to, record,
                     reserve_port, serving)


def make_certificates(folder):
    for name, signer, *more in (
            ("ca", None), ("other", None), ("server", "ca"), ("client", "ca"),
            ("named", "ca", "-subj", "/CN=someone"),
            ("server-only", "ca", "-addext", "extendedKeyUsage=serverAuth")):
        signed = ["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key", "-addext",
                  f"subjectAltName=IP:{LOOPBACK}", *more] if signer else []
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/O={name}",
                        "-keyout", f"{name}.key", "-out", f"{name}.pem", *signed],
                       cwd=folder, check=True, capture_output=True)


class Fleet(Case):
    @classmethod
    def setUpClass(cls):
        cls.keys = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        make_certificates(cls.keys)
        cls.etcd = cls.enterClassContext(cls.server("server"))

    @classmethod
    def server(cls, name):
        return Etcd(tls=True, options=[
            f"--cert-file={cls.keys}/{name}.pem", "--client-cert-auth",
            f"--key-file={cls.keys}/{name}.key",
            f"--trusted-ca-file={cls.keys}/ca.pem"])

    def setUp(self):
        super().setUp()
        self.prefix = f"/{self.id()}/"

    def member(self, name, *options):
        """Returns a stand-in host that leases from this test's prefix in etcd."""
        return self.standin(name, "--layout", layout(), "--timeout", "1m",
                            "--etcd", self.etcd.urls[0], "--prefix", self.prefix,
                            *options)

    def node(self, host, *options):
        """Runs the agent once, and returns the node that the host then has."""
        self.succeeds(host.once(*options))
        return host.info().node

    def plant(self, records):
        """Writes records straight into etcd, under this test's prefix."""
        self.etcd.put({f"{self.prefix}{key}": value
                       for key, value in records.items()})

    def tls(self, ca="ca", client="client"):
        return ["--etcd", f"https://{LOOPBACK}:{self.etcd.tls_ports[0]}",
                "--cacert", self.keys / f"{ca}.pem",
                "--cert", self.keys / f"{client}.pem",
                "--key", self.keys / f"{client}.key"]

    def test_node_is_kept_across_restart_and_reboot(self):
        a, b = self.member("a"), self.member("b")
        node = self.node(a)
        self.assertNotEqual(self.node(b), node)
        self.assertEqual((self.node(a), a.info().lead_ms), (node, 0))
        until_ms = a.info().until_ms
        a.load()
        self.assertEqual((self.node(a), a.info().from_ms), (node, until_ms))

    def test_gone_node_is_the_last_resort_and_goes_on_from_its_record(self):
        ahead_ms = int(time.time() + 200) * 1000
        self.plant({f"nodes/{node:02}": record(1, FAR_MS) for node in range(14)}
                   | {"nodes/14": record(ahead_ms, 1)})
        self.assertEqual(self.node(self.member("a")), 15)
        b = self.member("b")
        self.assertEqual((self.node(b), b.info().from_ms), (14, ahead_ms))
        self.fails(self.member("c").once(), 1, "all 16 nodes")

    def test_fixed_node_that_is_held(self):
        self.assertEqual(self.node(self.member("a"), "--node", "2"), 2)
        self.fails(self.member("b").once("--node", "2", "--force"), 1,
                   "node 2: no grant; the node is held by a")

    def test_other_layout_is_refused(self):
        self.node(self.member("a", "--layout", "twitter"))
        before = self.etcd.get(self.prefix)
        b = self.member("b", "--layout", "discord")
        self.fails(b.once("--force"), 3, "uses layout twitter")
        self.assertEqual(self.etcd.get(self.prefix), before)
        self.node(b, "--prefix", f"{self.prefix}other\\%s")
        self.assertIn("other\\%s/fleet", self.etcd.get(self.prefix))

    def test_samples_of_version_1_open(self):
        self.plant(json.loads((SAMPLES / "etcd-v1.json").read_text()))
        host = self.member("sample", "--layout", "twitter")
        self.assertEqual((self.node(host), host.info().from_ms),
                         (2, 1767225600000))

    def test_unreadable_records_are_left_alone(self):
        bad = {f"nodes/{node:02}": text for node, text in enumerate(
            ["", "\0", "x" * 5000, record(1, 1) + "\n", record(-1, 1),
             record(1 << 60, 1), record(1, 1).replace(" 1 ", " 2 ")] * 2)}
        self.plant(bad | {"nodes/14": "?", "nodes/1": "?", "nodes/x": "?"})
        self.assertEqual(self.node(self.member("a")), 15)
        self.fails(self.member("b").once("--node", "6"), 3, "another version")
        self.assertLessEqual(bad.items(), self.etcd.get(self.prefix).items())
        self.plant({"fleet": "uuid7-fleet 2"})
        self.fails(self.member("c").once(), 3, "fleet in etcd is damaged")

    def test_implausible_clock_writes_no_record(self):
        host = self.member("a")
        for error, text in ((HOUR, "ahead of etcd's"), (-HOUR, "behind etcd's")):
            host.set_clock(error)
            self.fails(host.once(), 1, text)
        self.assertEqual(self.etcd.records(self.prefix), {})
        self.node(host, "--max-skew", "2h")

    def test_rival_between_read_and_write(self):
        a, b = self.member("a", "--node", "2"), self.member("b", "--node", "2")
        self.node(self.member("founder", "--node", "1"))
        link = self.enterContext(link_to(self.etcd.ports[0]))
        link.before_write = b.once
        self.fails(a.once("--etcd", link.url), 1, "held by b")
        self.assertEqual((a.info().error, b.info().error), (errno.ENODATA, 0))

    def test_write_without_a_reply_is_not_granted(self):
        host = self.member("a")
        node, until_ms = self.node(host), host.info().until_ms
        link = self.enterContext(link_to(self.etcd.ports[0]))
        link.deaf = True
        host.start("--etcd", link.url)
        host.says("unreachable")
        self.assertEqual(host.info().until_ms, until_ms)
        link.deaf = False
        host.says("leased")
        self.assertEqual(host.info().node, node)
        self.assertGreater(host.info().from_ms, until_ms)

    def test_twins_end_on_two_nodes(self):
        for noticed in (True, False):
            self.prefix += f"{noticed}/"
            a, b = (self.member("twin", "--term", "1s") for _ in range(2))
            self.node(a)
            shutil.copy(a.folder / "kernel", b.folder / "kernel")
            for host in (a, b):
                if noticed:
                    host.control("fork")
                    host.draw()
                host.start()
            a.expect(lambda: not a.info().error and not b.info().error and
                     a.info().node != b.info().node, "a node each")

    def test_dead_endpoints_are_passed_over(self):
        dead = f"http://{LOOPBACK}:{reserve_port(self.etcd)}"
        self.node(self.member("a"), "--etcd",
                  f"{dead}, " * 8 + f"{self.etcd.urls[0]}/")
        self.fails(self.member("b").once("--etcd", dead), 1,
                   f"no grant; etcd is unreachable at {dead} (cannot connect)")

    def test_tls(self):
        host = self.member("a")
        self.fails(host.once(*self.tls()[:4]), 1, "unreachable")
        self.fails(host.once(*self.tls("other")), 1, "certificate")
        self.fails(host.once(*self.tls("absent")), 3, "cannot read")
        self.assertEqual(self.etcd.get(self.prefix), {})
        self.node(host, *self.tls())

    def test_server_certificate_that_the_gateway_cannot_use(self):
        self.etcd = self.enterContext(self.server("server-only"))
        self.fails(self.member("a").once(*self.tls()), 1,
                   "the server's certificate needs the clientAuth usage")

    def test_users_and_roles_are_refused_in_etcds_words(self):
        self.etcd = self.enterContext(self.server("server"))
        self.etcd.control("user", "add", "root:secret")
        self.etcd.control("auth", "enable")
        for client, words in (("client", "user name is empty"),
                              ("named", "HTTP status 400: CommonName of client")):
            done = self.member("a").once(*self.tls(client=client))
            self.fails(done, 1, words)
            self.assertIn("users and roles are not supported", done.stderr)
            self.assertNotIn("3.4", done.stderr)

    def test_memory_over_tls_in_a_large_fleet(self):
        self.etcd.occupy(self.prefix, 2047)
        host = self.member("a", "--layout", layout(11), "--term", "1s")
        host.start(*self.tls())
        host.says("node 2047: leased")
        host.renews()
        self.check_memory(host)


class Mishaps(Case):
    def member(self, etcd, name):
        return self.standin(name, "--layout", layout(0), "--etcd", etcd.urls[0],
                            "--term", "1s", "--timeout", "1m")

    def test_restore_from_a_backup(self):
        etcd = self.enterContext(Etcd())
        a, b = self.member(etcd, "a"), self.member(etcd, "b")
        etcd.put({"/uuid7/nodes/0": record(int(time.time() * 1000), 1)})
        etcd.control("snapshot", "save", self.folder / "backup")
        # With its slow clock, b would start at the old record's time, among a's
        # IDs.
        b.set_clock(-HOUR)
        for host in (a, b):
            host.draw()
        self.succeeds(a.once("--term", "1m"))
        a.serves()

        etcd.kill(0)
        shutil.rmtree(etcd.folder / "m0")
        etcd.control("snapshot", "restore", self.folder / "backup",
                     *etcd.cluster_options(0))
        etcd.start(0)
        etcd.await_health()
        self.fails(b.once("--not-before", "+1h"), 3, "too far ahead")
        self.succeeds(b.once("--not-before", "+3m"))
        self.assertGreaterEqual(b.info().from_ms, a.info().until_ms)
        b.serves()
        self.assertNotIn("not_before_ms=0", etcd.get("/uuid7/")["fleet"])

    def test_emptied_and_then_full(self):
        etcd = self.enterContext(Etcd(options=["--quota-backend-bytes=200000"]))
        host = self.member(etcd, "a")
        host.draw()
        host.start()
        host.serves()
        etcd.call("kv/deleterange", key=code("/"), range_end=code("0"))
        host.says("the record did not cover a grant")
        host.serves()
        ballast = json.dumps({"key": code("ballast"), "value": code("x" * 50000)})
        host.expect(lambda: not etcd.request(0, "POST", "/v3/kv/put", ballast),
                    "a full database")
        host.says("database space exceeded")
        host.refuses(errno.EKEYEXPIRED)


class Impostor(http.server.BaseHTTPRequestHandler):
    """Answers every request with server.reply, or never if its status is None."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.times.append(time.monotonic())
        status, body, location = self.server.reply
        if not status:
            self.rfile.read()
            return
        self.send_response(status)
        self.send_header("Location", location)
        self.end_headers()
        try:
            self.wfile.write(body.encode())
        except OSError:
            pass

    def log_message(self, *_):
        pass


class Impostors(Case):
    def setUp(self):
        super().setUp()
        self.server, self.bystander = (self.enterContext(serving(Impostor))
                                       for _ in range(2))
        for server in (self.server, self.bystander):
            server.times, server.reply = [], (500, "", "")
        self.host = self.standin("a", "--layout", "twitter", "--etcd",
                                 self.server.url, "--timeout", "1m")

    def test_no_grant_and_no_other_server(self):
        for name in ("http_proxy", "ALL_PROXY"):
            self.host.env[name] = self.bystander.url
        for status, body, text in (
                (404, "not found", "--enable-grpc-gateway"),
                (307, "", "status 307"),
                (502, "no upstream\nmore", "(HTTP status 502: no upstream)"),
                (200, "<html>", "no usable reply"),
                (200, "{}", "no usable reply"),
                (200, '{"header":{"revision":"1"},"responses":[{},{}]}',
                 "no usable reply"),
                (200, " " * 600_000, "larger than"),
                (503, '{"message":"no\\nREADY=1"}', "(no READY=1)")):
            with self.subTest(status=status, body=body[:40]):
                self.server.reply = status, body, self.bystander.url
                self.fails(self.host.once(), 1, text)
        self.server.reply = 200, "{}", ""
        with unittest.mock.patch.object(Impostor, "date_time_string", lambda _: ""):
            self.fails(self.host.once(), 1, "no Date header")
        self.server.reply = None, "", ""
        self.fails(self.host.once("--timeout", "100ms"), 1, "timed out")
        self.assertEqual(self.host.info().error, errno.ENODATA)
        self.assertEqual(self.bystander.times, [])

    def test_retries_back_off_and_are_logged_once(self):
        self.host.start()
        times = self.server.times
        self.host.expect(lambda: len(times) > 6, "retries")
        self.assertGreater(times[6] - times[5], 0.75)
        self.host.agent.terminate()
        self.assertEqual(self.host.agent.wait(PATIENCE), 0)
        self.assertLess(self.host.read("log").count("\n"), 3)


tap.main()
