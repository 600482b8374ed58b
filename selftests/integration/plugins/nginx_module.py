#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""$uuid7 in a real nginx."""

import re
import signal
import tempfile
import unittest
from pathlib import Path

import kmod
import support
import nginx
import tap
from tree import make, run

LOG = 'log_format id "$uuid7 $status";'
LOCATIONS = """
    access_log access.log id;
    add_header X-Request-Id $uuid7 always;
    location /plain { return 200 $uuid7; }
    location /redirect { set $first $uuid7; error_page 418 = /second; return 418; }
    location /named { set $first $uuid7; error_page 418 = @second; return 418; }
    location /second { return 200 "$first $uuid7"; }
    location @second { return 200 "$first $uuid7"; }
    location /subrequest {
        ssi on;
        default_type text/html;
        return 200 '<!--# include virtual="/plain" --> <!--# echo var="uuid7" -->';
    }
    location /proxy {
        proxy_set_header X-Id $uuid7;
        proxy_hide_header X-Request-Id;
        proxy_pass http://self/echo;
    }
    location /echo { access_log off; return 200 $http_x_id; }
"""


class Case(unittest.TestCase):
    def start(self, locations=LOCATIONS, directives=LOG, **options):
        self.nginx = self.enterContext(
            nginx.running(locations, directives=directives, **options))

    def client(self):
        client = self.nginx.client()
        self.addCleanup(client.close)
        return client

    def get(self, path, client=None):
        """Gives the ID in the header, and the words of the body."""
        client = client or self.client()
        client.request("GET", path)
        response = client.getresponse()
        return response.headers["X-Request-Id"], response.read().decode().split()

    def logged(self, count):
        log = self.nginx.folder / "access.log"
        support.wait_for(lambda: log.read_text().count("\n") >= count)
        return log.read_text().splitlines()

    def backends(self):
        return re.findall("uuid7 back end: (.*)", self.nginx.log())

    def ids_between_commands(self, between=lambda: None):
        ids = []
        for _ in range(10):
            ids.append(self.get("/plain")[0])
            between()
            ids.append(run("uuid7").strip())
        return ids


class Variable(Case):
    def test_one_id_throughout_a_request(self):
        self.start()
        paths = {"/plain": 1, "/redirect": 2, "/named": 2, "/subrequest": 2,
                 "/proxy": 1}
        for number, (path, uses) in enumerate(paths.items(), 1):
            with self.subTest(path):
                header, body = self.get(path)
                self.assertRegex(header, f"^{support.V7_PATTERN}$")
                self.assertEqual(body, [header] * uses)
                self.assertEqual(self.logged(number)[-1], f"{header} 200")

    def test_the_same_when_only_looked_up_by_name(self):
        self.start("""ssi on; default_type text/html; return 200
                   '<!--# echo var="uuid7" --> <!--# echo var="uuid7" -->';""",
                   directives="")
        first, second = self.get("/")[1]
        self.assertRegex(first, support.V7_PATTERN)
        self.assertEqual(first, second)

    def test_the_next_id_is_new_at_each_use(self):
        self.start("""access_log access.log id; ssi on; default_type text/html;
                   location /inner { access_log off; return 200 $uuid7_next; }
                   location / { set $first "$uuid7 $uuid7_next"; return 200
                       '$first $uuid7_next $uuid7_next <!--# include virtual="/inner" -->'; }""",
                   'log_format id "$uuid7 $uuid7_next";')
        body = self.get("/")[1]
        request, written = self.logged(1)[0].split()
        self.assertEqual((len(body), request), (5, body[0]))
        self.assertEqual([*body, written], sorted({*body, written}))

    def test_a_malformed_request_is_logged_with_an_id(self):
        self.start()
        with self.nginx.connect() as connection:
            connection.sendall(b"not http\r\n\r\n")
            self.assertRegex(self.logged(1)[0], f"^{support.V7_PATTERN} 400$")

    def test_ids_rise_across_connections_workers_and_a_reload(self):
        self.start(workers=3)
        clients = [self.client() for _ in range(8)]
        ids = [self.get("/plain", client)[0] for client in clients * 25]
        self.nginx.process.send_signal(signal.SIGHUP)
        self.nginx.await_workers(6)
        support.wait_for(lambda: self.nginx.log().count("exited with code 0") == 3)
        ids += self.ids_between_commands()
        self.assertEqual(support.inversions(ids), 0)

    @support.without_module
    def test_says_why_it_has_no_module(self):
        self.start()
        self.assertRegex(self.backends()[0], r"^process \(.*modprobe uuid7")

    def test_installed_module_loads(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        make("install-nginx", f"DESTDIR={root}")
        module = root / "usr/lib/nginx/modules/ngx_http_uuid7_module.so"
        self.start(module=module)
        self.assertRegex(self.get("/plain")[0], support.V7_PATTERN)
        make("uninstall-nginx", f"DESTDIR={root}")
        self.assertFalse(module.exists())


@support.in_guest
class WithTheModule(Case):
    def test_host_order_through_backward_steps(self):
        self.start(workers=2)
        self.assertEqual(self.backends(), ["device"] * 2)
        self.assertEqual(support.inversions(
            self.ids_between_commands(support.step_clock_back)), 0)

    def test_a_reload_finds_a_module_that_came_later(self):
        kmod.unload()
        self.start()
        kmod.load()
        self.nginx.process.send_signal(signal.SIGHUP)
        self.nginx.await_workers(2)
        self.assertEqual([text.split()[0] for text in self.backends()],
                         ["process", "device"])


tap.main()
