#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests the shipped agent on the real module, in two guests.

Each guest's only way out is a forward to the loopback ports of the test's
etcd. One guest runs 6.1 and the other 6.12.
"""

import errno
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tap
from guest import Guest
from hosts import Case, GuestHost, layout
from machine import Machine
from scenarios import Scenarios
from servers import LOOPBACK, Etcd


def forwards(etcd):
    """Returns QEMU's options, and the endpoints as a guest sees them."""
    ends = [f"10.0.2.{100 + i}:2379" for i in range(len(etcd.ports))]
    # Forward to a command, since a forward to "tcp:" carries only one connection.
    options = [f"guestfwd=tcp:{end}-cmd:socat - TCP:{LOOPBACK}:{port}"
               for end, port in zip(ends, etcd.ports)]
    return ",".join(options), [f"http://{end}" for end in ends]


class Guests(Scenarios, Case):
    term, timeout = 2, 4

    @classmethod
    def setUpClass(cls):
        cls.etcd = cls.enterClassContext(Etcd(3))
        network, cls.urls = forwards(cls.etcd)
        share = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # QEMU ends with the thread that started it, so the pool must outlive the
        # guests.
        pool = cls.enterClassContext(ThreadPoolExecutor(2))
        boots = {name: pool.submit(Guest, Machine(
            kernel=kernel, cpus=1, cpu="qemu64", parameters="", network=network,
            shares=(share,)))
            for name, kernel in (("a", "6.12"), ("b", "6.1"))}
        cls.guests = {name: cls.enterClassContext(boot.result())
                      for name, boot in boots.items()}

    def host(self, name):
        host = GuestHost(name, Path("/tmp", self.id()), self.guests[name])
        host.set_clock(0)
        host.load()
        self.hosts.append(host)
        return host, self.urls

    def partition(self, host, cut):
        host.guest.qmp("set_link", name="net", up=not cut)

    def test_full_disk(self):
        host = self.loner()
        disk = host.folder / "disk"
        host.shell(f"mkdir {disk} && mount -t tmpfs -o size=64k disk {disk}")
        host.start("--init")
        host.serves()
        # A renewal frees a page for a moment, so this may take a few tries.
        host.expect(lambda: host.run(f"cat /dev/zero >>{disk}/ballast") and
                    "No space left" in host.read("log"), "a full disk")
        host.refuses(errno.EKEYEXPIRED)
        self.assertEqual(host.info().until_ms, self.record_ms(host))
        host.load()
        host.says("node 2: no grant; cannot write")
        self.assertEqual(host.info().error, errno.ENODATA)
        host.shell(f"rm {disk}/ballast")
        host.serves()

    def test_lease_replaces_a_plain_grant(self):
        host, urls = self.host("a")
        host.guest.load_module("snowflake_node=7")
        host.options = ["--etcd", urls[0], "--prefix", "/plain", "--layout",
                        "twitter", "--timeout", "1m"]
        self.fails(host.once("--node", "8"), 3, "issuing IDs as node 7")
        self.fails(host.run(["setpriv", "--reuid=65534", *host.command()]), 1,
                   "needs root")
        self.assertEqual(self.etcd.get("/plain/"), {})
        host.start()
        host.says("node 7: leased")
        self.assertLess(host.info().until_ms, 1 << 48)
        first = int(host.shell("head -n1 /dev/snowflake"))
        self.assertEqual(first >> 12 & 1023, 7)
        self.check_memory(host)

    def test_file_is_bound_to_the_machine_id(self):
        host, _ = self.host("a")
        command = (f"{host.program} --config /dev/null --once --layout twitter "
                   f"--node 2 --state {host.folder}/lease")

        def with_id(text, more=""):
            return host.run(["unshare", "-m", "sh", "-c",
                             "mount -t tmpfs etc /etc && "
                             f"echo {text} >/etc/machine-id && {command} {more}"])

        self.fails(with_id("uninitialized", "--init"), 3, "holds no id")
        self.succeeds(with_id("1" * 32, "--init"))
        self.assertNotIn("1" * 32, host.read("lease"))
        self.fails(with_id("2" * 32), 3, "written on another machine")
        self.succeeds(with_id("1" * 32))


class Clones(Case):
    """Tests that resume two guests from one snapshot of a running agent."""

    def clones(self, network, options, first=()):
        machine = Machine(root="ram", programs=GuestHost.PROGRAMS, cpus=1,
                          cpu="qemu64", memory=256, parameters="",
                          network=network, qemu=("-device", "vmgenid,guid=auto"))
        snapshot = self.folder / "snapshot"
        with Guest(machine) as guest:
            origin = GuestHost("origin", Path("/tmp/host"), guest)
            origin.options = ["--layout", layout(), "--term", "5s", *options]
            origin.start(*first)
            origin.says("leased")
            guest.save(snapshot)
        clones = []
        for _ in range(2):
            guest = self.enterContext(Guest(machine, snapshot=snapshot))
            guest.qmp("cont")
            clone = GuestHost("origin", origin.folder, guest)
            clone.options = origin.options
            clone.expect(lambda host=clone: host.info().forks, "the fork")
            clone.draw()
            clones.append(clone)
        self.hosts += clones
        self.addCleanup(self.hosts.clear)
        self.addCleanup(self.collect)
        return clones

    def test_fork_stops_a_file(self):
        for clone in self.clones(None, ["--node", "2", "--state", "/tmp/lease"],
                                 ["--init"]):
            clone.says("was cloned")
            clone.expect(lambda host=clone: host.read("log.status") == "3\n",
                         "exit status 3")
            clone.load()
            self.fails(clone.once(), 3, "was cloned")
            self.assertEqual(clone.ids(), [])

    def test_fork_with_etcd_ends_on_two_nodes(self):
        network, urls = forwards(self.enterContext(Etcd()))
        a, b = self.clones(network, ["--etcd", urls[0], "--max-skew", "1h"])
        a.expect(lambda: not a.info().error and not b.info().error and
                 a.info().node != b.info().node, "a node each")
        for clone in (a, b):
            clone.renews()
            clone.serves()


tap.main()
