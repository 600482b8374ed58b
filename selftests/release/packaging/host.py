# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A whole Debian host in a guest, with its own disk and systemd.

The test puts files in Host.share, and the guest finds them in /mnt.
"""

import datetime
import os
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import roots
from guest import Guest
from machine import COMMAND_LINE, Machine, quote_option
from tree import SYSTEM_PATH, Failure, run

# Enough for a compiler under emulation, on a busy machine.
COMMAND_SECONDS = 3600
# Under emulation, a boot can take longer than systemd's default timeouts.
SLOW_BOOT = ("systemd.default_timeout_start_sec=900 udev.event_timeout=900 "
             "systemd.show_status=error systemd.mask=e2scrub_reap.service")


@dataclass(frozen=True)
class DiskMachine(Machine):
    folder: Path = Path()
    clock: str = "utc"

    def environment(self):
        return {"PATH": f"/usr/local/bin:{SYSTEM_PATH}", "HOME": "/root",
                "LANG": "C.UTF-8", "DEBIAN_FRONTEND": "noninteractive",
                "TERM": "dumb", "SYSTEMD_PAGER": ""}

    def write_initramfs(self, folder):
        """Does nothing: each of the disk's kernels has its own initramfs."""

    def qemu_command(self, folder):
        system, ours = roots.system(), quote_option(self.folder)
        return [
            *self.processor(), "-nodefaults", "-no-user-config", "-no-reboot",
            "-display", "none", "-smp", "2", "-m", "2048",
            "-rtc", f"base={self.clock}",
            "-kernel", str(system / f"vmlinuz-{self.kernel}"),
            "-initrd", str(system / f"initrd-{self.kernel}"),
            "-append", f"console=ttyS0 {COMMAND_LINE} {SLOW_BOOT} "
            "root=/dev/vda rw mitigations=off",
            "-drive", f"file={ours}/disk,format=qcow2,if=virtio",
            "-virtfs", f"local,path={ours}/share,mount_tag=share,"
            "readonly=on,security_model=none"]


class DiskGuest(Guest):
    def load_module(self, parameters):
        """Does nothing: the install that is being tested must load it."""


class Host:
    def __init__(self):
        self.scratch = tempfile.TemporaryDirectory(prefix="uuid7-host-")
        self.folder = Path(self.scratch.name)
        self.share = self.folder / "share"
        self.share.mkdir()
        self.share.chmod(0o755)
        for name in ("serve", "client.c"):
            shutil.copy(roots.HERE / name, self.share)
        run("qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b",
            roots.system() / "disk", self.folder / "disk")
        self.guest = None

    def close(self):
        self.cut_power()
        self.scratch.cleanup()

    def boot(self, kernel, days_behind=0):
        now = datetime.datetime.now(datetime.timezone.utc)
        clock = now - datetime.timedelta(days=days_behind)
        self.guest = DiskGuest(DiskMachine(
            kernel, cpu="qemu64", folder=self.folder, clock=f"{clock:%FT%T}"))
        self.sh("systemctl is-system-running --wait || "
                "{ systemctl --failed; journalctl -b | tail -n 60; exit 1; }")

    def shut_down(self):
        self.guest.start("systemctl reboot")
        self.guest.qemu.wait(COMMAND_SECONDS)
        self.guest.check_console()
        self.cut_power()

    def cut_power(self):
        if self.guest:
            self.guest.close()
        self.guest = None

    def attempt(self, script, user=False):
        if user:
            script = f"runuser -l user -c {shlex.quote(f'set -e; {script}')}"
        done = self.guest.run(f"set -e; {script}", COMMAND_SECONDS, Path("/"))
        if os.environ.get("UUID7_TRACE"):
            for line in f"$ {script}\n{done.stdout}{done.stderr}".splitlines():
                print(f"# {datetime.datetime.now():%T} {line}", flush=True)
        return done

    def sh(self, script, user=False):
        """The output of a script, which must succeed."""
        done = self.attempt(script, user)
        if done.status:
            raise Failure(f"{script}\nexited with {done.status}:\n"
                          f"{done.stdout[-4000:]}{done.stderr[-4000:]}")
        return done.stdout.strip()
