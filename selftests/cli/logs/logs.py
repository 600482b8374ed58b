# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the tests of logs share, beyond the helpers of the cli suite."""

import sys
import uuid
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
import command

UUID7, V7, V7_MS = command.UUID7, command.V7, command.V7_MS
ulid_of = command.ulid_of

# The range of one second that starts with V7, and a UUID that holds no time.
SECOND = "--since", "@1645557742", "--until", "@1645557743"
V4 = "919108f7-52d1-4320-9bac-f847db4148a8"


def at(ms, count=0):
    """A version 7 UUID from this long after V7."""
    return command.v7_at(V7_MS + ms, f"7000-8000-{count:012x}")


def as_ulid(text):
    return ulid_of(uuid.UUID(text).int)


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


class Case(command.Case):
    def log(self, name, *lines):
        return self.file(name, text_of(lines))

    def run_lines(self, *args, **options):
        """The lines of the output, and the messages."""
        done = self.call(*args, **options)
        return done.stdout.decode().splitlines(), done.stderr.decode()

    def quiet(self, *args, **options):
        lines, messages = self.run_lines(*args, **options)
        self.assertEqual(messages, "", args)
        return lines
