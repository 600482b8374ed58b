# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the tests of the plug-ins share."""

import os
import re
import time
import unittest

from tree import SRC

# The version 7 example of RFC 9562.
V7 = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
V7_ULID = "01FWHE4YDGFK1SHH6W1G60EECF"
V7_MS = 1645557742000
V7_PATTERN = "[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"

in_guest = unittest.skipUnless(os.environ.get("UUID7_GUEST") == "1",
                               "needs a guest")
without_module = unittest.skipIf(os.path.exists("/dev/uuid7"),
                                 "needs a host without the module")


def examples(heading, language="sql", page="databases.md"):
    """The code that the manual shows in one of its sections."""
    text = (SRC / "docs" / page).read_text()
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return "".join(re.findall(rf"(?s)```{language}\n(.*?)```", section))


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "what was awaited did not happen"
        time.sleep(0.02)


def step_clock_back():
    assert os.environ.get("UUID7_GUEST") == "1"
    time.clock_settime(time.CLOCK_REALTIME, time.time() - 600)


def inversions(ids):
    return sum(before >= after for before, after in zip(ids, ids[1:]))
