# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests of one or two hosts that meet faults while they hold leases.

faults.py runs them on stand-ins, and guests.py on the real module. A subclass
supplies host(), partition() and .etcd, a cluster of three. After each test,
Case.collect() looks for duplicate IDs.
"""

import errno
import itertools
import time

from hosts import HOUR, fields, layout

# The system calls with which a renewal uses its store or writes its log.
FILE_CALLS = ("unlinkat", "write", "fsync", "renameat")
ETCD_CALLS = ("sendto", "recvfrom", "write")


class Scenarios:
    term = timeout = 1

    def member(self, name, node_bits, *options):
        """Returns a host that is set up to lease from etcd, and is drawing IDs."""
        self.prefix = f"/{self.id()}/"
        host, urls = self.host(name)
        host.options = ["--layout", layout(node_bits), "--etcd", ",".join(urls),
                        "--prefix", self.prefix, "--term", f"{self.term}s",
                        "--timeout", f"{self.timeout}s", *options]
        host.draw()
        return host

    def pair(self):
        """Returns two hosts that are issuing IDs under leases from etcd."""
        hosts = self.member("a", 1), self.member("b", 1)
        for host in hosts:
            host.start()
        for host in hosts:
            host.serves()
        return hosts

    def loner(self):
        """Returns a host that is set up to use a state file, and is drawing IDs."""
        host, _ = self.host("a")
        host.options = ["--layout", layout(), "--node", "2", "--term",
                        f"{self.term}s", "--state", host.folder / "disk/lease"]
        host.draw()
        return host

    def record_ms(self, host):
        """Returns the time at which the host's stored lease ends."""
        if "--state" in host.options:
            return int(fields(host.read("disk/lease"))["until_ms"])
        record = self.etcd.records(self.prefix)[host.info().node]
        return int(record["until_ms"])

    def kill_at_each(self, host, calls):
        """Kills the agent at each use of each of these system calls in turn.

        Before each run the module is reloaded, with the clock behind the IDs so
        far. So only the stored record can prevent a duplicate.
        """
        host.set_clock(-HOUR)
        kills, granted_ms = 0, host.info().until_ms
        for call in (*host.KERNEL_CALLS, *calls):
            for nth in itertools.count(1):
                host.load()
                count = len(host.ids())
                done = host.run([
                    "strace", "-o", "/dev/null", "-e", f"trace={call}", "-e",
                    f"inject={call}:signal=KILL:when={nth}",
                    *host.command("--once", "--timeout", "1m")])
                if (info := host.info()).until_ms:
                    self.assertGreaterEqual(info.from_ms, granted_ms)
                    granted_ms = info.until_ms
                    self.assertLessEqual(granted_ms, self.record_ms(host))
                    host.expect(lambda: host.ids()[count:], "IDs")
                if done.returncode not in (-9, 137):
                    self.succeeds(done)
                    break
                kills += 1
        self.assertGreaterEqual(kills, 10)
        host.start()
        host.serves()

    def test_kill_at_each_step_with_a_file(self):
        host = self.loner()
        self.succeeds(host.once("--init"))
        self.kill_at_each(host, FILE_CALLS)

    def test_kill_at_each_step_with_etcd(self):
        host = self.member("a", 0)
        host.start()
        host.serves()
        host.kill()
        self.kill_at_each(host, ETCD_CALLS)

    def test_reload_with_the_clock_an_hour_back(self):
        a, b = self.pair()
        a.kill()
        node, record_ms = a.info().node, self.record_ms(a)
        a.set_clock(-HOUR)
        a.load()
        a.start()
        a.expect(lambda: not a.info().error, "a grant")
        a.serves()
        self.assertEqual(a.info().node, node)
        self.assertGreaterEqual(a.info().from_ms, record_ms)
        a.renews()
        b.serves()
        ids = a.ids()
        self.assertEqual(ids, sorted(ids))

    def test_reload_with_the_clock_an_hour_ahead(self):
        a, b = self.pair()
        a.set_clock(HOUR)
        a.load()
        a.says("no grant; the clock is implausible")
        self.assertEqual(a.info().error, errno.ENODATA)
        for record in self.etcd.records(self.prefix).values():
            self.assertLess(int(record["until_ms"]) / 1000, time.time() + 600)
        a.set_clock(0)
        a.expect(lambda: not a.info().error, "a grant")
        a.serves()
        b.serves()
        self.assertLess(a.info().lead_ms, 600_000)

    def test_reloads_with_a_file_and_the_clock_an_hour_off(self):
        host = self.loner()
        host.start("--init")
        for error in (0, -HOUR, HOUR, 0, HOUR):
            host.serves()
            host.set_clock(error)
            host.load()
            host.expect(lambda: not host.info().error, "a grant")
        host.serves()
        ids = host.ids()
        self.assertEqual(ids, sorted(ids))

    def test_paused_host_is_taken_over(self):
        a, b = self.member("a", 0), self.member("b", 0)
        a.start()
        a.serves()
        # After the pause, a's clock must still show a time before its grant's
        # end.
        a.set_clock(-HOUR)
        a.pause()
        try:
            b.start()
            b.serves()
        finally:
            a.resume()
        a.says("all 1 nodes")
        a.refuses(errno.EKEYEXPIRED)
        self.assertLess(max(a.ids()), min(b.ids()))
        b.kill()
        self.assertGreater(a.serves(), max(b.ids()))

    def test_lost_leader(self):
        hosts = self.pair()
        leader = self.etcd.leader()
        self.etcd.kill(leader)
        try:
            self.assertNotEqual(self.etcd.leader(), leader)
            for host in hosts:
                host.renews()
                host.renews()
                host.serves()
        finally:
            self.etcd.start(leader)
            self.etcd.await_health()

    def test_partition_longer_than_the_term(self):
        a, b = self.pair()
        self.partition(a, True)
        try:
            a.refuses(errno.EKEYEXPIRED)
            a.says(" ago; etcd is unreachable at http://")
            b.renews()
            b.serves()
            self.assertEqual(a.info().error, errno.EKEYEXPIRED)
        finally:
            self.partition(a, False)
        a.serves()
        self.assertRegex(a.read("log"), r"node \d: grant expired \d.* ago; ")
