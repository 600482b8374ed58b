# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the tests of the uuid7 command share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import kmod

UUID7 = str(Path(os.environ["UUID7_BUILD"], "bin/uuid7"))
SRC = Path(os.environ["UUID7_SRC"])

# The version 7 example of RFC 9562, and its time.
V7 = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
V7_MS = 1645557742000
CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def v7_at(ms, rest="7000-8000-000000000000"):
    return f"{ms >> 16:08x}-{ms & 0xffff:04x}-{rest}"


def ulid_of(value):
    return "".join(CROCKFORD[value >> at & 31] for at in range(125, -1, -5))


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(os.fsencode(content))
        return path

    def call(self, *args, stdin="", status=0, wrapper=(), **options):
        """Runs the command, and holds it to an exit status."""
        done = subprocess.run([*wrapper, UUID7, *args], capture_output=True,
                              input=os.fsencode(stdin), **options)
        self.assertEqual(done.returncode, status,
                         (args, done.stdout[-500:], done.stderr))
        return done

    def out(self, *args, **options):
        return os.fsdecode(self.call(*args, **options).stdout).rstrip("\n")

    def lines(self, *args, **options):
        return self.out(*args, **options).split("\n")

    def objects(self, *args, **options):
        return [json.loads(line)
                for line in self.lines(*args, "--json", **options)]

    def inspect(self, text, *args):
        (fields,) = map(json.loads,
                        self.lines("inspect", "--json", *args, "--", text))
        return fields

    def refused(self, cause, *args, status=2, **options):
        """The command prints no result, and a message that names the cause."""
        done = self.call(*args, status=status, **options)
        self.assertEqual(done.stdout, b"", args)
        self.assertIn(cause, done.stderr.decode(), args)

    def assertRising(self, items):
        self.assertGreater(len(items), 1)
        self.assertEqual(
            [pair for pair in zip(items, items[1:]) if pair[0] >= pair[1]][:3],
            [])

    def assertHas(self, fields, **wanted):
        """None stands for a key that must be absent."""
        self.assertEqual({key: fields.get(key) for key in wanted}, wanted)


@unittest.skipUnless(os.environ.get("UUID7_GUEST") == "1", "needs a guest")
class GuestCase(Case):
    """For tests that load the module, and change the machine around it."""

    load = staticmethod(kmod.load)
    unload = staticmethod(kmod.unload)

    def status(self, **options):
        return self.objects("status", **options)[0]
