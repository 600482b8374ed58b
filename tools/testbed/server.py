# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs a throwaway PostgreSQL, reached only through a socket in its own folder.

If the server comes from the cache, we install the extension into it. The system's
server must not be changed, so it is handled differently. PostgreSQL looks for its
files relative to its program. We therefore copy the program into a tree of links
to those files, and add the extension that `make stage-postgresql` built.
"""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import peers
from tree import BUILD, Failure, make, run

STAGED = BUILD / "plugins/staged"
NEWEST = peers.Peer("PostgreSQL", "postgresql", "postgresql=18", "bin/postgres")
START_SECONDS = 120
SETTINGS = ("listen_addresses=", "fsync=off", "autovacuum=off", "jit=off",
            "shared_buffers=512MB", "max_wal_size=4GB", "timezone=UTC")


def equip(peer: peers.Peer) -> Path:
    """Installs the extension into a cached server, and returns its pg_config."""
    pg_config = peer.need().with_name("pg_config")
    make("install-postgresql", f"PG_CONFIG={pg_config}", "DESTDIR=")
    return pg_config


class Server:
    def __init__(self, folder: Path, pg_config: Path) -> None:
        self.folder = folder
        self.bin, self.lib, self.share = map(Path, run(
            pg_config, "--bindir", "--pkglibdir", "--sharedir").splitlines())
        # Clients get only this environment, so the user's settings cannot affect
        # them.
        self.environment = {"PGHOST": str(folder), "PGPORT": "5432",
                            "PGUSER": "admin", "PGDATABASE": "postgres"}

    def client(self, program: str | Path, *arguments: str | Path,
               data: str = "") -> str:
        """Runs one of PostgreSQL's client programs, and returns its output."""
        done = subprocess.run([self.bin / program, *arguments], input=data,
                              capture_output=True, text=True,
                              env=self.environment)
        if done.returncode:
            raise Failure(f"{program}: {done.stdout[-2000:]}{done.stderr}")
        return done.stdout.strip()

    def sql(self, *statements: str, data: str = "",
            database: str = "postgres") -> str:
        """Runs the statements in one session, and returns their output.

        An error raises Failure, whose message has the SQLSTATE.
        """
        return self.client("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-v",
                           "VERBOSITY=verbose", "-d", database,
                           *(f"--command={text}" for text in statements),
                           data=data)

    def with_extension(self) -> Path:
        """Returns a copy of the server's program that finds the staged extension."""
        def under(root: Path, path: Path) -> Path:
            return root / path.relative_to("/")

        root = self.folder / "root"
        for folder in (self.lib, self.share / "extension", self.share):
            mirror = under(root, folder)
            if folder != self.share:
                shutil.copytree(under(STAGED, folder), mirror)
            for name in set(os.listdir(folder)) - set(os.listdir(mirror)):
                (mirror / name).symlink_to(folder / name)
        under(root, self.bin).mkdir()
        return Path(shutil.copy(self.bin / "postgres", under(root, self.bin)))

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
    """Returns the options of subprocess that choose the server's user.

    PostgreSQL refuses to run as root. So if we are root, the server runs as the
    user nobody, who is also given the folder.
    """
    if os.geteuid():
        return {}
    user = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


@contextlib.contextmanager
def running(pg_config: Path, staged: bool = False,
            settings: Sequence[str] = ()) -> Iterator[Server]:
    """Runs a server with a new database for the length of a with statement.

    With `staged`, it loads the extension from the build folder.
    """
    # The build folder may lie too deep: a socket's path is limited to 107 bytes.
    with tempfile.TemporaryDirectory(prefix="uuid7-pg-") as name:
        server = Server(Path(name), pg_config)
        data = server.folder / "data"
        program = server.with_extension() if staged else server.bin / "postgres"
        options: dict[str, Any] = identity(server.folder) | {
            "cwd": name, "env": {"PATH": os.defpath}}
        try:
            done = subprocess.run(
                [server.bin / "initdb", "--no-sync", "--auth=trust",
                 "--no-locale", "--encoding=UTF8", "--username=admin", data],
                capture_output=True, text=True, **options)
        except PermissionError:
            raise peers.Skip("PostgreSQL does not run as root, and the user "
                             f"nobody cannot reach {server.bin}") from None
        if done.returncode:
            raise Failure(f"initdb: {done.stderr}")
        with open(server.folder / "log", "w") as log, subprocess.Popen(
                [program, "-D", data, "-k", name,
                 *(f"--{setting}" for setting in (*SETTINGS, *settings))],
                stdout=log, stderr=log, **options) as process:
            try:
                server.await_start(process)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)
