#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The docs' links lead somewhere, and no block escapes the tests by a typo."""

import re
import unittest

import pages
import tap


def anchors(page):
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)]


class Docs(unittest.TestCase):
    def test_every_block_has_a_known_language(self):
        self.assertTrue(pages.BLOCKS)
        self.assertEqual([str(block) for block in pages.BLOCKS
                          if block.language not in pages.LANGUAGES], [])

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
