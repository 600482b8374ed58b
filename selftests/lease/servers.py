# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs an etcd for the tests, and links to it that can be cut, all on loopback."""

import base64
import contextlib
import http.client
import json
import select
import socket
import socketserver
import subprocess
import tempfile
import threading
from pathlib import Path

from hosts import PATIENCE, TETHER, fields, until

LOOPBACK = "127.0.0.1"
FAR_MS = 4_000_000_000_000


def record(until_ms, held_until_ms):
    """Returns the text of a node's record that belongs to some other host."""
    return (f"uuid7-node 1 until_ms={until_ms} held_until_ms={held_until_ms} "
            f"holder={'f' * 32} host={'h' * 64}")


def code(text):
    return base64.b64encode(text.encode()).decode()


def reserve_port(stack):
    """Returns a port that the kernel gives nobody else, but that etcd can bind."""
    holder = stack.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((LOOPBACK, 0))
    return holder.getsockname()[1]


class Etcd(contextlib.ExitStack):
    """An etcd cluster. With `tls`, each member also has a port that requires TLS."""

    def __init__(self, size=1, options=(), tls=False):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.ports, self.peers, self.tls_ports = (
            [reserve_port(self) for _ in range(size)] for _ in range(3))
        self.urls = [f"http://{LOOPBACK}:{port}" for port in self.ports]
        self.options, self.tls = options, tls
        self.members = {}
        self.callback(lambda: [self.kill(i) for i in list(self.members)])

    def __enter__(self):
        try:
            for member in range(len(self.ports)):
                self.start(member)
            self.await_health()
        except BaseException:
            self.close()
            raise
        return self

    def cluster_options(self, member):
        peers = [f"http://{LOOPBACK}:{port}" for port in self.peers]
        return [f"--name=m{member}", f"--data-dir={self.folder}/m{member}",
                f"--initial-advertise-peer-urls={peers[member]}",
                "--initial-cluster=" + ",".join(
                    f"m{i}={url}" for i, url in enumerate(peers))]

    def start(self, member):
        urls = self.urls[member]
        if self.tls:
            urls += f",https://{LOOPBACK}:{self.tls_ports[member]}"
        with open(self.folder / "log", "a") as log:
            self.members[member] = subprocess.Popen(
                [*TETHER, "etcd", *self.cluster_options(member), *self.options,
                 f"--listen-peer-urls=http://{LOOPBACK}:{self.peers[member]}",
                 f"--listen-client-urls={urls}",
                 f"--advertise-client-urls={urls}"], stdout=log, stderr=log)

    def kill(self, member):
        process = self.members.pop(member)
        process.kill()
        process.wait()

    def request(self, member, method, path, body=None):
        """Returns the body of a member's reply, or None if the request fails."""
        connection = http.client.HTTPConnection(LOOPBACK, self.ports[member],
                                                timeout=20)
        with contextlib.closing(connection):
            with contextlib.suppress(OSError, http.client.HTTPException):
                connection.request(method, path, body)
                reply = connection.getresponse()
                if reply.status == 200:
                    return reply.read().decode()
        return None

    def call(self, path, member=None, **body):
        """Calls etcd's JSON interface, and tries again until it succeeds."""
        member = min(self.members) if member is None else member
        return json.loads(until(lambda: self.request(
            member, "POST", f"/v3/{path}", json.dumps(body)), f"etcd's {path}"))

    def await_health(self):
        for member in self.members:
            self.call("kv/range", member, key=code("/"))

    def leader(self):
        def find():
            for member in self.members:
                status = self.call("maintenance/status", member)
                if status.get("leader") == status["header"]["member_id"]:
                    return [member]
            return None
        return until(find, "a leader")[0]

    def get(self, prefix):
        reply = self.call("kv/range", key=code(prefix),
                          range_end=code(prefix + "\x7f"))
        return {base64.b64decode(pair["key"]).decode().removeprefix(prefix):
                base64.b64decode(pair.get("value", "")).decode()
                for pair in reply.get("kvs", [])}

    def put(self, pairs):
        puts = [{"request_put": {"key": code(key), "value": code(value)}}
                for key, value in pairs.items()]
        for first in range(0, len(puts), 128):
            self.call("kv/txn", success=puts[first:first + 128])

    def occupy(self, prefix, count):
        """Marks the nodes below `count`, the layout's last node, as held for ever."""
        self.put({f"{prefix}nodes/{node:0{len(str(count))}}": record(1, FAR_MS)
                  for node in range(count)})

    def records(self, prefix):
        return {int(node): fields(value)
                for node, value in self.get(f"{prefix}nodes/").items()}

    def control(self, *words):
        subprocess.run(["etcdctl", f"--endpoints={self.urls[0]}",
                        f"--command-timeout={PATIENCE}s", *map(str, words)],
                       check=True, capture_output=True, timeout=PATIENCE)


@contextlib.contextmanager
def serving(handler):
    with socketserver.ThreadingTCPServer((LOOPBACK, 0), handler) as server:
        server.daemon_threads = True
        server.url = f"http://{LOOPBACK}:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            server.shutdown()


class Relay(socketserver.BaseRequestHandler):
    """Passes one connection on to etcd, with the faults that link_to() describes."""

    def handle(self):
        link = self.server
        with contextlib.suppress(OSError), \
                socket.create_connection((LOOPBACK, link.target)) as far:
            other = {self.request: far, far: self.request}
            writing, number = False, None
            while True:
                end = select.select(list(other), [], [])[0][0]
                data = end.recv(65536)
                if end is self.request and data.startswith(b"POST "):
                    number = link.requests
                    link.requests += 1
                if end is self.request and b"request_put" in data:
                    writing = True
                    link.before_write()
                if not data or (end is far and writing and link.deaf):
                    return
                if link.lose == (number, "reply" if end is far else "request"):
                    link.lose = None
                    while link.silently and self.request.recv(65536):
                        pass
                    return
                if end is far:
                    writing = False
                if not link.cut:
                    other[end].sendall(data)


@contextlib.contextmanager
def link_to(port):
    """Runs a relay to a port, whose attributes make it lose data.

    While .cut is set, it silently drops everything. While .deaf is set, it drops
    the replies to writes. With .lose = (n, "request") or (n, "reply"), it loses
    that part of the nth exchange, once. It then closes the connection, or leaves
    it hanging if .silently is set.
    """
    with serving(Relay) as link:
        link.target, link.cut, link.deaf = port, False, False
        link.requests, link.lose, link.silently = 0, None, False
        link.before_write = lambda: None
        yield link
