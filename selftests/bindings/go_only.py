#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What only the Go module has. calls.py tests the rest."""

import unittest

import tap
from driver import OUT
from tree import SRC, Failure, make, run


class Go(unittest.TestCase):
    def test_its_own_tests(self):
        make("-f", "Makefile", "-f", "selftests/bindings/drivers/drivers.mk", "go-tests")

    def test_a_program_needs_no_shared_library_of_ours(self):
        self.assertNotRegex(run("objdump", "-p", OUT / "go/driver"), "NEEDED.*(uuid7|uring)")

    def test_without_cgo_the_error_says_so(self):
        with self.assertRaisesRegex(Failure, "needs_cgo__set_CGO_ENABLED_to_1"):
            run("go", "build", cwd=SRC / "userspace/bindings/go", env={
                "CGO_ENABLED": "0", "GOCACHE": str(OUT / "go/cache"), "GOPROXY": "off"})


tap.main()
