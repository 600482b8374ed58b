#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The docs' C examples compile, and their links lead somewhere."""

import re
import subprocess
import unittest

import pages
import tap
from tree import BUILD, SRC

BLOCKS = [block for page in pages.PAGES for block in pages.blocks(page)]


def anchors(page):
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)]


class Docs(unittest.TestCase):
    def test_every_block_has_a_known_language(self):
        self.assertTrue(BLOCKS)
        self.assertEqual([str(block) for block in BLOCKS if block.language
                          not in ("sh", "c", "python", *pages.SHOWN)], [])

    def test_c_compiles(self):
        for block in (block for block in BLOCKS if block.language == "c"):
            with self.subTest(str(block)):
                block.program.parent.mkdir(parents=True, exist_ok=True)
                link = [f"-L{BUILD}/lib", "-luuid7", "-luring"]
                done = subprocess.run(
                    ["cc", "-Wall", "-Wextra", "-Werror", "-Wno-unused-function",
                     f"-I{SRC}/uapi", f"-I{SRC}/userspace/include", "-xc", "-",
                     "-o", block.program, *(link if block.has_main else ["-c"])],
                    input=f'#line {block.line + 1} "{block.page}"\n{block.text}',
                    capture_output=True, text=True)
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_links(self):
        for page in pages.PAGES:
            for path, anchor in re.findall(r"\]\(([^:)#]*)(?:#(.*?))?\)",
                                           page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


tap.main()
