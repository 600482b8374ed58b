#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests the library with other compilers and C libraries, and without liburing."""

import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

import debian
import tap
from guest import Guest
from peers import Peer, Skip
from tree import BUILD, CACHE, JOBS, SRC, run

# This compiler comes with the glibc and the kernel headers of RHEL 8.
GCC_8 = Peer("GCC", "gcc-8", "gcc_impl_linux-64=8 sysroot_linux-64=2.28",
             "bin/x86_64-conda-linux-gnu-gcc")

ON_BOTH = ("order", "processes", "threads", "descriptors",
           "startup", "dlclose", "handoffs -t quick")
ON_THE_HOST = ("fallback", "clocks", "generator", "sandbox", "layouts", "after")

STREAM = """#include <stdio.h>
#include <string.h>
#include <uuid7.h>
int main(void)
{
    struct uuid7_stream *stream;
    unsigned int transport;
    uuid7_t last = { 0 }, id;
    int reason;

    if (uuid7_stream_open(&stream, UUID7_STREAM_SQPOLL))
        return 1;
    for (int i = 0; i < 100000; i++, last = id)
        if (uuid7_stream_next(stream, &id) || memcmp(&last, &id, sizeof(id)) >= 0)
            return 2;
    uuid7_stream_transport(stream, &transport, &reason);
    printf("%s: %s", transport == UUID7_TRANSPORT_IOCTL ? "ioctl" : "other",
           strerror(-reason));
}
"""


def setUpModule():
    global guest
    guest = unittest.enterModuleContext(Guest())


def folder_for(name):
    folder = BUILD / "selftests/lib/toolchains" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def make(build, *words, folder=SRC, **environment):
    run("make", "-s", "-C", folder, f"-j{JOBS}", "WERROR=1", f"BUILD={build}",
        f"CACHE={CACHE}", *words, env=environment)


class Toolchain:
    """Builds the library and its tests, and runs them with either back end."""

    # These tests intercept calls to a shared liburing, and here it is static.
    without = {"threads": ["stream_outlives_its_thread",
                           "thread_exits_with_a_read_in_flight"]}

    @classmethod
    def setUpClass(cls):
        compiler = f"CC={cls.compiler()}"
        cls.build = build = folder_for(cls.__name__)
        # A foreign C library comes without liburing, and without some headers.
        shutil.rmtree(build / "include", ignore_errors=True)
        (build / "include").mkdir()
        multiarch = run("cc", "-print-multiarch").strip()
        for name in "linux", "asm-generic", f"{multiarch}/asm", "liburing", "liburing.h":
            (build / "include" / Path(name).name).symlink_to(f"/usr/include/{name}")
        shutil.copy(run("cc", "-print-file-name=liburing.a").strip(), build)
        flags = {"LDFLAGS": f"-L{build}", "CPPFLAGS": f"-isystem {build}/include"}
        make(build, compiler, "lib", **flags)
        names = [test.split()[0] for test in ON_BOTH + ON_THE_HOST]
        # The harness itself draws warnings from some compilers.
        make(build, compiler, "WERROR=", *(build / "selftests/lib" / name for name in
                                           [*names, "plugin1.so", "plugin2.so"]),
             folder=SRC / "selftests/lib", **flags)

    def command(self, test):
        name, *arguments = test.split()
        left_out = [word for case in self.without.get(name, ()) for word in ("-T", case)]
        return ["env", f"LD_LIBRARY_PATH={self.build}/lib",
                f"{self.build}/selftests/lib/{name}", *left_out, *arguments]

    def assert_passed(self, test, status, output):
        with self.subTest(test):
            self.assertEqual(status, 0, output)
            self.assertRegex(output, r"Totals: pass:[1-9]\d* fail:0")

    def test_on_the_host(self):
        for test in ON_BOTH + ON_THE_HOST:
            done = subprocess.run(self.command(test), timeout=600, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            self.assert_passed(test, done.returncode, done.stdout)

    def test_on_the_module(self):
        for test in ON_BOTH:
            guest.load_module(guest.machine.parameters)
            done = guest.run(shlex.join(self.command(test)), 900)
            self.assert_passed(test, done.status, done.stdout + done.stderr)


class Gcc8(Toolchain, unittest.TestCase):
    @staticmethod
    def compiler():
        try:
            return GCC_8.need()
        except Skip as skip:
            raise unittest.SkipTest(str(skip)) from None

    def test_builds_on_its_own_kernel_headers(self):
        make(folder_for("Gcc8-alone"), f"CC={self.compiler()}", "URING=0", "lib",
             LDFLAGS="-Wl,-z,defs")


class Clang(Toolchain, unittest.TestCase):
    compiler = staticmethod(lambda: "clang")


class Musl(Toolchain, unittest.TestCase):
    compiler = staticmethod(lambda: "musl-gcc")
    # musl never unloads anything.
    without = Toolchain.without | {"dlclose": [
        "unloading_leaks_nothing", "threads_end_and_forks_work_after_unloading"]}


class WithoutLiburing(unittest.TestCase):
    def install(self, name, *words):
        """Installs the library, and returns its dynamic section and uuid7.pc."""
        build = folder_for(name)
        make(build, "install-lib", f"PREFIX={build}/usr", *words)
        return (run("readelf", "-d", build / "usr/lib/libuuid7.so"),
                (build / "usr/lib/pkgconfig/uuid7.pc").read_text())

    def test_a_cross_build_for_arm64_with_it_and_then_without(self):
        root = debian.arm64_root()
        compiler = f"{debian.arm64_compiler()} --sysroot={root}"
        prefix = folder_for("arm64") / "usr"
        (prefix.parent / "stream.c").write_text(STREAM)
        for uring in 1, 0:
            with self.subTest(uring=uring):
                for text in self.install("arm64", f"CC={compiler}", f"URING={uring}"):
                    self.assertEqual("uring" in text, bool(uring), text)
                run(*compiler.split(), f"-I{prefix}/include", "-static", "stream.c",
                    f"-L{prefix}/lib", "-luuid7", *["-luring"] * uring, cwd=prefix.parent)
                self.assertEqual(run("qemu-aarch64", prefix.parent / "a.out"),
                                 "other: No such file or directory")

    def test_streams_use_the_ioctl(self):
        self.install("no-uring", "URING=0")
        build = folder_for("no-uring")
        (build / "stream.c").write_text(STREAM)
        run("cc", "-Iusr/include", "stream.c", "usr/lib/libuuid7.a", cwd=build)
        guest.load_module(guest.machine.parameters)
        done = guest.run(f"{build}/a.out", 300)
        self.assertEqual((done.status, done.stdout), (0, "ioctl: Function not implemented"))


tap.main()
