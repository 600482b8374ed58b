#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Follows the manual's steps for each binding, and runs its example.

The checkout has the tree's files as they are now, and a git server on loopback
offers it. Only the surroundings are the test's: Debian's packages stand in for
the registries.
"""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import unittest
import uuid
from pathlib import Path

import pages
import peers
import tap
import toolchains
from driver import HERE
from tree import BUILD, CACHE, SRC, run

PAGE = "docs/languages.md"
FREE_THREADED = peers.Peer("Free-threaded CPython", "python-freethreading",
                           "python-freethreading=3.14 pip setuptools", "bin/python3")
ESBUILD = peers.Peer("esbuild", "esbuild", "esbuild@0.28", "node_modules/.bin/esbuild", npm=True)
JEST = peers.Peer("jest", "jest", "jest@29", "node_modules/.bin/jest", npm=True)

FRAMEWORKS = """
import libuuid7, django, sqlalchemy as sa
from django.conf import settings
settings.configure(DATABASES={"default": {
    "ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}})
django.setup()
from django.db import connection, models
from django.db.migrations.writer import MigrationWriter

class Order(models.Model):
    id = models.UUIDField(primary_key=True, default=libuuid7.uuid7)
    class Meta:
        app_label = "shop"

with connection.schema_editor() as editor:
    editor.create_model(Order)
made = [Order.objects.create().id for _ in range(5)]
assert made == list(Order.objects.order_by("id").values_list("id", flat=True))
assert "default=libuuid7.uuid7," in MigrationWriter.serialize(Order._meta.pk)[0]

class Uuid(sa.TypeDecorator):
    impl, cache_ok = sa.LargeBinary, True
    def process_bind_param(self, value, dialect):
        return value.bytes

orders = sa.Table("orders", sa.MetaData(),
                  sa.Column("id", Uuid, primary_key=True, default=libuuid7.uuid7))
with sa.create_engine("sqlite://").begin() as database:
    orders.create(database)
    made = [database.execute(orders.insert()).inserted_primary_key[0] for _ in range(5)]
    assert [id.bytes for id in made] == list(
        database.execute(orders.select().order_by("id")).scalars())
"""

TYPESCRIPT = """
import { snowflake, uuid7 } from "libuuid7";
export const id: string = uuid7();
export const flake: Promise<bigint> = snowflake(10);
// @ts-expect-error
export const wrong: number = uuid7();
"""


JEST_TEST = """
jest.useFakeTimers({ now: 1e12 });
const { timeOf, uuid7, uuid7After, uuid7At } = require("libuuid7");
test("a wait", async () => {
  const seen = uuid7At(new Date(timeOf(uuid7()).getTime() + 50));
  expect(timeOf(seen).getTime()).toBeGreaterThan(1.5e12);
  expect((await uuid7After(seen, 60000)) > seen).toBe(true);
}, 120000);
"""


def serve(listener, root):
    while True:
        with listener.accept()[0] as client:
            subprocess.Popen(["git", "daemon", "--inetd", "--export-all", f"--base-path={root}",
                              "--log-destination=none"], stdin=client, stdout=client)


def setUpModule():
    global CHECKOUT
    root = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    CHECKOUT = root / "uuid7.git"
    CHECKOUT.mkdir()
    for path in SRC.iterdir():
        if path.name == ".gitignore" or not (path.name[0] == "." or BUILD.is_relative_to(path)):
            run("cp", "-R", path, CHECKOUT)
    for command in "init", "add .", "-c user.name=test -c user.email= commit -m tree":
        run("git", *command.split(), cwd=CHECKOUT)
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=serve, args=(listener, root), daemon=True).start()
    server = f"git://127.0.0.1:{listener.getsockname()[1]}/"
    # Nothing may lead back to the build.
    for name in "LD_LIBRARY_PATH", "PYTHONPATH", "UUID7_BUILD", "BUILD":
        os.environ.pop(name, None)
    os.environ.update(
        PATH="/usr/bin:" + os.environ["PATH"], CACHE=str(CACHE), CHECKOUT=str(CHECKOUT),
        URL=f"{server}uuid7.git", REPOSITORY="127.0.0.1/uuid7.git",
        GIT_CONFIG_GLOBAL=str(root / "gitconfig"))
    # A Go module's path has no port, so every scheme that Go may try leads here.
    for scheme in "https", "http", "git", "git+ssh", "ssh":
        run("git", "config", "--global", "--add", f"url.{server}.insteadOf",
            f"{scheme}://127.0.0.1/")


class Outside(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {}

    def need(self, peer):
        try:
            return peer.need()
        except peers.Skip as skip:
            self.skipTest(str(skip))

    def do(self, *argv):
        return run(*argv, cwd=self.folder, env=self.env)

    def prefer(self, folder):
        self.env["PATH"] = f"{folder}:{os.environ['PATH']}"

    def follow(self, words):
        """Runs the commands that the manual prints after these words."""
        return self.do("bash", "-e", "-c", "\n".join(["exec 2>&1", *pages.steps(PAGE, words)]))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def check(self, output):
        self.assertEqual(uuid.UUID(output.split()[0]).version, 7)

    def needs_only_libc(self, pattern):
        [file] = self.folder.glob(pattern)
        needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", file))
        self.assertEqual([name for name in needed if not name.startswith("ld-")],
                         ["libc.so.6"])
        self.assertNotIn(" uuid7_", run("nm", "-D", file))


class Python(Outside):
    def install(self, words, python="/usr/bin/python3"):
        self.do(python, "-m", "venv", "--system-site-packages", ".")
        self.prefer(self.folder / "bin")
        self.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/usr/share/python-wheels",
                     "PIP_NO_CACHE_DIR": "1", "PIP_VERBOSE": "1"}
        log = self.follow(words)
        self.check(self.do("python", "-c", pages.example(PAGE, "python3")))
        self.needs_only_libc("lib/python3.*/site-packages/libuuid7/_native.*.so")
        self.assertIn("License: GPL-2.0-only OR MIT", self.do("pip", "show", "libuuid7"))
        return log

    def test_git(self):
        self.install("## Python")

    def test_wheel(self):
        self.install("build a wheel")
        self.do("python", "-c", FRAMEWORKS)
        self.do("mypy", "--strict", "--python-executable=bin/python", "-c",
                "import libuuid7, uuid; id: uuid.UUID = libuuid7.uuid7()")

    def test_wheel_on_a_later_python(self):
        self.install("build a wheel", self.need(toolchains.PYTHON))
        self.do("python", HERE / "parallel.py")

    def test_free_threaded_with_the_newest_setuptools(self):
        # To pip, 0 means that it should use the setuptools that is installed.
        self.env["PIP_NO_BUILD_ISOLATION"] = "0"
        log = self.install("## Python", self.need(FREE_THREADED))
        self.assertNotIn("DeprecationWarning", log)
        self.assertEqual(self.do("python", HERE / "parallel.py"), "no GIL\n")


class Node(Outside):
    def install(self, words):
        self.write("package.json", "{}")
        self.follow(words)
        self.write("app.mjs", pages.example(PAGE, "js"))
        self.check(self.do("node", "app.mjs"))
        self.check(self.do("node", "-p", "require('libuuid7').uuid7()"))
        self.needs_only_libc("node_modules/libuuid7/addon.node")
        for name in "esm.mts", "commonjs.cts":
            self.write(name, TYPESCRIPT)
        self.do(CHECKOUT / ".build/bindings/node/work/node_modules/.bin/tsc", "--strict",
                "--noEmit", "--module", "node16", "esm.mts", "commonjs.cts")

    def test_folder(self):
        self.install("## Node")
        self.assertFalse((self.folder / "node_modules/libuuid7").is_symlink())
        self.assertEqual(run("git", "status", "--short", cwd=CHECKOUT), "")

    def test_package_and_its_use_with_other_tools(self):
        self.install("build a package")
        self.check(self.do(self.need(toolchains.NODE), "app.mjs"))
        self.prefer(self.need(ESBUILD).parent)
        self.follow("A bundler")
        self.check(self.do("node", "bundle.cjs"))
        self.write("wait.test.js", JEST_TEST)
        self.do(self.need(JEST), "--cacheDirectory=cache")


class Rust(Outside):
    def setUp(self):
        super().setUp()
        self.env = {"CARGO_HOME": str(self.folder / "home"), "USER": "test"}
        self.write("home/config.toml", f"""
            source.crates-io.replace-with = "debian"
            source.debian.directory = '{self.folder}/crates'""")
        # From a folder, an old `cargo add` takes the highest version of any name.
        (self.folder / "crates").mkdir()
        for name in "cc", "serde", "uuid":
            for crate in Path("/usr/share/cargo/registry").glob(f"{name}-1.*"):
                (self.folder / "crates" / crate.name).symlink_to(crate)
        self.do("cargo", "init", "--name=example", "--vcs=none")
        self.write("src/main.rs", pages.example(PAGE, "rust"))

    def test_git(self):
        self.follow("## Rust")
        self.check(self.do("cargo", "run"))

    def test_git_with_a_current_rust(self):
        self.prefer(self.need(toolchains.CARGO).parent)
        self.test_git()

    def test_crate(self):
        self.do("make", "-C", CHECKOUT, "crate")
        [crate] = CHECKOUT.glob(".build/dist/*.crate")
        self.do("tar", "-xf", crate)
        self.do("cargo", "add", "libuuid7", "--path", crate.stem, "--features=uuid")
        self.do("cargo", "add", "uuid")
        self.check(self.do("cargo", "run"))


class Go(Outside):
    def install(self, words):
        self.env |= {"GOPATH": f"{self.folder}/.go", "GOCACHE": f"{self.folder}/cache",
                     "GOFLAGS": "-modcacherw", "GOPROXY": "off", "GOTOOLCHAIN": "local"}
        self.write("main.go", pages.example(PAGE, "go"))
        self.do("go", "mod", "init", "example")
        self.follow(words)
        self.do("go", "build")
        self.check(self.do("./example"))
        self.assertNotRegex(run("objdump", "-p", self.folder / "example"), "uuid7|uring")
        self.do("go", "mod", "vendor")
        self.do("go", "build", "-mod=vendor", "-o", "vendored")
        self.check(self.do("./vendored"))
        shutil.rmtree(self.folder / "vendor")

    def test_folder(self):
        self.install("## Go")

    def test_git(self):
        self.install("From a git server")

    def test_git_with_a_current_go(self):
        self.prefer(toolchains.go().parent)
        self.install("From a git server")
        self.do("go", "test", "uuid7")


tap.main()
