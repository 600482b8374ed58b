# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Where things lie, and how a folder that several runs share gets made."""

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
    """The folder that make's variable names, from the root of the tree.

    make hands it on as UUID7_NAME, which no other program's build heeds.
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
    print(f"  {label:<7} {text}", file=sys.stderr, flush=True)


def run(*argv: object, cwd: Path | None = None, quiet: bool = True,
        env: Mapping[str, str] | None = None) -> str:
    """Gives a tool's output, and if quiet its complaints only on failure."""
    words = [str(word) for word in argv]
    # The make that called us must not steer the ones that we call.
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
    """Paths are spelled as a plain `make` does, so that it sees the same files."""
    def spell(word: str | Path) -> str:
        return str(word).removeprefix(f"{SRC}/")

    run("make", f"-j{JOBS}", f"BUILD={spell(BUILD)}", f"CACHE={spell(CACHE)}",
        *map(spell, words), cwd=SRC)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f".{folder.name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Gives CACHE/name, which appears only once fill() has completed it."""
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
    """What every test gets, on the host or in a guest."""
    return {
        "UUID7_SRC": str(SRC),
        "UUID7_BUILD": str(build),
        "UUID7_CACHE": str(CACHE),
        "UUID7_VECTORS": str(VECTORS),
        "PATH": f"{build}/bin:{path}",
        "LD_LIBRARY_PATH": f"{build}/lib",
        "PYTHONPATH": f"{SRC}/selftests/common:{SRC}/tools/testbed",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
