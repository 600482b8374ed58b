#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A kernel that really refuses the unsigned module, and status saying so."""

import subprocess
from pathlib import Path

import tap
from command import GuestCase


class Lockdown(GuestCase):
    def test_status_names_it(self):
        self.unload()
        subprocess.run(
            ["mount", "-t", "securityfs", "security", "/sys/kernel/security"],
            check=True)
        Path("/sys/kernel/security/lockdown").write_text("integrity")
        with self.assertRaises(subprocess.CalledProcessError):
            self.load()
        found = self.status(user=65534)
        self.assertHas(found, backend="process", cause="signature_required")
        self.assertIn("lockdown", found["reason"])


tap.main()
