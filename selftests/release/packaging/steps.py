#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The manual's steps as they are printed, from the tarball, in a bare Debian.

A user with sudo runs them. apt is set to answer its own questions.
"""

import tempfile
import unittest
from pathlib import Path

import artifacts
import pages
import roots
import tap
from tree import run

SCRIPT = """
. "$0/root.sh"
open_root "$1" "$2"
mount --rbind /dev "$root/dev"
printf '%s\\n' 'APT::Get::Assume-Yes "true";' 'APT::Install-Recommends "false";' \\
    >"$root/etc/apt/apt.conf.d/unattended"
echo 'debconf debconf/frontend select Noninteractive' | inside debconf-set-selections
inside apt-get -qq update
install_inside sudo >/dev/null
inside useradd --create-home --shell /bin/bash user
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
cp -R "$3/." "$root/home/user"
inside chown -R user: /home/user
inside runuser -l user -c 'tar -x -f uuid7-*.tar.gz && cd uuid7-*/ && bash -ex ~/steps'
"""

# Installs servers as the tests' set-up does, and checks that none was enabled or
# started. Its policy-rc.d refuses every request to start a service, and logs it.
SERVERS = """
printf '#!/bin/sh\\necho "$*" >>/asked\\nexit 101\\n' | sudo tee /usr/sbin/policy-rc.d
sudo touch /asked
sudo apt install systemd cron
sudo truncate -s0 /asked
enabled() { find /etc/systemd/system /etc/rc?.d ! -name 'K*' ! -type d | sort; }
enabled >~/before
printf '%s\\n' etcd-server nginx postgresql-15 uuid-runtime >~/servers
tools/setup/install ~/servers
ls /usr/bin/etcd /usr/sbin/nginx /usr/lib/postgresql/15/bin/postgres /usr/sbin/uuidd
grep cron.service ~/before
enabled | diff ~/before -
diff /dev/null /asked
test ! -e /etc/postgresql/15
"""


class Steps(unittest.TestCase):
    def as_user(self, *steps):
        home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        packed = artifacts.make_tarball(home)
        packed.rename(home / packed.name)
        (home / "steps").write_text("\n".join(steps))
        (home / "app").mkdir()
        (home / "app/app.c").write_text(pages.example("docs/library.md", "c"))
        (home / "app/CMakeLists.txt").write_text(
            pages.example("docs/building.md", "cmake"))
        return run(*roots.as_root("bash", "-ec", SCRIPT, roots.HERE,
                                  *roots.bare(), home))

    def test_building(self):
        output = self.as_user(
            *pages.steps("docs/building.md"), "./app", "uuid7 -n 1",
            "sudo apt install cmake", "cmake -B build && make -C build", "build/app",
            "readelf -h ~/sysroot/usr/local/lib/libuuid7.so | grep AArch64")
        self.assertRegex(output, r"(?m)^[1-9]\d\d+ passed, 0 failed")
        self.assertRegex(output, r"(?ms)(^[-0-9a-f]{36}$.*){3}")

    def test_debian_packages(self):
        """system.py goes on from here, on a host that can load the module."""
        steps = pages.steps("docs/operations.md", "On Debian")
        self.assertEqual(steps[-1], "uuid7 status")
        self.assertIn(".ko", self.as_user(
            *steps[:-1], "uuid7 -n 5 | uuid7 verify",
            "ls /lib/modules/*/updates/dkms/uuid7.ko*"))

    def test_set_up_leaves_no_server_enabled_or_running(self):
        self.as_user(SERVERS)


tap.main()
