#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""docs/logs.md prints what it shows. The docs suite runs it with the module."""

import os
import re
import subprocess
from pathlib import Path

import tap
from logs import Case


def without_ids(text):
    return re.sub(r"[0-9a-f-]{36}|[0-9A-Z]{26}", "ID", text)


class Page(Case):
    def test_three_services_to_a_window(self):
        page = Path(os.environ["UUID7_SRC"], "docs/logs.md").read_text()
        (shown,) = re.findall(r"```text\n(.*?)```", page, re.S)
        _, merged, window, picked = (
            without_ids(subprocess.check_output(["bash", "-eo", "pipefail", "-c", block],
                                                cwd=self.folder, text=True))
            for block in re.findall(r"```sh\n(.*?)```", page, re.S))
        self.assertEqual(merged, without_ids(shown))
        self.assertEqual(window, "4 IDs, 0 bad lines, 0 duplicates, 0 out of order\n" +
                         re.sub(r"(?m)^[a-z.]+:", "", merged))
        self.assertEqual(picked, "ID\nID\n")


tap.main()
