# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The project's folders, and helpers that run tools and fill the shared cache."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

SRC = Path(__file__).resolve().parents[2]


def setting(name: str, default: Path) -> Path:
    """Returns the folder that a make variable such as BUILD names.

    A relative path starts at the root of the tree. Our makefiles export the
    variable as UUID7_BUILD, a name that cannot affect another project's build.
    """
    return (SRC / (os.environ.get(f"UUID7_{name}") or os.environ.get(name)
                   or default)).resolve()


BUILD = setting("BUILD", SRC / ".build")
CACHE = setting("CACHE", BUILD / "cache")
VECTORS = Path(os.environ.get("UUID7_VECTORS",
                              SRC / "../shared/vectors")).resolve()
JOBS = int(os.environ.get("JOBS") or len(os.sched_getaffinity(0)))

# An ordinary user's PATH lacks depmod and modprobe.
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


class Failure(Exception):
    """Something went wrong that its message explains without a traceback."""


def say(label: str, text: object) -> None:
    """Prints a line of progress in the style of the Makefile's."""
    print(f"  {label:<7} {text}", file=sys.stderr, flush=True)


def run(*argv: object, cwd: Path | None = None, quiet: bool = True,
        env: Mapping[str, str] | None = None) -> str:
    """Runs a tool and returns its standard output, or raises Failure.

    If `quiet` is set, the tool's standard error is shown only when it fails.
    """
    words = [str(word) for word in argv]
    # A make that we start must not inherit the flags of one that started us.
    base = {name: value for name, value in os.environ.items()
            if name not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}
    base["PATH"] = f"{os.environ['PATH']}:{SYSTEM_PATH}"
    try:
        done = subprocess.run(words, cwd=cwd, env=base | dict(env or {}),
                              stdin=subprocess.DEVNULL, capture_output=True,
                              text=True, errors="replace")
    except FileNotFoundError as error:
        raise Failure(f"{error.filename} is missing; "
                      "`make setup` installs what the tests need") from None
    if done.returncode:
        raise Failure(f"{' '.join(words)} failed:\n"
                      f"{done.stdout[-4000:]}{done.stderr[-8000:]}")
    if not quiet:
        sys.stderr.write(done.stderr)
    return done.stdout


def make(*words: str | Path) -> None:
    """Runs make at the root of the tree.

    Paths inside the tree are made relative, as in a plain `make`. make compares
    targets by name, and would take an absolute path for a different file.
    """
    def spell(word: str | Path) -> str:
        return str(word).removeprefix(f"{SRC}/")

    run("make", f"-j{JOBS}", f"BUILD={spell(BUILD)}", f"CACHE={spell(CACHE)}",
        *map(spell, words), cwd=SRC)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Holds a lock that keeps other processes from working on the same folder."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f".{folder.name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Returns CACHE/name, and first calls fill() to make it if it is missing.

    fill() works in another folder, which is renamed at the end. Otherwise an
    interrupted run would leave half a folder that later runs took for complete.
    """
    folder = CACHE / name
    if folder.exists():
        return folder
    with locked(folder):
        if not folder.exists():
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def environment(path: str, build: Path = BUILD) -> dict[str, str]:
    """Returns the variables that every test gets, on the host or in a guest."""
    return {
        "UUID7_SRC": str(SRC),
        "UUID7_BUILD": str(build),
        "UUID7_CACHE": str(CACHE),
        "UUID7_VECTORS": str(VECTORS),
        "PATH": f"{build}/bin:{path}",
        "LD_LIBRARY_PATH": f"{build}/lib",
        "PYTHONPATH": f"{SRC}/selftests/harness:{SRC}/tools/testbed",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
