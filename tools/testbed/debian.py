# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Unpacks Debian packages into folders, and installs nothing.

apt runs on lists of its own under the cache. So it needs no root, can serve
another release or architecture, and still checks Debian's signatures.
"""

import re
import tempfile
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tree import BUILD, CACHE, SRC, VECTORS, Failure, cached, locked, run, say

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LISTS_LAST_SECONDS = 3600

ARM64_PACKAGES = (
    "base-files", "bash", "coreutils", "dash", "diffutils", "findutils",
    "grep", "kmod", "mawk", "mount", "procps", "python3", "sed", "strace",
    "util-linux", "libc6-dev", "libjson-c-dev", "libmd-dev", "libsodium-dev",
    "libsystemd-dev", "liburing-dev", "libcurl4-openssl-dev", "uuid-dev",
    "libcsv-dev", "libarchive-dev", "zlib1g-dev")


def mirror(label: str) -> str:
    """The address under which this system's apt finds one of the archives."""
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)",
                f"Label: {label}", "Created-By: Packages").split()
    if not found:
        raise Failure(f"apt knows no {label} archive, which guests come from; "
                      "check its sources and run `apt-get update`")
    return found[0]


@dataclass(frozen=True)
class Archive:
    release: str = "bookworm"
    arch: str = "amd64"
    backports: bool = False

    def sources(self) -> str:
        suites = [(mirror("Debian"), self.release)]
        if self.backports:
            suites.append((mirror("Debian"), f"{self.release}-backports"))
        elif self.release != "sid":
            suites.append((mirror("Debian-Security"),
                           f"{self.release}-security"))
        return "".join(f"deb [signed-by={KEYRING}] {address} {suite} main\n"
                       for address, suite in suites)

    def apt(self, *argv: object, cwd: Path | None = None) -> str:
        suite = f"{self.release}-backports" if self.backports else self.release
        state = CACHE / "apt" / f"{suite}-{self.arch}"
        settings = {
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": state / "none",
            "Dir::Etc::Preferences": state / "status",
            "Dir::Etc::PreferencesParts": state / "none",
            "Dir::State": state,
            "Dir::State::Status": state / "status",
            "Dir::Cache": state,
            "Dir::Cache::pkgcache": "pkgcache.bin",
            "APT::Architecture": self.arch,
            "APT::Architectures": self.arch,
            "Acquire::Languages": "none",
            "Acquire::Retries": 3,
        }
        options = [f"-o{name}={value}" for name, value in settings.items()]
        stamp = state / "updated"
        with locked(state):
            if (not stamp.exists() or
                    time.time() - stamp.stat().st_mtime > LISTS_LAST_SECONDS):
                for folder in ("none", "lists/partial", "archives/partial"):
                    (state / folder).mkdir(parents=True, exist_ok=True)
                (state / "status").touch()
                (state / "sources.list").write_text(self.sources())
                run("apt-get", *options, "update", "--error-on=any")
                stamp.touch()
            if self.backports:
                options.append(f"-t{suite}")
            return run(argv[0], *options, *argv[1:], cwd=cwd,
                       env={"LC_ALL": "C"})

    def depends(self, package: str, pattern: str) -> list[str]:
        """The direct dependencies of a package that match a pattern."""
        text = self.apt("apt-cache", "depends", package)
        return re.findall(rf"Depends: ({pattern})$", text, re.MULTILINE)

    def closure(self, packages: Sequence[str]) -> list[str]:
        """The packages, and all that they need on an empty system."""
        text = self.apt("apt-get", "install", "--simulate",
                        "--no-install-recommends", *packages)
        return re.findall(r"^Inst (\S+)", text, re.MULTILINE)

    def unpack(self, packages: Sequence[str], folder: Path,
               *tar_options: str) -> None:
        say("FETCH", " ".join(packages) if len(packages) < 5 else
            f"{len(packages)} packages for {self.arch}")
        with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
            self.apt("apt-get", "download", *packages, cwd=Path(downloads))
            for deb in sorted(Path(downloads).glob("*.deb")):
                run("bash", "-o", "pipefail", "-c",
                    'dpkg-deb --fsys-tarfile "$0" | tar -x "$@"', deb,
                    "-C", folder, "--no-same-owner", *tar_options)


def unpack_linux_source(folder: Path, *members: str) -> None:
    Archive().unpack(["linux-source-6.12"], folder, "--strip-components=3",
                     "./usr/src/linux-source-6.12.tar.xz")
    tarball = folder / "linux-source-6.12.tar.xz"
    run("tar", "-x", "-I", "xz -T0", "-f", tarball, "-C", folder,
        "--no-same-owner", "--strip-components=1", "--wildcards",
        *(f"linux-source-6.12/{member}" for member in members))
    tarball.unlink()


def linux_tools() -> Path:
    """The kselftest harness and checkpatch, which no binary package holds."""
    return cached("linux-tools", lambda folder: unpack_linux_source(
        folder, "tools/testing/selftests/kselftest*",
        "tools/testing/selftests/lib.mk",
        "tools/testing/selftests/run_kselftest.sh", "scripts/checkpatch.pl",
        "scripts/spelling.txt", "scripts/const_structs.checkpatch"))


def busybox(arch: str) -> Path:
    """Unpacked, as installing it would remove the host's own busybox."""
    return cached(f"busybox-{arch}", lambda folder: Archive(arch=arch).unpack(
        ["busybox-static"], folder)) / "bin/busybox"


def backported_qemu() -> Path:
    """It runs on the libraries that Debian 12's own QEMU has brought in."""
    return cached("qemu", lambda folder: Archive(backports=True).unpack(
        ["qemu-system-x86", "qemu-system-data", "seabios"], folder,
        "--exclude=usr/share/doc", "--exclude=qemu-system-i386")) / "usr"


def arm64_root() -> Path:
    """An arm64 system, to cross-compile against and to be a guest's root."""
    def fill(folder: Path) -> None:
        archive = Archive(arch="arm64")
        archive.unpack(archive.closure(ARM64_PACKAGES), folder)
        (folder / "usr/bin/awk").symlink_to("mawk")

    # A change to the list makes a new one.
    root = cached(f"root-arm64-{zlib.crc32(repr(ARM64_PACKAGES).encode()):x}", fill)
    # A guest cannot make mount points in a root that is read-only.
    for path in (SRC, BUILD, CACHE, VECTORS):
        (root / path.relative_to("/")).mkdir(parents=True, exist_ok=True)
    return root


def arm64_compiler() -> Path:
    """Unpacked, as installing it would remove the host's gcc-multilib."""
    def fill(folder: Path) -> None:
        Archive().unpack(
            ["cpp-12-aarch64-linux-gnu", "gcc-12-aarch64-linux-gnu",
             "libatomic1-arm64-cross", "libgcc-12-dev-arm64-cross",
             "libgcc-s1-arm64-cross"], folder)
        # It looks for the assembler and the linker beside itself.
        (folder / "usr/aarch64-linux-gnu/bin").symlink_to(
            "/usr/aarch64-linux-gnu/bin")

    return cached("gcc-arm64", fill) / "usr/bin/aarch64-linux-gnu-gcc-12"
