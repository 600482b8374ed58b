# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A throwaway PostgreSQL, reached only through a socket in its own folder."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import peers
from tree import Failure

START_SECONDS = 60
SETTINGS = ("listen_addresses=", "fsync=off", "autovacuum=off",
            "shared_buffers=512MB", "max_wal_size=4GB", "timezone=UTC")


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bin = peers.need("postgresql").parent

    def sql(self, statement: str, data: str | None = None) -> str:
        done = subprocess.run(
            [self.bin / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h",
             self.folder, "-p", "5432", "-U", "bench", "-d", "postgres",
             "-c", statement],
            input=data or "", capture_output=True, text=True, env={})
        if done.returncode:
            raise Failure(f"psql: {done.stderr}")
        return done.stdout.strip()

    def await_start(self, process: subprocess.Popen[bytes]) -> None:
        end = time.monotonic() + START_SECONDS
        while process.poll() is None and time.monotonic() < end:
            with contextlib.suppress(Failure):
                self.sql("SELECT 1")
                return
            time.sleep(0.1)
        raise Failure("PostgreSQL did not start:\n"
                      + (self.folder / "log").read_text())


def identity(folder: Path) -> dict[str, Any]:
    """PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    user = pwd.getpwnam("nobody")
    shutil.chown(folder, user.pw_uid, user.pw_gid)
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


@contextlib.contextmanager
def running() -> Iterator[Server]:
    # Not under the build folder: a socket's path is limited to 107 bytes.
    with tempfile.TemporaryDirectory(prefix="uuid7-pg-") as name:
        server = Server(Path(name))
        data = server.folder / "data"
        options = identity(server.folder) | {
            "cwd": name, "env": {"PATH": os.defpath}}
        try:
            done = subprocess.run(
                [server.bin / "initdb", "--no-sync", "--auth=trust",
                 "--no-locale", "--username=bench", data],
                capture_output=True, text=True, **options)
        except PermissionError:
            raise peers.Skip("PostgreSQL does not run as root, and the user "
                             f"nobody cannot reach {server.bin}") from None
        if done.returncode:
            raise Failure(f"initdb: {done.stderr}")
        with open(server.folder / "log", "w") as log, subprocess.Popen(
                [server.bin / "postgres", "-D", data, "-k", name,
                 *(f"--{setting}" for setting in SETTINGS)],
                stdout=log, stderr=log, **options) as process:
            try:
                server.await_start(process)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)
