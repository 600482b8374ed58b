# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Unpacks Debian packages into folders, and installs nothing.

We give apt its own package lists, which lie under the cache. That way it needs
no root, can fetch from another release or architecture, and still checks
Debian's signatures.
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
    """Returns the address that this system's apt uses for a Debian archive."""
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)",
                f"Label: {label}", "Created-By: Packages").split()
    if not found:
        raise Failure(f"apt knows no {label} archive, which guests come from; "
                      "check its sources and run `apt-get update`")
    return found[0]


@dataclass(frozen=True)
class Archive:
    """The packages of one Debian release for one architecture."""

    release: str = "bookworm"
    arch: str = "amd64"
    backports: bool = False

    def sources(self) -> str:
        """Returns the text of a sources.list for this archive."""
        suites = [(mirror("Debian"), self.release)]
        if self.backports:
            suites.append((mirror("Debian"), f"{self.release}-backports"))
        elif self.release != "sid":
            suites.append((mirror("Debian-Security"),
                           f"{self.release}-security"))
        return "".join(f"deb [signed-by={KEYRING}] {address} {suite} main\n"
                       for address, suite in suites)

    def apt(self, *argv: object, cwd: Path | None = None) -> str:
        """Runs apt-get or apt-cache on this archive, and returns its output.

        The package lists are fetched first if they are missing or old.
        """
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
        """Returns the direct dependencies of a package that match a pattern."""
        text = self.apt("apt-cache", "depends", package)
        return re.findall(rf"Depends: ({pattern})$", text, re.MULTILINE)

    def closure(self, packages: Sequence[str]) -> list[str]:
        """Returns the packages, and all that they need on an empty system."""
        text = self.apt("apt-get", "install", "--simulate",
                        "--no-install-recommends", *packages)
        return re.findall(r"^Inst (\S+)", text, re.MULTILINE)

    def unpack(self, packages: Sequence[str], folder: Path,
               *tar_options: str) -> None:
        """Downloads the packages, and extracts their files into a folder."""
        say("FETCH", " ".join(packages) if len(packages) < 5 else
            f"{len(packages)} packages for {self.arch}")
        with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
            self.apt("apt-get", "download", *packages, cwd=Path(downloads))
            for deb in sorted(Path(downloads).glob("*.deb")):
                run("bash", "-o", "pipefail", "-c",
                    'dpkg-deb --fsys-tarfile "$0" | tar -x "$@"', deb,
                    "-C", folder, "--no-same-owner", *tar_options)


def unpack_linux_source(folder: Path, *members: str) -> None:
    """Extracts the kernel's source, or only the paths that match `members`."""
    Archive().unpack(["linux-source-6.12"], folder, "--strip-components=3",
                     "./usr/src/linux-source-6.12.tar.xz")
    tarball = folder / "linux-source-6.12.tar.xz"
    run("tar", "-x", "-I", "xz -T0", "-f", tarball, "-C", folder,
        "--no-same-owner", "--strip-components=1", "--wildcards",
        *(f"linux-source-6.12/{member}" for member in members))
    tarball.unlink()


def linux_tools() -> Path:
    """Returns a folder with the kselftest harness and checkpatch.

    They come from the kernel's source, because no binary package has them.
    """
    return cached("linux-tools", lambda folder: unpack_linux_source(
        folder, "tools/testing/selftests/kselftest*",
        "tools/testing/selftests/lib.mk",
        "tools/testing/selftests/run_kselftest.sh", "scripts/checkpatch.pl",
        "scripts/spelling.txt", "scripts/const_structs.checkpatch"))


def busybox(arch: str) -> Path:
    """Returns the path of a static busybox.

    We only unpack it, because installing it would remove the host's own busybox.
    """
    return cached(f"busybox-{arch}", lambda folder: Archive(arch=arch).unpack(
        ["busybox-static"], folder)) / "bin/busybox"


def backported_qemu() -> Path:
    """Returns the usr folder of the newer QEMU from Debian's backports.

    It uses the libraries that were installed with Debian 12's own QEMU.
    """
    return cached("qemu", lambda folder: Archive(backports=True).unpack(
        ["qemu-system-x86", "qemu-system-data", "seabios"], folder,
        "--exclude=usr/share/doc", "--exclude=qemu-system-i386")) / "usr"


def arm64_root() -> Path:
    """Returns an arm64 system, which is the cross-compiler's and the guests' root."""
    def fill(folder: Path) -> None:
        archive = Archive(arch="arm64")
        archive.unpack(archive.closure(ARM64_PACKAGES), folder)
        (folder / "usr/bin/awk").symlink_to("mawk")

    # The name has a checksum of the list, so that a changed list gets a new
    # folder.
    root = cached(f"root-arm64-{zlib.crc32(repr(ARM64_PACKAGES).encode()):x}", fill)
    # The guest's root is read-only, so its mount points must be made here.
    for path in (SRC, BUILD, CACHE, VECTORS):
        (root / path.relative_to("/")).mkdir(parents=True, exist_ok=True)
    return root


def arm64_compiler() -> Path:
    """Returns the path of a cross-compiler for arm64.

    We only unpack it, because installing it would remove the host's gcc-multilib.
    """
    def fill(folder: Path) -> None:
        Archive().unpack(
            ["cpp-12-aarch64-linux-gnu", "gcc-12-aarch64-linux-gnu",
             "libatomic1-arm64-cross", "libgcc-12-dev-arm64-cross",
             "libgcc-s1-arm64-cross"], folder)
        # The compiler looks for the assembler and the linker beside itself.
        (folder / "usr/aarch64-linux-gnu/bin").symlink_to(
            "/usr/aarch64-linux-gnu/bin")

    return cached("gcc-arm64", fill) / "usr/bin/aarch64-linux-gnu-gcc-12"
