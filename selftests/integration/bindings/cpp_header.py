#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests <uuid7.hpp> as it is installed, with cpp_header.cc and the programs of docs/cpp.md."""

import tempfile
import unittest
from pathlib import Path

import pages
import peers
import tap
import toolchains
from tree import SRC, make, run

CHECKS = Path(__file__).resolve().with_suffix(".cc")
WARNINGS = "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"
ID = r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}"


def setUpModule():
    global folder
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    make("install-lib", f"PREFIX={folder}")


def build_and_run(compiler, source, *flags):
    run(compiler, *WARNINGS, f"-I{folder}/include", source, *flags, f"-L{folder}/lib", "-luuid7",
        cwd=folder)
    return run(folder / "a.out", cwd=folder)


class Quick(unittest.TestCase):
    def test_gcc_with_cpp17(self):
        self.assertEqual(build_and_run("g++", CHECKS, "-std=c++17", "-lfmt"), "fmt\n")

    def test_clang_with_cpp20(self):
        self.assertEqual(build_and_run("clang++", CHECKS, "-std=c++20", "-lfmt"), "fmt\n")

    def test_the_manuals_programs(self):
        first, public = (block.text for block in pages.blocks(SRC / "docs/cpp.md")
                         if block.language == "cpp" and "int main(" in block.text)
        (folder / "main.cc").write_text(first)
        self.assertRegex(build_and_run("g++", "main.cc", "-Wconversion", "-Wold-style-cast"),
                         rf"^order {ID}\n[0-9A-Z]{{26}}\n$")

        (folder / "main.cc").write_text(public)
        (folder / "shop.key").write_text("000102030405060708090a0b0c0d0e0f\n")
        self.assertEqual(build_and_run("g++", "main.cc"), pages.example("docs/cpp.md", "text"))


class Slow(unittest.TestCase):
    def test_optimised(self):
        for compiler, standard in ("g++", "c++20"), ("clang++", "c++17"):
            with self.subTest(compiler):
                self.assertEqual(
                    build_and_run(compiler, CHECKS, f"-std={standard}", "-O2", "-lfmt"), "fmt\n")

    def test_a_current_gcc_with_std_format_and_a_current_fmt(self):
        try:
            compiler = toolchains.GXX.need()
        except peers.Skip as skip:
            self.skipTest(str(skip))
        prefix = compiler.parents[1]
        self.assertEqual(
            build_and_run(compiler, CHECKS, "-std=c++23", "-O2", f"-isystem{prefix}/include",
                          "-lfmt", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib",
                          # This compiler's own C library is older than libuuid7's.
                          "-Wl,--allow-shlib-undefined"),
            "fmt\nstd::format\n")


tap.main()
