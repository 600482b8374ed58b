# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Finds the fenced blocks of README.md and docs/*.md.

A block's language says what becomes of it. `sh` and `python` are run. `c` is
compiled, and run if it has a main(). `console` is for commands that install or
need a fleet; steps() gives them to the tests that have such a machine.
"""

import hashlib
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tree import BUILD, SRC

PAGES = sorted([*SRC.glob("README.md"), *SRC.glob("docs/*.md")])
LANGUAGES = ("sh", "python", "c",
             "console", "text", "ini", "sql", "json", "yaml", "make", "cmake",
             # selftests/integration/bindings runs these, since they need a binding.
             "python3", "cpp", "java", "xml", "go", "rust", "js", "nginx")


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self) -> str:
        return f"{self.page.relative_to(SRC)}:{self.line}"

    @property
    def has_main(self) -> bool:
        return self.language == "c" and bool(re.search(r"\bmain\(", self.text))

    @property
    def program(self) -> Path:
        """Named by its text, so that an old build never stands in for it."""
        digest = hashlib.sha256(self.text.encode()).hexdigest()[:16]
        return BUILD / "selftests/release/docs" / digest


def blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [Block(page, text.count("\n", 0, found.start()) + 1, found[1].strip(),
                  textwrap.dedent(found[2]))
            for found in re.finditer(r"^ *```(.*?)\n(.*?)^ *```$", text,
                                     re.M | re.S)]


BLOCKS = [block for page in PAGES for block in blocks(page)]


def example(page: str, language: str) -> str:
    """The page's first block in that language."""
    return next(block.text for block in blocks(SRC / page)
                if block.language == language)


def steps(page: str, after: str = "") -> list[str]:
    """The commands of a page's console blocks, or of the first after some words."""
    text = (SRC / page).read_text()
    line = text.count("\n", 0, text.index(after))
    found = [block.text for block in blocks(SRC / page)
             if block.language == "console" and block.line > line]
    return re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)",
                      found[0] if after else "".join(found))
