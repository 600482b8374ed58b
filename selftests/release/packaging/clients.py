# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Checks what client.c prints."""

import uuid


def check(test, output, expected):
    """Checks that the first line is as expected, and that both lists of IDs rise."""
    source, *lines = output.splitlines()
    test.assertEqual(source, expected)
    test.assertEqual(len(set(lines)), 2000)
    test.assertEqual({uuid.UUID(line).version for line in lines}, {7})
    for run in lines[:1000], lines[1000:]:
        test.assertTrue(run == sorted(run), "the IDs do not rise")
    return lines
