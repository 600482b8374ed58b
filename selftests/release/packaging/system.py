#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Installs, uses, upgrades and removes uuid7, on a Debian host with systemd.

Each class is one host, and its tests are steps that build on each other.
UUID7_TRACE=1 shows every command and its output.
"""

import shutil
import unittest

import artifacts
import clients
import pages
import tap
from host import Host
from tree import run

NODES = "/dev/uuid7 /dev/ulid /dev/snowflake"
DAY_MS = 86400 * 1000

# Services as a user would write them, which take the first IDs of each boot.
USERS_UNITS = f"""
cd /etc/systemd/system
cat >early.service <<END
[Unit]
DefaultDependencies=no
Requires=uuid7-floor.service
After=uuid7-floor.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=head -qn1 /dev/uuid7 /dev/ulid
StandardOutput=truncate:/run/early
[Install]
WantedBy=sysinit.target
END
cat >late.service <<END
[Unit]
Wants=uuid7-lease.service
After=uuid7-lease.service
[Service]
Type=oneshot
User=user
ExecStart=head -qn1 {NODES}
StandardOutput=truncate:/run/late
[Install]
WantedBy=multi-user.target
END
systemctl enable early.service late.service
"""

LEFTOVERS = ("find /boot /dev /etc /usr /var /sys/module -xdev "
             "-path /var/log -prune -o -name '*uuid7*' -print")


class Steps:
    """The steps that are the same for the packages and for an install from source."""

    @classmethod
    def setUpClass(cls):
        cls.host = Host()
        cls.addClassCleanup(cls.host.close)
        cls.sh = cls.host.sh
        cls.stock(cls.host.share)
        cls.host.boot("6.1")

    def follow(self, words, start=0):
        """Runs as printed the steps that come after some words of the manual."""
        self.sh("\n".join(["cd src", *pages.steps("docs/operations.md", words)[start:]]),
                user=True)

    def ids(self):
        text, ulid, snowflake = self.sh(f"head -qn1 {NODES}", user=True).split()
        return text, ulid, int(snowflake)

    def assert_order_kept(self, before):
        """The first IDs of this boot sort after the last of the one before."""
        early_text, early_ulid, text, ulid, snowflake, now = self.sh(
            "cat /run/early /run/late; date +%s%3N").split()
        id_ms = int(before[0].replace("-", "")[:12], 16)
        self.assertLess(int(now), id_ms - DAY_MS // 2, "the clock is not behind")
        self.assertLess(before[0], early_text)
        self.assertLess(before[1], early_ulid)
        self.assertLess(early_text, text)
        self.assertLess(early_ulid, ulid)
        self.assertLess(before[2], int(snowflake))

    def test_10_install_loads_the_module(self):
        self.sh("test ! -e /dev/uuid7")
        self.install()
        self.assertRegex(self.sh("dkms status"), r"^uuid7/.*6\.1\.0.*installed$")
        self.assertEqual(self.sh(f"stat -c %a {NODES}").split(), ["444"] * 3)
        self.assertEqual(self.sh("systemctl is-active uuid7-floor.service "
                                 "uuid7-floor-save.timer").split(), ["active"] * 2)
        self.sh("! systemctl is-enabled uuid7-lease.service")
        self.assertEqual(self.sh("cat /sys/module/uuid7/version"),
                         self.sh("uuid7 --version").split()[-1])

    def test_20_a_user_reads_ids(self):
        self.assertEqual(len(self.sh(
            "uuid7 status --check >&2; { head -n 50 /dev/uuid7; uuid7 -n 50; } | "
            "tee ids; uuid7 verify ids >&2", user=True).split()), 100)
        self.sh("man --where uuid7_next uuid7.4", user=True)

    def test_21_a_user_builds_a_client(self):
        clients.check(self, self.sh(
            "cc -o client /mnt/client.c $(pkg-config --cflags --libs uuid7); "
            "./client", user=True), "device uring 0")

    def test_30_the_agent_grants_a_node(self):
        self.sh("! head -n1 /dev/snowflake")
        self.configure_lease()
        self.sh("systemctl enable --now uuid7-lease.service || "
                "{ journalctl -u uuid7-lease; exit 1; }")
        self.assertEqual(self.ids()[2] >> 12 & 1023, 2)

    def test_40_order_survives_a_reboot_with_the_clock_set_back(self):
        self.sh(USERS_UNITS)
        # Only the save at shutdown can have seen these IDs.
        self.sh("systemctl stop uuid7-floor-save.timer uuid7-floor-save.service")
        before = self.ids()
        self.host.shut_down()
        self.host.boot("6.1", days_behind=1)
        self.assert_order_kept(before)

    def configure_lease(self):
        self.sh("mkdir -p /etc/uuid7; printf '%s\\n' 'layout = twitter' 'node = 2' "
                "'state = /var/lib/uuid7/lease' >>/etc/uuid7/lease.conf; "
                "uuid7-lease --init --once")


class Packages(Steps, unittest.TestCase):
    @staticmethod
    def stock(share):
        built = artifacts.build_debs()
        for name in artifacts.MAIN_DEBS:
            shutil.copy(built[name], share)

    def install(self):
        """steps.py runs the first two, which need the network."""
        self.sh("mkdir -p src/.build/deb; cp /mnt/*.deb src/.build/deb", user=True)
        self.follow("On Debian", start=2)

    def test_31_podman_takes_the_nodes_by_cdi(self):
        podman = ("podman --storage-driver vfs --events-backend none run --rm "
                  "--network none -v /usr:/usr:ro -v /home/user:/home/user:ro")
        self.sh("mkdir /box; for top in bin lib lib64; do "
                "ln -s usr/$top /box/$top; done")
        output = self.sh(
            f"{podman} --device uuid7.local/device=all --user 1000 --rootfs /box "
            f"sh -ec 'head -qn1 {NODES} >&2; /home/user/client'")
        clients.check(self, output, output.splitlines()[0])
        self.assertRegex(output, "^device ")
        self.assertEqual(self.sh(
            f"{podman} --device /dev/ulid --rootfs /box "
            f"sh -c 'head -qn1 {NODES} | wc -c'"), "27")

    def test_32_the_udev_rule_limits_a_node_to_a_group(self):
        self.follow("## Restricting access")
        self.assertIn("Permission denied", self.host.attempt(
            "head -n1 /dev/snowflake", user=True).stderr)
        self.sh("usermod -aG snowflake user")
        self.ids()

    def test_33_private_devices_can_have_a_node_back(self):
        service = "systemd-run --wait --pipe --quiet -p PrivateDevices=yes"
        self.sh(f"! {service} head -n1 /dev/uuid7")
        self.sh(f"{service} -p BindReadOnlyPaths=/dev/uuid7 -p User=user "
                "-p 'DeviceAllow=/dev/uuid7 r' uuid7 status --check")

    def test_34_dkms_signs_the_module(self):
        self.assertIn("DKMS", self.sh(
            "test -s /var/lib/dkms/mok.pub; modinfo -F signer uuid7"))

    def test_50_an_upgrade_restarts_only_the_agent(self):
        show = ("systemctl show --value -p InvocationID "
                "early.service uuid7-floor.service uuid7-lease.service")
        before = self.sh(show).split()
        self.sh("dpkg -i /mnt/uuid7-tools_*.deb /mnt/uuid7-lease_*.deb; "
                "systemctl start uuid7-lease.service")
        after = self.sh(show).split()
        self.assertEqual([old == new for old, new in zip(before, after)],
                         [True, True, False])

    def test_60_order_survives_a_crash_and_a_move_to_a_new_kernel(self):
        self.sh("uuid7 floor $(uuid7 --at $(date -u -d '3 days' +%FT%TZ))")
        before = self.ids()
        self.sh("touch /run/then; dpkg -i /root/headers-6.12.deb; sync")
        self.sh("timeout 300 sh -c 'until [ /var/lib/uuid7/floor -nt /run/then ]; "
                "do sleep 1; done'; sleep 5")
        before = (*before[:2], self.ids()[2])
        self.host.cut_power()
        self.host.boot("6.12", days_behind=2)
        self.assertRegex(self.sh("uname -r"), r"^6\.12\.")
        self.assert_order_kept(before)

    def test_70_a_damaged_floor_fails_the_unit_and_is_kept(self):
        self.sh("systemctl stop uuid7-floor.service; cd /var/lib/uuid7; "
                "cp floor /run/good; sed -i 2s/7/8/ floor; cp floor /run/bad")
        self.sh("! systemctl start uuid7-floor.service")
        self.sh("! systemctl start uuid7-floor-save.service")
        self.sh("cmp /run/bad /var/lib/uuid7/floor")
        self.sh("cp /run/good /var/lib/uuid7/floor; "
                "systemctl start uuid7-floor.service")

    def test_71_the_module_can_be_reloaded(self):
        before = self.ids()
        self.follow("To replace")
        for old, new in zip(before, self.ids()):
            self.assertLess(old, new)

    def test_90_purge_leaves_nothing(self):
        self.sh("rm /etc/udev/rules.d/*uuid7*; "
                f"apt-get purge -y {' '.join(artifacts.MAIN_DEBS)}")
        self.assertEqual(self.sh(LEFTOVERS), "")
        self.assertEqual(self.sh("systemctl list-units --no-legend 'uuid7*'"), "")


class Source(Steps, unittest.TestCase):
    """Installs from the tarball, so that a file that is missing from git is noticed."""

    @staticmethod
    def stock(share):
        artifacts.make_tarball(share)
        run("chmod", "-R", "a+rX", share)
        shutil.copy("/usr/bin/etcd", share)

    def install(self):
        # Unoptimised, since the compiler is emulated.
        self.sh("echo 'export CFLAGS=-O0' >>.profile; mkdir src; "
                "tar -x -f /mnt/dist/*.tar.gz -C src --strip-components=1", user=True)
        self.follow("Elsewhere")

    def test_50_the_confined_agent_reaches_etcd(self):
        self.sh("systemd-run -p Type=notify /mnt/etcd --data-dir /run/etcd; "
                "sed -i 's|^state.*|etcd = http://localhost:2379|' "
                "/etc/uuid7/lease.conf; systemctl stop uuid7-lease uuid7-floor; "
                "rmmod uuid7; systemctl start uuid7-floor; "
                "timeout 300 systemctl start uuid7-lease || "
                "{ journalctl -u uuid7-lease; exit 1; }")
        self.assertEqual(self.ids()[2] >> 12 & 1023, 2)

    def test_70_a_folder_in_the_way_is_left_alone(self):
        self.sh("mkdir /usr/src/uuid7-9.9; touch /usr/src/uuid7-9.9/mine")
        done = self.host.attempt("sudo make -C src dkms-install VERSION=9.9",
                                 user=True)
        self.assertIn("move that folder", done.stderr)
        self.sh("rm /usr/src/uuid7-9.9/mine; rmdir /usr/src/uuid7-9.9")

    def test_80_uninstalling_another_prefix_spares_the_module(self):
        self.sh("sudo make -C src uninstall PREFIX=/opt/other", user=True)
        self.assertIn("installed", self.sh("dkms status"))
        self.ids()

    def test_90_uninstall_leaves_only_settings_and_state(self):
        self.sh("sudo make -C src uninstall", user=True)
        self.assertEqual(self.sh(LEFTOVERS).split(),
                         ["/etc/uuid7", "/var/lib/uuid7"])


tap.main()
