#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs "Follow one request" of docs/logs.md, with nginx, pino and Python's logging.

The programs and commands are the page's own; only paths and ports differ. The
page's other recipes are run by selftests/integration/bindings/loggers.py.
"""

import os
import re
import signal
import socket
import subprocess
import time

import nginx
import pages
import peers
import tap
from logs import Case
from tree import BUILD, make

PAGE = "docs/logs.md"
PINO = peers.Peer("pino", "pino", "pino@9", "node_modules/pino/package.json", npm=True)
SITE = BUILD / "bindings/python/site"
PACKAGE = BUILD / "bindings/node/node_modules/libuuid7"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def numbered(text):
    """Replaces each ID with its rank, so that two runs compare equal if their order is the same."""
    pattern = r"[0-9a-f]{8}-[0-9a-f-]{27}"
    ids = sorted(set(re.findall(pattern, text)))
    return re.sub(pattern, lambda found: str(ids.index(found[0])), re.sub('File ".*/', 'File "', text))


class Page(Case):
    def here(self, text):
        """Changes the page's ports and paths to this test's own."""
        text = re.sub(r"\b808[012]\b", lambda port: str(self.ports[port[0]]), text)
        return (text.replace("/var/log/nginx", str(self.folder))
                .replace("proxy_params", "/etc/nginx/proxy_params"))

    def start(self, command, **options):
        process = self.enterContext(subprocess.Popen(
            ["bash", "-c", "exec " + self.here(command).removesuffix("&")], cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(SITE)}, text=True, **options))
        self.addCleanup(process.kill)
        return process

    def await_port(self, name, process):
        while True:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.ports[name])):
                    return
            self.assertIsNone(process.poll())
            time.sleep(0.02)

    def setUp(self):
        super().setUp()
        self.ports = {name: free_port() for name in ("8080", "8081", "8082")}
        try:
            pino = PINO.need().parent
        except peers.Skip as reason:
            self.skipTest(str(reason))
        make("nginx", str(SITE), str(PACKAGE))
        (self.folder / "node_modules").mkdir()
        for package in pino, PACKAGE:
            (self.folder / "node_modules" / package.name).symlink_to(package)
        self.file("orders.mjs", self.here(pages.example(PAGE, "js")))
        self.file("billing.py", self.here(pages.example(PAGE, "python3")))
        self.enterContext(nginx.running("", directives=self.here(pages.example(PAGE, "nginx"))))
        for port, command in zip(("8081", "8082"), pages.steps(PAGE, "Start both services")):
            self.await_port(port, self.start(command))

    def request(self):
        """Sends a request, and returns its merged records once all are written."""
        ask, merge = map(self.here, pages.steps(PAGE, "The reply to a failed request"))
        # nginx logs after it has replied, and pino writes in the background.
        written = 'grep -q "$id" shop.log && grep -q "$id.*done" orders.log'
        script = f"{ask}; until {written}; do sleep 0.01; done; {merge}"
        done = subprocess.run(["bash", "-ec", script], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_the_timeline_of_one_request_among_others(self):
        shown = numbered(pages.example(PAGE, "text"))
        self.assertEqual(numbered(self.request()), shown)

        (watch,) = pages.steps(PAGE, "## Watch it live")
        # If merge started slowly, its "now" could fall after the next request. So pass
        # it a fixed time that lies between the two requests.
        time.sleep(0.002)
        merge = self.start(watch.replace("now", f"@{time.time():.3f}"), stdout=subprocess.PIPE)
        time.sleep(0.002)
        second = self.request()
        self.assertEqual(numbered(second), shown)
        live = [merge.stdout.readline() for _ in second.splitlines()]
        merge.send_signal(signal.SIGINT)
        self.assertEqual((sorted(live), merge.stdout.read()), (sorted(second.splitlines(True)), ""))


tap.main()
