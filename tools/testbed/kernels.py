# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fetches or builds the guests' kernels, and builds the module for each.

A kernel is a folder of the cache, laid out as Debian would install it. Debian's
metapackages choose the point release when the folder is first made. To get a
newer one, delete the folder.
"""

import lzma
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from debian import Archive, arm64_compiler, unpack_linux_source
from tree import BUILD, JOBS, SRC, Failure, cached, locked, run, say

DEFAULT = ("6.1", "6.12")

# For each of our names, the archive that has the kernel, and what follows
# "linux-image-" in the name of its metapackage.
PACKAGED = {
    "6.1": (Archive(), "amd64"),
    "6.1-cloud": (Archive(), "cloud-amd64"),
    "6.1-rt": (Archive(), "rt-amd64"),
    "6.12": (Archive(), "6.12-amd64"),
    "6.12-cloud": (Archive(), "6.12-cloud-amd64"),
    "6.12-rt": (Archive(), "6.12-rt-amd64"),
    "6.12-arm64": (Archive(arch="arm64"), "6.12-arm64"),
    "newest": (Archive("trixie", backports=True), "amd64"),
}
NAMES = (*PACKAGED, "debug")

# We do not unpack these drivers. No guest needs them, and they make up nine
# tenths of an image package.
UNUSED = ("sound", "drivers/gpu", "drivers/media", "drivers/net/*/*",
          "drivers/scsi", "drivers/usb", "drivers/iio", "drivers/infiniband",
          "drivers/staging", "drivers/input", "drivers/hid", "drivers/hwmon",
          "drivers/comedi", "drivers/platform", "net/netfilter")


@dataclass(frozen=True)
class Kernel:
    name: str
    folder: Path

    @property
    def arch(self) -> str:
        return "arm64" if self.name.endswith("arm64") else "amd64"

    @property
    def release(self) -> str:
        return next(self.folder.glob("lib/modules/*")).name

    @property
    def image(self) -> Path:
        newer = self.folder / f"lib/modules/{self.release}/vmlinuz.unsigned"
        return (newer if newer.exists() else
                self.folder / f"boot/vmlinuz-{self.release}")

    @property
    def headers(self) -> Path:
        return self.folder / f"usr/src/linux-headers-{self.release}"

    def drivers(self, names: list[str]) -> dict[str, bytes]:
        """Returns the named modules and those that they need, in loading order.

        Each file name maps to the uncompressed file. Built-in drivers are left
        out.
        """
        text = run("modprobe", "-C", os.devnull, "-d", self.folder, "-S",
                   self.release, "--show-depends", "-a", *names) if names else ""
        paths = map(Path, re.findall(r"^insmod (.*\.ko\S*)", text, re.M))
        return {path.name.removesuffix(".xz"):
                lzma.decompress(path.read_bytes()) if path.suffix == ".xz"
                else path.read_bytes() for path in dict.fromkeys(paths)}

    def chacha(self) -> list[str]:
        """Returns the names of the ChaCha20 modules, which differ between kernels."""
        listed = (self.folder / "lib/modules" / self.release /
                  "modules.dep").read_text()
        return re.findall(r"^\S*/(libchacha|chacha-\w+)\.ko", listed, re.M)

    def kbuild(self, folder: Path, *arguments: str) -> list[str]:
        """Returns the command that builds the external module in a folder."""
        # BTF would need pahole, and nothing here reads it.
        words = ["make", "-s", "-C", str(self.headers), f"M={folder}",
                 "CONFIG_DEBUG_INFO_BTF_MODULES=", *arguments]
        if self.arch == "arm64":
            words.append(f"CC={arm64_compiler()}")
        if self.name == "newest":
            # This kernel was configured for a later compiler than Debian 12's.
            words += ["CC=gcc-12", "CONFIG_CC_HAS_MIN_FUNCTION_ALIGNMENT="]
        return words

    def module(self, *arguments: str) -> Path:
        """Builds uuid7.ko; each set of make arguments has its own folder."""
        folder = BUILD / "kmod" / "-".join(
            [self.release, *(re.sub(r"\W", "_", word) for word in arguments)])
        module = folder / "uuid7.ko"
        with locked(folder):
            newest = link_sources(folder)
            if not module.exists() or module.stat().st_mtime < newest:
                say("KBUILD", os.path.relpath(module))
                run(*self.kbuild(folder, f"-j{JOBS}", *arguments, "modules"),
                    quiet=False)
                module.touch()
        return module


def link_sources(folder: Path) -> float:
    """Links the module's sources into a folder, and returns their newest mtime.

    kbuild writes beside its sources, and its `clean` deletes every object
    below them. In a copy, several kernels' builds can lie side by side.
    """
    sources = [SRC / "Kbuild", *SRC.glob("module/**/*.[ch]"),
               *SRC.glob("uapi/**/*.h")]
    for source in sources:
        link = folder / source.relative_to(SRC)
        if link.resolve() != source:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(source)
    return max(source.stat().st_mtime for source in sources)


def borrow_libc(archive: Archive, folder: Path) -> None:
    """Makes the kbuild tools of a later Debian release run on this system.

    They need a newer libc. So we unpack that release's libraries, and replace
    each tool with a script that runs it on them.
    """
    archive.unpack(archive.closure(["libelf1t64", "libssl3t64", "libdw1t64"]),
                   folder)
    for tool in list(folder.glob("usr/lib/linux-kbuild-*/**/*")):
        if (tool.is_file() and not tool.is_symlink() and
                tool.read_bytes().startswith(b"\x7fELF")):
            real = tool.rename(f"{tool}.elf")
            libraries = os.path.relpath(folder / "usr/lib/x86_64-linux-gnu",
                                        tool.parent)
            tool.write_text(
                '#!/bin/sh\nhere=$(dirname "$(readlink -f "$0")")\n'
                f'exec "$here/{libraries}/ld-linux-x86-64.so.2" --argv0 "$0" '
                f'--library-path "$here/{libraries}" "$here/{real.name}" "$@"\n')
            tool.chmod(0o755)


def headers_package(archive: Archive, flavour: str) -> str:
    """Returns the name of the package with the newest headers for a flavour."""
    if not archive.backports:
        return archive.depends(f"linux-headers-{flavour}",
                               r"linux-headers-\S+")[0]
    # In backports the metapackage can be some releases behind, so search by name.
    names = re.findall(rf"^linux-headers-[\d.]+\+deb\d+-{flavour}$",
                       archive.apt("apt-cache", "pkgnames", "linux-headers-"),
                       re.MULTILINE)
    return str(max(names, key=lambda name: [
        int(number) for number in re.findall(r"\d+", name)]))


def unpack(name: str, folder: Path) -> None:
    """Unpacks a kernel's image, modules, headers and kbuild tools into a folder."""
    archive, flavour = PACKAGED[name]
    headers = headers_package(archive, flavour)
    # Later releases split the image package into three. We take the unsigned
    # image, because the signed one is published later.
    parts = ([headers.replace("headers", part)
              for part in ("base", "binary-unsigned", "modules")]
             if archive.backports else [headers.replace("headers", "image")])
    archive.unpack(parts, folder,
                   *(f"--exclude=kernel/{part}" for part in UNUSED))
    common = archive.depends(headers, r"linux-headers-\S+-common\S*")[0]
    archive.unpack([headers, common], folder, "--exclude=lib/modules")
    # Whatever the guest is, kbuild's tools run on the host.
    Archive(archive.release, backports=archive.backports).unpack(
        archive.depends(headers, r"linux-kbuild-\S+"), folder)
    if not (folder / "lib").exists():
        (folder / "lib").symlink_to("usr/lib")
    if archive.release != Archive().release:
        borrow_libc(archive, folder)

    kernel = Kernel(name, folder)
    run("depmod", "-b", folder, kernel.release)
    # Debian's Makefile refers to /usr/src, so point it at our folder instead.
    stub = kernel.headers / "Makefile"
    stub.write_text(stub.read_text().replace(
        "/usr/src/", "$(dir $(realpath $(dir $(lastword $(MAKEFILE_LIST)))))"))


def build_debug(folder: Path) -> None:
    """Builds the debug kernel from source, and lays it out like a packaged one."""
    source = folder / "source"
    source.mkdir()
    unpack_linux_source(source)
    say("KBUILD", "the debug kernel, once; this takes about 25 CPU-minutes")
    make = ("make", "-s", "-C", source, f"-j{JOBS}")
    fragment = SRC / "tools/testbed/debug.config"
    run(*make, "tinyconfig")
    run("scripts/kconfig/merge_config.sh", "-m", ".config", fragment,
        SRC / "selftests/config", cwd=source)
    run(*make, "olddefconfig")
    dropped = (set(re.findall(r"^CONFIG_.*", fragment.read_text(), re.M)) -
               set((source / ".config").read_text().splitlines()))
    if dropped:
        raise Failure(f"kconfig dropped {', '.join(sorted(dropped))}")
    run(*make, "bzImage", "modules")
    run(*make, f"INSTALL_MOD_PATH={folder}", "modules_install")

    kernel = Kernel("debug", folder)
    kernel.image.parent.mkdir()
    shutil.copy(source / "arch/x86/boot/bzImage", kernel.image)
    run(*make, "run-command", "KBUILD_RUN_COMMAND=scripts/package/"
        f"install-extmod-build {kernel.headers}")
    # Keep vmlinux, so that scripts/faddr2line can find the lines of a report.
    shutil.move(source / "vmlinux", folder)
    shutil.rmtree(source)


def get(name: str) -> Kernel:
    """Returns the named kernel, after fetching or building it if necessary."""
    if name not in NAMES:
        raise Failure(f"no kernel is called {name}; there are {', '.join(NAMES)}")
    return Kernel(name, cached(
        f"kernels/{name}",
        build_debug if name == "debug" else lambda folder: unpack(name, folder)))
