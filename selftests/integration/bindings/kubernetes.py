#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the example pod's container under crun, with the manifest's device rule.

There is no kubelet here. This does what it and the runtime do with a device
plugin's answer: each path becomes a device file and a rule of the device cgroup.
"""

import json
import os
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path

import yaml

import tap
from driver import GUEST
from tree import BUILD, SRC


def manifest(name):
    return yaml.safe_load((SRC / "tools/packaging/kubernetes" / name).read_text())


[CONTAINER] = manifest("pod.yaml")["spec"]["containers"]
[PLUGIN] = manifest("device-plugin.yaml")["spec"]["template"]["spec"]["containers"]


def allocated():
    """The paths that the plugin offers under the name that the pod asks for."""
    options = dict(zip(PLUGIN["args"][::2], PLUGIN["args"][1::2], strict=True))
    device = json.loads(options["--device"])
    offered = {f"{options['--domain']}/{device['name']}": device["groups"][0]["paths"]}
    return [path for name in CONTAINER["resources"]["limits"] for path in offered[name]]


def host_id():
    return subprocess.check_output(["uuid7"], text=True).strip()


@unittest.skipUnless(GUEST, "needs a guest")
class Pod(unittest.TestCase):
    def start(self, command, paths=(), host_path=None):
        bundle = Path(self.enterContext(tempfile.TemporaryDirectory()))
        root = bundle / "root"
        root.mkdir()
        for name in "bin", "lib", "lib64":
            (root / name).symlink_to(f"usr/{name}")
        subprocess.run(["install", "-m755", BUILD / "libexec/uuid7/uuid7-full",
                        root / "uuid7"], check=True)
        devices, rules = [], [{"allow": False, "access": "rwm"}]
        for path in paths:
            number = os.stat(path["path"]).st_rdev
            device = {"type": "c", "major": os.major(number), "minor": os.minor(number)}
            devices.append(device | {"path": path["path"], "fileMode": 0o444})
            rules.append(device | {"allow": True, "access": path["permissions"]})
        (bundle / "config.json").write_text(json.dumps({
            "ociVersion": "1.0.0",
            "root": {"path": "root"},
            "process": {
                "args": command, "cwd": "/", "env": ["PATH=/usr/bin:/"],
                "user": {"uid": CONTAINER["securityContext"]["runAsUser"], "gid": 0},
                "capabilities": {}, "noNewPrivileges": True},
            "mounts": [
                {"destination": "/proc", "type": "proc", "source": "proc"},
                {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"},
                *({"destination": path, "source": path, "options": ["bind"]}
                  for path in ("/usr", host_path) if path)],
            "linux": {
                "namespaces": [{"type": kind} for kind in ("mount", "pid", "network")],
                "devices": devices, "resources": {"devices": rules}},
        }))
        return subprocess.run(["crun", "--cgroup-manager=cgroupfs", "run", "pod"],
                              cwd=bundle, capture_output=True, text=True)

    def test_the_pod_shares_the_hosts_order(self):
        before = host_id()
        done = self.start(CONTAINER["command"], allocated())
        self.assertEqual(done.returncode, 0, done.stderr)
        ids = [before, *done.stdout.split(), host_id()]
        self.assertEqual([uuid.UUID(id).version for id in ids], [7] * 5)
        self.assertEqual(ids, sorted(set(ids)))

    def test_reading_is_all_that_the_library_needs(self):
        done = self.start(["uuid7", "status", "--json"], allocated())
        self.assertEqual(json.loads(done.stdout)["backend"], "device", done.stderr)

    def test_a_host_path_volume_gets_eperm(self):
        done = self.start(CONTAINER["command"], host_path="/dev/uuid7")
        self.assertRegex(done.stderr, "^head: .*/dev/uuid7.*Operation not permitted")


tap.main()
