# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Checks the project's own rules: licence tags, and who may include or import what.

licence(), includes() and imports() each take one file, and return their
complaints about it as lines.
"""

import ast
import os
import re
from pathlib import Path

DUAL = "GPL-2.0-only OR MIT"
UAPI = "(GPL-2.0 WITH Linux-syscall-note) OR MIT"

PUBLIC = ("userspace/include", "uapi")
# For each folder, the other folders whose headers it may include. A file follows
# the first entry that matches its path, and * stands for any one folder's name.
MAY_INCLUDE = {
    "uapi": (),
    "module/core": ("uapi",),
    "module": ("module/core", "uapi"),
    "userspace/include": ("uapi",),
    "userspace/lib": ("module/core", *PUBLIC),
    "userspace/examples": PUBLIC,
    "userspace/*/*": PUBLIC,
    "tools/common": PUBLIC,
    # The benchmark's programs that are never installed.
    "tools/bench/programs": ("tools/bench", "tools/common", "module/core",
                             "selftests/harness/standin", *PUBLIC),
    "tools/*": ("tools/common", *PUBLIC),
}
# The commands link the static library, and share its parser of dates and its
# random bytes.
EXCEPTIONS = {("tools/common", "userspace/lib/date.h"),
              ("tools/cli", "userspace/lib/random.h")}
# Where an included file is looked for, after the folder of the file that names it.
SEARCH_PATH = ("uapi", "userspace/include", "module", "selftests/harness")

# For each folder of Python modules, the other folders that may import them.
IMPORTERS = {
    "tools/testbed": ("tools", "selftests"),
    "tools/bench/suite": (),
    "selftests/harness": ("selftests",),
}


def licence(path: Path) -> list[str]:
    """Checks that one of a file's first two lines has the right SPDX tag."""
    text = path.read_text(errors="replace")
    if path.parts[0] == "uapi":
        allowed = [UAPI]
    elif path.parts[0] == "selftests" and path.suffix in (".c", ".h"):
        # The kernel's test harness is GPL-only, so a file that includes it must be too.
        allowed = ["GPL-2.0-only"] + [DUAL] * ("kselftest" not in text)
    else:
        allowed = [DUAL]
    top = "\n".join(text.splitlines()[:2])
    tag = re.search(r"SPDX-License-Identifier: (.*?)( \*/)?$", top, re.M)
    if tag and tag[1] in allowed:
        return []
    return [f"{path}:1: start with SPDX-License-Identifier: {allowed[-1]}"]


def part_of(path: Path) -> tuple[str, tuple[str, ...]]:
    """Finds a file's entry in MAY_INCLUDE: its folder, and what it may include."""
    for pattern, allowed in MAY_INCLUDE.items():
        if part := re.match(f"({pattern.replace('*', '[^/]+')})/", str(path)):
            return part[1], allowed
    return "", ()


def includes(path: Path) -> list[str]:
    """Checks a C or C++ file's #include lines against MAY_INCLUDE."""
    home, allowed = part_of(path)
    if not home:
        return []
    found = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        named = re.match(r'\s*#\s*include\s*["<](.*?)[">]', line)
        if not named:
            continue
        places = (Path(os.path.normpath(Path(folder, named[1])))
                  for folder in (str(path.parent), *SEARCH_PATH))
        target = next((place for place in places if place.exists()), None)
        if not target or (home, str(target)) in EXCEPTIONS:
            continue
        # A folder with its own entry does not count as part of its parent. So
        # tools/bench, for example, may not include tools/bench/programs.
        if (part_of(target)[0] or str(target.parent)) not in (home, *allowed):
            found.append(f"{path}:{number}: {home} may not include {target}")
    return found


def imports(path: Path) -> list[str]:
    """Checks a Python file's imports against IMPORTERS."""
    found = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names = [node.module]
        else:
            continue
        # Python finds a module beside the file first, so such a name is always allowed.
        found += [f"{path}:{node.lineno}: may not import {target}"
                  for name in names if not path.with_name(f"{name}.py").exists()
                  for folder, importers in IMPORTERS.items()
                  if (target := Path(folder, f"{name}.py")).exists()
                  and not any(map(path.is_relative_to, importers))]
    return found
