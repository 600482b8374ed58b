# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs a throwaway nginx with the uuid7 module, on a socket in its own folder.

The tests of the module and of logs use it. `make nginx` builds the module.
"""

import contextlib
import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tree import BUILD, SYSTEM_PATH, Failure

MODULE = BUILD / "plugins/nginx/ngx_http_uuid7_module.so"
START_SECONDS = 60

# Every path is named, since the built-in ones belong to the system's nginx.
CONFIGURATION = """
load_module {module};
daemon off;
pid pid;
worker_processes {workers};
error_log error.log notice;
events {{ }}
http {{
    access_log off;
    keepalive_requests 1000000000;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    upstream self {{ server unix:{socket}; }}
    {directives}
    server {{
        listen unix:{socket};
        {locations}
    }}
}}
"""


class Nginx:
    def __init__(self, folder: Path, process: subprocess.Popen[bytes]) -> None:
        self.folder = folder
        self.process = process
        self.socket = folder / "socket"

    def connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(str(self.socket))
        except OSError:
            connection.close()
            raise
        return connection

    def client(self) -> http.client.HTTPConnection:
        client = http.client.HTTPConnection("localhost")
        client.sock = self.connect()
        return client

    def log(self) -> str:
        return (self.folder / "error.log").read_text()

    def await_workers(self, count: int) -> None:
        """Waits until `count` workers have started, counting those before a reload."""
        end = time.monotonic() + START_SECONDS
        while self.log().count("uuid7 back end") < count:
            if self.process.poll() is not None or time.monotonic() > end:
                raise Failure(f"nginx did not start:\n{self.log()}")
            time.sleep(0.02)


@contextlib.contextmanager
def running(locations: str, workers: int = 1, directives: str = "",
            module: Path = MODULE) -> Iterator[Nginx]:
    """Runs nginx for the length of a with statement.

    `locations` go in the server block, and `directives` in the http block.
    """
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:{SYSTEM_PATH}")
    if not program:
        raise Failure("nginx is missing; `make setup` installs it")
    with tempfile.TemporaryDirectory(prefix="uuid7-nginx-") as name:
        folder = Path(name)
        # Under root the workers run as nobody, and they proxy to the socket.
        folder.chmod(0o700 if os.geteuid() else 0o711)
        (folder / "error.log").touch()
        (folder / "nginx.conf").write_text(CONFIGURATION.format(
            module=module, workers=workers, socket=folder / "socket",
            locations=locations, directives=directives))
        with subprocess.Popen([program, "-p", name, "-c", "nginx.conf", "-e",
                               "error.log"]) as process:
            try:
                nginx = Nginx(folder, process)
                nginx.await_workers(workers)
                yield nginx
            finally:
                process.terminate()
