#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the docs' examples: each page on a fresh module, in an empty folder."""

import os
import subprocess
import tempfile
import unittest

import kmod
import pages
import tap

SECONDS = 120


def command(block):
    if block.has_main:
        return [block.program]
    return {"sh": ["bash", "-ec", block.text],
            "python": ["python3", "-c", block.text]}.get(block.language)


@unittest.skipUnless(os.environ.get("UUID7_GUEST"), "needs a guest")
class Page(unittest.TestCase):
    def run_blocks(self, blocks):
        kmod.load("snowflake_node=1")
        folder = self.enterContext(tempfile.TemporaryDirectory())
        for block in blocks:
            done = subprocess.run(command(block), cwd=folder, timeout=SECONDS,
                                  stdin=subprocess.DEVNULL, capture_output=True,
                                  text=True, errors="replace")
            self.assertEqual(done.returncode, 0,
                             f"{block}\n{block.text}{done.stderr}")
            # bash -e overlooks a mistyped command at the head of a pipe.
            self.assertNotRegex(done.stderr, "command not found|--help'", block)


for page in pages.PAGES:
    if runnable := list(filter(command, pages.blocks(page))):
        setattr(Page, f"test_{page.stem}",
                lambda self, blocks=runnable: self.run_blocks(blocks))

tap.main()
