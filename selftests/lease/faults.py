#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs scenarios.py on stand-in hosts, and a race among more hosts than we could
boot as guests.
"""

import errno

import tap
from hosts import Case, layout, until
from scenarios import Scenarios
from servers import Etcd, link_to


class Standins(Scenarios, Case):
    @classmethod
    def setUpClass(cls):
        cls.etcd = cls.enterClassContext(Etcd(3))

    def host(self, name):
        host = self.standin(name)
        host.links = [self.enterContext(link_to(port))
                      for port in self.etcd.ports]
        return host, [link.url for link in host.links]

    def partition(self, host, cut):
        for link in host.links:
            link.cut = cut

    def test_50_agents_race_for_32_nodes(self):
        hosts = [self.standin(f"host{i}", "--layout", layout(5), "--term", "2s",
                              "--etcd", ",".join(self.etcd.urls))
                 for i in range(50)]
        for host in hosts:
            host.start()
        for host in hosts:
            host.draw()

        def holders(among):
            """Returns the hosts with a live grant, once 32 have a node each."""
            nodes = [(host, info.node) for host in among
                     if not (info := host.info()).error]
            distinct = len(nodes) == len({node for _, node in nodes}) == 32
            return [host for host, _ in nodes] if distinct else None

        winners = until(lambda: holders(hosts), "32 holders")
        for host in set(hosts) - set(winners):
            host.says("all 32 nodes under /uuid7/ are taken")
        for host in winners[:18]:
            host.kill()
        rest = [host for host in hosts if host not in winners[:18]]
        for host in until(lambda: holders(rest), "the rest to take over"):
            host.expect(host.ids, "IDs")
        for host in winners[:18]:
            host.refuses(errno.EKEYEXPIRED)
        self.assertEqual(list(self.etcd.records("/uuid7/")), list(range(32)))


tap.main()
