#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""status names why the module cannot be used, for each way that happens."""

import os

import tap
from command import GuestCase

NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"
OWN_DEV = "mount -t tmpfs dev /dev"
NUMBER = "$(tr : ' ' </sys/class/misc/uuid7/dev)"
NEW_ROOT = ('full=${1%/bin/*}/libexec/uuid7/uuid7-full; '
            'for path in "$1" "$full" $(ldd "$full" | grep -o "/[^ ]*"); do '
            'cp --parents "$path" .; done')


class Causes(GuestCase):
    def expect(self, cause, words, setup, runner=""):
        """Runs status after some shell, in a mount namespace of its own."""
        found = self.status(wrapper=("unshare", "-m", "sh", "-ec",
                                     f'{setup}; exec {runner} "$@"', "sh"))
        self.assertHas(found, backend="process", cause=cause)
        self.assertIn(words, found["reason"])

    def test_not_permitted(self):
        self.load()
        self.expect("file_mode", "mode 0440",
                    f"{OWN_DEV}; mknod -m 440 /dev/uuid7 c {NUMBER}", NOBODY)
        self.expect("nodev_mount", "nodev",
                    f"{OWN_DEV} -o nodev; mknod /dev/uuid7 c {NUMBER}")
        self.expect("device_cgroup", "cgroup",
                    f"cd {self.folder}; mkdir cg; mount -t cgroup -o devices cg cg; "
                    "mkdir -p cg/denied; echo $$ >cg/denied/cgroup.procs; "
                    "echo 'c 10:* rwm' >cg/denied/devices.deny")

    def test_in_a_container(self):
        self.load()
        self.expect("node_absent", "--device /dev/uuid7",
                    f"{OWN_DEV}; mount -t tmpfs sys /sys")
        stale = NUMBER.replace("uuid7", "snowflake")
        for kind in "c 1 5", "p", f"c {stale}":
            self.expect("wrong_node", "not the module's",
                        f"{OWN_DEV}; mknod /dev/uuid7 {kind}")

    def test_a_wrong_device_is_named_by_every_command(self):
        self.load()
        for kind in "p", f"c {NUMBER.replace('uuid7', 'snowflake')}":
            setup = f"{OWN_DEV}; mknod /dev/uuid7 {kind}"
            wrapper = "unshare", "-m", "sh", "-ec", f'{setup}; exec "$@"', "sh"
            self.assertRising(self.lines("-n", "2", wrapper=wrapper))
            for args in ("--require-device",), ("floor",), ("reset",):
                self.refused("not the module's", *args, wrapper=wrapper)

    def test_missing_or_refused(self):
        self.unload()
        self.addCleanup(self.load)
        self.expect("not_installed", os.uname().release, "true")
        # The host may have no /lib/modules to mount on, so give it a new root.
        index = self.folder / "root/lib/modules" / os.uname(
        ).release / "modules.dep"
        index.parent.mkdir(parents=True)
        index.write_text("updates/dkms/uuid7.ko.xz:\n")
        self.expect("not_loaded", "modprobe uuid7",
                    f"cd {self.folder}/root; {NEW_ROOT}", "chroot .")
        enforce = (f"mount --bind {self.file('yes', 'Y')} "
                   "/sys/module/module/parameters/sig_enforce")
        self.expect("signature_required", "module.sig_enforce", enforce)
        self.expect("signature_required", "Secure Boot",
                    f"{enforce}; mount -t tmpfs efi /sys/firmware; cd /sys/firmware; "
                    "mkdir -p efi/efivars; printf '\\6\\0\\0\\0\\1' "
                    ">efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
        self.expect(
            "modules_disabled", "at boot",
            f"mount --bind {self.file('one', '1')} /proc/sys/kernel/modules_disabled"
        )
        self.assertIn("not loaded", self.out("status", "--check", status=1))
        self.refused("not loaded", "floor")
        self.refused("not loaded", "--require-device")
        self.assertIn(self.status()["order"], ("clock", "process"))
        self.refused("not loaded", "-t", "snowflake")

    def test_io_uring_is_refused(self):
        self.load()
        for fault, words in ("error=EPERM", "seccomp"), ("signal=SYS", "kills"):
            found = self.status(wrapper=("strace", "-f", "-e",
                                         "trace=io_uring_setup", "-e",
                                         f"inject=io_uring_setup:{fault}"))
            self.assertEqual(found["stream"]["transport"], "ioctl")
            self.assertIn(words, found["stream"]["reason"])


tap.main()
