#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Installs each binding outside the checkout, and runs the manual's example.

The git URL is that of a new repository with the tree's files as they are now.
"""

import os
import re
import shutil
import sys
import tempfile
import unittest
import uuid
from pathlib import Path

import tap
from tree import BUILD, CACHE, SRC, run

sys.path.append(str(SRC / "tools/bench/suite"))

import peers

EXAMPLES = dict(re.findall(r"^```(\w+)\n(.*?)^```$",
                           (SRC / "docs/languages.md").read_text(), re.M | re.S)[::-1])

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


def setUpModule():
    global REPOSITORY
    REPOSITORY = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    run("make", "-C", SRC, f"BUILD={BUILD}", f"CACHE={CACHE}", "wheel", "npm-package", "crate")
    for name in "LICENSE", "Makefile", "module", "tools", "uapi", "userspace":
        run("cp", "-R", SRC / name, REPOSITORY)
    for command in "init", "add .", "-c user.name=test -c user.email= commit -m tree":
        run("git", *command.split(), cwd=REPOSITORY)
    # Nothing may lead back to the build.
    del os.environ["LD_LIBRARY_PATH"], os.environ["PYTHONPATH"]
    os.environ["PATH"] = "/usr/bin:" + os.environ["PATH"]


def built(pattern):
    return max((BUILD / "dist").glob(pattern), key=os.path.getmtime)


class Outside(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {}

    def do(self, *argv):
        return run(*argv, cwd=self.folder, env=self.env)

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
    def install(self, source, python="/usr/bin/python3"):
        # Debian's setuptools stands in for the one that pip would download.
        self.do(python, "-m", "venv", "--system-site-packages", ".")
        self.do("bin/pip", "install", "--no-index", "--no-build-isolation", source)
        self.check(self.do("bin/python", "-c", EXAMPLES["python3"]))
        self.needs_only_libc("lib/*/site-packages/libuuid7/_native.abi3.so")

    def test_wheel(self):
        self.install(built("libuuid7-*-cp311-abi3-*.whl"))
        self.do("bin/python", "-c", FRAMEWORKS)
        self.do("mypy", "--strict", "--python-executable=bin/python", "-c",
                "import libuuid7, uuid; id: uuid.UUID = libuuid7.uuid7()")

    def test_wheel_on_a_later_python(self):
        try:
            self.install(built("*.whl"), peers.need("python"))
        except peers.Skip as skip:
            self.skipTest(str(skip))
        self.do("bin/python", "-c",
                "import libuuid7, uuid; uuid.UUID.__init__ = None; libuuid7.uuid7()")

    def test_git(self):
        self.install(f"git+file://{REPOSITORY}#subdirectory=userspace/bindings/python")


class Node(Outside):
    def install(self, source):
        self.write("package.json", "{}")
        self.do("npm", "install", source)
        self.write("example.mjs", EXAMPLES["js"])
        self.check(self.do("node", "example.mjs"))
        self.check(self.do("node", "-p", "require('libuuid7').uuid7()"))
        self.needs_only_libc("node_modules/libuuid7/addon.node")
        for name in "esm.mts", "commonjs.cts":
            self.write(name, TYPESCRIPT)
        self.do(BUILD / "bindings/node/work/node_modules/.bin/tsc", "--strict", "--noEmit",
                "--module", "node16", "esm.mts", "commonjs.cts")

    def test_package(self):
        self.install(built("*.tgz"))

    def test_git(self):
        # npm cannot install from a folder inside a repository.
        self.do("git", "clone", f"file://{REPOSITORY}", "clone")
        self.do("make", "-C", "clone", f"CACHE={CACHE}", "npm-package")
        [package] = self.folder.glob("clone/.build/dist/*.tgz")
        shutil.move(package, self.folder)
        shutil.rmtree(self.folder / "clone")
        self.install(package.name)


class Rust(Outside):
    def install(self, source):
        self.env = {"CARGO_HOME": str(self.folder / "home")}
        # This gives Debian's crates, but must let cargo clone.
        self.write("home/config.toml", (BUILD / "bindings/rust/home/config.toml")
                   .read_text().replace("net.offline = true", ""))
        self.write("Cargo.toml", f"""
            package = {{ name = "example", version = "0.0.0", edition = "2021" }}
            [dependencies]
            libuuid7 = {{ {source}, features = ["uuid"] }}
            uuid = '1'""")
        self.write("src/main.rs", EXAMPLES["rust"])
        self.check(self.do("cargo", "run"))

    def test_crate(self):
        self.do("tar", "-xf", built("*.crate"))
        self.install(f'path = "{built("*.crate").stem}"')

    def test_git(self):
        self.install(f'git = "file://{REPOSITORY}"')


class Go(Outside):
    def install(self, replacement, **env):
        run("make", "-C", SRC, f"BUILD={BUILD}", f"PREFIX={self.folder}/usr", "install-lib")
        self.env = env | {"PKG_CONFIG_PATH": f"{self.folder}/usr/lib/pkgconfig",
                          "LD_LIBRARY_PATH": f"{self.folder}/usr/lib",
                          "GOPATH": f"{self.folder}/go", "GOCACHE": f"{self.folder}/cache",
                          "GOFLAGS": "-modcacherw", "GOPROXY": "off"}
        self.write("main.go", EXAMPLES["go"])
        self.do("go", "mod", "init", "example")
        self.do("go", "mod", "edit", f"-replace=uuid7={replacement}")
        self.do("go", "get", "uuid7")
        self.check(self.do("go", "run", "."))

    def test_folder(self):
        shutil.copytree(SRC / "userspace/bindings/go", self.folder / "third_party")
        self.install("./third_party")

    def test_git(self):
        # Go takes no file URL, so git rewrites a reserved name to one.
        self.install("git.invalid/uuid7.git/userspace/bindings/go@HEAD",
                     GOPRIVATE="git.invalid", GIT_ALLOW_PROTOCOL="file:https",
                     GIT_CONFIG_COUNT="1",
                     GIT_CONFIG_KEY_0=f"url.file://{REPOSITORY}.insteadOf",
                     GIT_CONFIG_VALUE_0="https://git.invalid/uuid7")


tap.main()
