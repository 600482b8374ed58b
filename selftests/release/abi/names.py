#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The names that scripts and dashboards rely on, as the running product has them.

Commands, options, types and forms; JSON keys with their types; metrics; module
parameters, devices and sysfs files with their modes; units; and the SQL
functions and make targets that the source defines.
"""

import glob
import json
import os
import re
import subprocess
import tempfile
import unittest

import baseline
import kmod
from tree import SRC

# Between them, these show every key of `uuid7 inspect --json`.
INSPECTED = (
    "c232ab00-9414-11ec-b3c8-9e6bdeced846 017f22e2-79b0-7cc3-98c4-dc0c0c07398f "
    "00000000-0000-0000-0000-000000000000 01FWHE4YDGFK1SHH6W1G60EECF "
    "0ujtsYcgvSTl8PAuAdqWYSMnLOv V1StGXR8_Z5jdHi6B-myT 175928847299117063",
    "user_01fwhe4ydgfk1shh6w1g60eecf",
    "--as sqids 86Rf07",
    "--as time=41,node=4,sequence=8,epoch=2025-01-01 129171456000513")


def output(command):
    return subprocess.run(command, shell=True, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def options(command, text):
    for letter, name, value in re.findall(
            r"(?:^  +|(?<=--help), )(?:(-\w), )?(--[a-z-]+)( [A-Z])?",
            text.partition("\nExamples")[0], re.M):
        yield f"option {command} {name}{' VALUE' if value else ''}"
        if letter:
            yield f"option {command} {letter} is {name}"


def words(kind, text):
    listed = re.search(rf"^{kind}s: (.*?)[.,]", text, re.M)[1]
    return [f"{kind.lower()} {word}" for word in listed.split()]


def command_lines():
    text = output("uuid7 --help")
    yield from (*options("uuid7", text), *words("Type", text), *words("Form", text))
    for name in re.findall(r"^  (\w+)  ", text.partition("\nCommands")[2], re.M):
        text = output(f"uuid7 {name} --help")
        yield from (f"command uuid7 {name}", *options(f"uuid7 {name}", text))
        if name == "snowflake":
            yield from words("Layout", text)
            yield "command " + re.search(r"uuid7 snowflake \w+", text)[0]
    yield from options("uuid7-lease", output("uuid7-lease --help"))
    text = output("uuid7-bench --help")
    yield from options("uuid7-bench", text)
    for name in re.findall(r"^  ([a-z-]+)  ", text.partition("\nPaths")[2], re.M):
        yield f"path uuid7-bench {name}"


def keys(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from keys(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from keys(f"{path}[]", inner)
    else:
        kinds = {str: "string", bool: "boolean"}
        yield f"{path} {kinds.get(type(value), 'number')}"


def json_keys(name, command):
    for line in output(command).splitlines():
        yield from keys(f"json {name} ", json.loads(line))


def status():
    yield from json_keys("status", "uuid7 status --json")
    for name, labels in re.findall(r"^(uuid7\w+)(\S*)",
                                   output("uuid7 status --prometheus"), re.M):
        yield " ".join(["metric", name, *re.findall(r'(\w+)="', labels)])


def files():
    for path in ("/dev/uuid7", "/dev/ulid", "/dev/snowflake",
                 *glob.glob("/sys/module/uuid7/parameters/*"),
                 *glob.glob("/sys/class/misc/uuid7/*"),
                 *glob.glob("/sys/class/misc/snowflake/*")):
        if not os.path.isdir(path) and not path.endswith(("/dev", "/uevent")):
            yield f"file {path} {os.stat(path).st_mode & 0o777:o}"
    for unit in SRC.glob("tools/packaging/systemd/uuid7-*"):
        yield f"unit {unit.name}"


def sources():
    plugins = SRC / "userspace/plugins"
    for script in plugins.glob("postgresql/uuid7--*.sql"):
        for signature in re.findall("^CREATE FUNCTION (.*)", script.read_text(), re.M):
            yield f"function postgresql {signature}"
    for name in re.findall(r'{ *"(uuid7\w*)"', (plugins / "sqlite/uuid7.c").read_text()):
        yield f"function sqlite {name}"
    manual = "".join(page.read_text() for page in (SRC / "README.md", *SRC.glob("docs/*.md")))
    rules = "".join(path.read_text() for pattern in ("Makefile", "*/build.mk", "*/*/build.mk",
                                                     "*/*/*/build.mk")
                    for path in SRC.glob(pattern))
    for names in re.findall(r"^\.PHONY:((?:.*\\\n)*.*)", rules, re.M):
        for name in names.split():
            if re.search(rf"make (-C \S+ )?{re.escape(name)}(?![\w-])", manual):
                yield f"target {name}"


def gather():
    found = {*command_lines(), *files(), *sources()}
    for arguments in INSPECTED:
        found.update(json_keys("inspect", f"uuid7 inspect --json {arguments}"))
    found.update(json_keys("odds", "uuid7 odds --json --count 1M"))
    found.update(json_keys("bench", "uuid7-bench --json --rounds 1 --duration 1ms "
                           "next 2>/dev/null | tr -d '\\n'"))
    found.update(json_keys("bench", "uuid7-bench --json --rounds 1 --duration 1ms "
                           "next,pause=1us 2>/dev/null | tr -d '\\n'"))
    # The status leaves out what does not apply, so it is seen in three states.
    kmod.unload()
    found.update(status())
    kmod.load("hold_us=0")
    found.update(status())
    with tempfile.TemporaryDirectory() as folder:
        output(f"uuid7-lease --config /dev/null --layout twitter --node 1 "
               f"--identity abi --state {folder}/lease --init --once 2>&1")
    found.update(status())
    return sorted(found)


@unittest.skipUnless(os.environ.get("UUID7_GUEST"), "needs a guest")
class Names(unittest.TestCase):
    def test_names(self):
        baseline.check(self, "names", gather())


baseline.main(gather)
