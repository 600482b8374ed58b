# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Talks to the drivers: small programs that offer each binding's calls alike.

A driver reads a command a line. It answers "ok" and the results, or "error",
the errno and its text. MS is a timeout or "none", and KIND is "uuid" or "ulid".

    id, text, ulid, batch COUNT, after ID MS, snowflake MS, snowflakes COUNT MS
    at US...                   an ID for each time, in microseconds
    decode SNOWFLAKE LAYOUT    its time in ms, its node and its sequence
    range SINCE UNTIL LAYOUT   the Snowflakes that bound two times in microseconds
    lead                       in ms
    parse ID                   the ID as a UUID and as a ULID
    time ID KIND               in ms
    bounds SINCE UNTIL KIND    from times in microseconds
    encrypt FORM KEY ID        FORM is "text" or "bytes", and KEY is that text or
    decrypt FORM KEY ID        those bytes in hex, so that it may hold blanks
    backend                    its name, the order, and the reason's text
    require                    requires the device
    ticks                      how often other work ran during the last wait
    cancel ID                  in Go, whether cancelling ends a wait for the ID
    race COUNT                 that many callers at once wait for a Snowflake
    in_threads COUNT           four threads each make COUNT calls; for each,
                               how many had ended before it started, the
                               number of its own end, and its ID
"""

import os
import subprocess
from pathlib import Path

from tree import BUILD

HERE = Path(__file__).resolve().parent
OUT = BUILD / "bindings"
SITE = OUT / "python/site"
PYTHON = ["env", f"PYTHONPATH={SITE}", "/usr/bin/python3", "-S"]
COMMANDS = {
    "python": [*PYTHON, HERE / "drivers/python.py"],
    "asyncio": [*PYTHON, HERE / "drivers/python.py", "asyncio"],
    "go": [OUT / "go/driver"],
    "rust": [OUT / "rust/target/debug/driver"],
    "node": ["node", OUT / "node/driver.mjs"],
}
GUEST = bool(os.environ.get("UUID7_GUEST"))
MODULE = os.path.exists("/dev/uuid7")


class Refused(Exception):
    def __init__(self, errno, *words):
        self.errno, self.text = int(errno), " ".join(words)
        super().__init__(self.errno, self.text)


class Driver(subprocess.Popen):
    def __init__(self, command, **options):
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                         text=True, **options)

    def __call__(self, *words):
        print(*words, file=self.stdin, flush=True)
        status, *results = self.stdout.readline().split() or ["dead"]
        if status == "error":
            raise Refused(*results)
        assert status == "ok", f"{self.args} ended"
        return results
