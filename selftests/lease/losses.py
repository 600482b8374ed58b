#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Loses each request to a real etcd, and each reply, once.

The term is an hour, and the test brings on each renewal by moving the host's
clock. So no result depends on the machine's speed. An agent that mistook its
own record for another's would wait two terms, or move to another node.
"""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import tap
from hosts import HOUR, Case, layout
from servers import Etcd, link_to

RENEWALS = 2
TERM_MS = HOUR * 1000


class Losses(Case):
    @classmethod
    def setUpClass(cls):
        cls.etcd = cls.enterClassContext(Etcd())

    def member(self, options, lose=None, silently=False):
        """Returns a host that has its own prefix in etcd, and its own link to it."""
        host = self.standin("a")
        host.link = self.enterContext(link_to(self.etcd.ports[0]))
        host.link.lose, host.link.silently = lose, silently
        host.prefix = f"/{self.id()}/{len(self.hosts)}/"
        host.options = ["--layout", layout(), "--etcd", host.link.url, "--prefix",
                        host.prefix, "--term", "1h", "--max-skew", "1d",
                        "--timeout", "1s" if silently else "1m", *options]
        return host

    def live(self, host):
        """Runs the agent, and returns the kernel's state after each grant."""
        seen = []

        def renewed():
            # Poll slowly: dozens of agents run, and each looks only once a
            # second.
            time.sleep(0.5)
            info = host.info()
            if seen:
                self.assertEqual(info.error, 0, "an outage")
            return info.until_ms - info.time_ms > TERM_MS * 0.9 and info

        host.start()
        seen.append(host.expect(renewed, "a grant"))
        for _ in range(RENEWALS):
            host.set_clock(round(seen[-1].time_ms / 1000 - time.time() + HOUR / 2))
            seen.append(host.expect(renewed, "a renewal"))
        host.kill()
        return seen

    def check(self, *options):
        """Counts a clean run's requests, then loses each one or its reply in turn."""
        clean = self.member(options)
        self.live(clean)
        self.assertGreaterEqual(clean.link.requests, 3 + 2 * RENEWALS)
        faults = list(itertools.product(
            itertools.product(range(clean.link.requests), ("request", "reply")),
            (False, True)))
        hosts = [self.member(options, *fault) for fault in faults]
        with ThreadPoolExecutor(len(hosts)) as pool:
            lives = [pool.submit(self.live, host) for host in hosts]
            for fault, host, life in zip(faults, hosts, lives):
                with self.subTest(fault):
                    seen = life.result()
                    self.assertIsNone(host.link.lose, "nothing was lost")
                    self.assertNotIn("held by", host.read("log"))
                    self.assertEqual({info.node for info in seen},
                                     set(self.etcd.records(host.prefix)))
                    self.assertEqual(seen[0].node, seen[-1].node)
        print(f"# {len(faults)} losses")

    def test_with_a_fixed_node(self):
        self.check("--node", "2")

    def test_with_any_node(self):
        self.check()


tap.main()
