#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The module reads a generation id that the device tree describes.

Firecracker gives its arm64 guests one in this way, and QEMU has no such device.
So this test adds the node to QEMU's tree, and writes the id into the guest's
memory as a hypervisor would. It raises no interrupt, so the kernel's own driver
notices nothing.
"""

import dataclasses
import os
import tempfile
import unittest
from pathlib import Path

import tap
from guest import Guest
from machine import Machine
from tree import run

RAM_START = 0x40000000
MEMORY_MIB = 258
# The kernel is kept below the id, which Firecracker also puts outside its RAM.
KERNEL_MIB = 256
ID_OFFSET = (KERNEL_MIB + 1) << 20


class DeviceTree(unittest.TestCase):
    def test_the_next_request_notices_a_new_id(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        memory, tree = folder / "memory", folder / "tree.dtb"
        machine = Machine("6.12-arm64", memory=MEMORY_MIB, root="ram",
                          append=f"mem={KERNEL_MIB}M")
        run(*machine.processor(), "-M", f"dumpdtb={tree}", "-nodefaults",
            "-display", "none", "-smp", str(machine.cpus), "-m", str(MEMORY_MIB))
        run("fdtput", "-pts", tree, "/vmgenid", "compatible", "microsoft,vmgenid")
        run("fdtput", "-tu", tree, "/vmgenid", "reg", "0", str(RAM_START + ID_OFFSET),
            "0", "16")
        guest = self.enterContext(Guest(dataclasses.replace(machine, qemu=(
            "-dtb", str(tree), "-M", "memory-backend=ram", "-object",
            f"memory-backend-file,id=ram,share=on,size={MEMORY_MIB}M,mem-path={memory}"))))

        self.assertEqual(guest.run("head -n 1 /dev/snowflake").status, 0)
        with open(memory, "r+b") as file:
            file.seek(ID_OFFSET)
            file.write(os.urandom(16))
        # A VM fork voids the Snowflake grant.
        self.assertNotEqual(guest.run("head -n 1 /dev/snowflake").status, 0)
        self.assertEqual(guest.run("dmesg").stdout.count("uuid7: VM fork"), 1)


tap.main()
