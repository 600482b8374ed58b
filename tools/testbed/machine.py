# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Describes a guest, and derives its initramfs and QEMU's options from that."""

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import debian
import emulator
import kernels
from initramfs import Initramfs
from tree import (BUILD, CACHE, JOBS, SRC, SYSTEM_PATH, VECTORS, Failure,
                  environment, run, say)

MODULE = "/run/vm/uuid7.ko"

# With these options a warning ends the guest at once, and log level 5 shows it on
# the console. The watchdogs get longer limits, because a busy host can keep a
# guest's CPU waiting. Such a wait could also make the guest drop the TSC for the
# HPET, on which no window opens; tsc=reliable prevents that.
COMMAND_LINE = ("loglevel=5 panic=-1 panic_on_warn=1 "
                "oops=panic 8250.nr_uarts=8 no_timer_check cryptomgr.notests "
                "watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=120 "
                "tsc=reliable")

# QEMU's options for our CPU models. With ERMS the kernel clears pages a byte at a
# time, which is very slow under emulation, so we turn it off.
CPUS = {"qemu64": "qemu64,+rdrand", "max": "max,-erms,-fsrm"}


def has_kvm() -> bool:
    """Tells whether guests can use KVM.

    Some hosts have /dev/kvm though their CPU lacks vmx and svm, and guests hang
    there. So we check the CPU's flags too.
    """
    return os.access("/dev/kvm", os.R_OK | os.W_OK) and bool(
        re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text()))


def tsc_rate() -> str:
    """Returns the kernel option that gives an emulated x86 guest its TSC's rate.

    The guest's TSC runs at the host's rate, but on a busy host the guest's own
    calibration can be wrong many times over. We take the rate from the host's
    BogoMIPS, which on x86 are twice the TSC's MHz, whatever the CPU's speed.
    """
    found = re.search(r"^bogomips\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text(),
                      re.MULTILINE)
    if not found or has_kvm() or os.uname().machine != "x86_64":
        return ""
    return f"tsc_early_khz={float(found[1]) * 500:.0f}"


def quote_option(path: Path) -> str:
    """Escapes a path for a QEMU option, in which a comma must be doubled."""
    return str(path).replace(",", ",,")


@dataclass(frozen=True)
class Machine:
    """The settings of a guest. Guest, in guest.py, boots one."""

    kernel: str = "6.12"
    cpus: int = 2
    # Plain "qemu64" gains RDRAND, without which the generator seeds slowly.
    cpu: str = "max"
    memory: int = 1024
    append: str = ""
    # The module's parameters, or None to leave it unloaded.
    parameters: str | None = "snowflake_node=1"
    # Variables for the module's build, such as UUID7_NO_CHACHA=1.
    kbuild: tuple[str, ...] = ()
    # A uuid7.ko to use in place of the one built from this tree.
    module: Path | None = None
    # "host" mounts the host's root through 9p. "ram" has only busybox and
    # `programs`. Use it where 9p does not work: across a suspend to RAM or a
    # snapshot, and on a cloud kernel.
    root: str = "host"
    programs: tuple[Path, ...] = ()
    # Host folders that the guest may write, each under the same path.
    shares: tuple[Path, ...] = ()
    # More of the kernel's own modules to load.
    drivers: tuple[str, ...] = ()
    # Options for a user network that reaches only what they forward.
    network: str | None = None
    qemu: tuple[str, ...] = ()

    @property
    def arm64(self) -> bool:
        return self.kernel.endswith("arm64")

    @property
    def emulated(self) -> bool:
        return self.arm64 or not has_kvm()

    @property
    def build(self) -> Path:
        """The build folder whose programs this machine can run."""
        return BUILD / "arm64" if self.arm64 else BUILD

    def environment(self) -> dict[str, str]:
        return environment(SYSTEM_PATH, self.build) | {
            "UUID7_GUEST": "1", "UUID7_KO": MODULE, "HOME": "/tmp",
            "LANG": "C.UTF-8"}

    def cross_build(self, suites: Iterable[str]) -> None:
        """Builds the product and some suites for an arm64 guest."""
        say("CROSS", os.path.relpath(self.build))
        root = debian.arm64_root()
        run("make", "-C", SRC, f"-j{JOBS}", "selftests", f"BUILD={self.build}",
            f"CACHE={CACHE}", f"SUITES={' '.join(suites)}",
            f"CC={debian.arm64_compiler()} --sysroot={root}")

    def prepare(self) -> None:
        """Fetches and builds now what the first boot would otherwise wait for."""
        kernel = kernels.get(self.kernel)
        kernel.module(*self.kbuild)
        debian.busybox(kernel.arch)
        self.processor()

    def needed_drivers(self, kernel: kernels.Kernel) -> list[str]:
        names = [*kernel.chacha(), *self.drivers]
        if self.root == "host":
            names += ["virtio_pci", "9pnet_virtio", "9p"]
        if self.network is not None:
            names += ["virtio_pci", "virtio_net"]
        return names

    def write_initramfs(self, folder: Path) -> None:
        """Writes folder/initramfs, with init, its settings and the modules."""
        if self.root not in ("host", "ram"):
            raise Failure(f"a root is host or ram, not {self.root}")
        if self.root == "host" and self.kernel.endswith("cloud"):
            raise Failure("cloud kernels have no 9p, and need a root in ram")
        if self.root == "ram" and self.shares:
            raise Failure("a root in ram shares no folder")
        kernel = kernels.get(self.kernel)
        image = Initramfs(folder / "root")
        image.copy(debian.busybox(kernel.arch), "/run/vm/busybox")
        image.copy(SRC / "tools/testbed/init", "/init")
        image.copy(SRC / "tools/testbed/module", "/run/vm/module")
        image.copy(self.module or kernel.module(*self.kbuild), MODULE)
        drivers = kernel.drivers(self.needed_drivers(kernel))
        for name, data in drivers.items():
            image.place(f"/run/vm/{name}").write_bytes(data)
        image.add_programs(self.programs, f"{self.build}/lib")

        root = debian.arm64_root() if self.arm64 else "/"
        settings = {"drivers": " ".join(drivers),
                    "root": root if self.root == "host" else ""}
        image.place("/run/vm/settings").write_text("".join(
            f"{name}={shlex.quote(str(value))}\n"
            for name, value in settings.items()))
        keep = {SRC, BUILD, CACHE, VECTORS}
        if Path.cwd().parent.is_relative_to("/tmp"):
            keep.add(Path.cwd())
        image.place("/run/vm/keep").write_text("".join(
            f"{path}\n" for path in sorted(keep) if path.exists()))
        image.place("/run/vm/shares").write_text("".join(
            f"share{number} {path}\n" for number, path in enumerate(self.shares)))
        image.pack(folder / "initramfs")

    def processor(self) -> list[str]:
        """Returns QEMU's program, and its options for the board and the CPU."""
        emulated = ["-accel", "tcg,thread=multi"]
        if self.arm64:
            return ["qemu-system-aarch64", "-M", "virt", *emulated,
                    "-cpu", "cortex-a72"]
        # Under KASAN, the older board's ACPI interrupt table takes minutes.
        board = "q35" if self.kernel == "debug" else "pc"
        qemu = ([*emulator.command(), *emulated] if self.emulated else
                [emulator.INSTALLED, "-accel", "kvm"])
        return [*qemu, "-M", board, "-vga", "none",
                "-cpu", CPUS.get(self.cpu, self.cpu)]

    def qemu_command(self, folder: Path) -> list[str]:
        """Returns QEMU's command line, to which Guest adds the serial ports."""
        console = "ttyAMA0" if self.arm64 else "ttyS0"
        words = [*self.processor(), "-nodefaults", "-no-user-config",
                 "-display", "none", "-no-reboot", "-smp", str(self.cpus),
                 "-m", str(self.memory),
                 "-kernel", str(kernels.get(self.kernel).image),
                 "-initrd", str(folder / "initramfs"),
                 "-append", f"console={console} {COMMAND_LINE} "
                 f"{'' if self.arm64 else tsc_rate()} {self.append}"]
        if self.root == "host":
            words += ["-virtfs", "local,path=/,mount_tag=host,readonly=on,"
                      "security_model=none,multidevs=remap"]
        for number, path in enumerate(self.shares):
            words += ["-virtfs", f"local,path={quote_option(path)},"
                      f"mount_tag=share{number},security_model=none"]
        if self.network is not None:
            words += ["-netdev", f"user,id=net,restrict=on,{self.network}"
                      .rstrip(","), "-device", "virtio-net-pci,netdev=net"]
        return [*words, *self.qemu]
