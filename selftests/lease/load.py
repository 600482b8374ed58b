#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Measures the load that 1,024 agents with the default term put on one etcd."""

import re
import time
from pathlib import Path

import tap
from hosts import Case, peak_kib, until
from servers import Etcd

HOSTS = 1024
SECONDS = 60


def sample(etcd):
    text = etcd.request(0, "GET", "/metrics")

    def metric(pattern):
        return sum(map(float, re.findall(rf"(?m)^{pattern} (\S+)$", text)))

    return {
        "requests": metric(r'grpc_server_started_total\{grpc_method="Txn".*\}'),
        "writes": metric("etcd_mvcc_put_total"),
        "bytes of history": metric("etcd_mvcc_db_total_size_in_use_in_bytes"),
        "CPU seconds": metric("process_cpu_seconds_total"),
        "time": time.monotonic(),
    }


class Load(Case):
    def test_full_fleet(self):
        etcd = self.enterContext(Etcd())
        hosts = [self.standin(f"host{i}", "--layout", "twitter", "--etcd",
                              etcd.urls[0]) for i in range(HOSTS)]
        for first in range(0, HOSTS, 8):
            for host in hosts[first:first + 8]:
                host.start()
            for host in hosts[first:first + 8]:
                host.says("leased")
        until(lambda: len(etcd.records("/uuid7/")) == HOSTS, "every node")

        before = sample(etcd)
        time.sleep(SECONDS)
        change = {name: value - before[name]
                  for name, value in sample(etcd).items()}
        seconds = change.pop("time")
        for name, value in change.items():
            print(f"# {name} a second: {value / seconds:.3f}")
        status = Path(f"/proc/{etcd.members[0].pid}/status").read_text()
        print(f"# etcd's peak resident memory: {peak_kib(status)} KiB")

        self.check_memory(hosts[-1])
        # A read and a write for each host, three times a term, and no more.
        self.assertLess(change["requests"], 2 * HOSTS * (seconds / 20 + 1))
        self.assertGreater(change["writes"], HOSTS)
        self.assertEqual(len({host.info().node for host in hosts}), HOSTS)

    def test_last_of_65536_nodes(self):
        etcd = self.enterContext(Etcd())
        etcd.occupy("/uuid7/", 65535)
        host = self.standin("a", "--layout", "sonyflake", "--etcd", etcd.urls[0],
                            "--timeout", "1m")
        host.start()
        host.says("node 65535: leased")
        self.check_memory(host)


tap.main()
