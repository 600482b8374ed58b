# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Compiles the library, which vendor/ links to, into the extension."""

from pathlib import Path

from setuptools import Extension, setup

# Streams need liburing, and this package does not offer them.
STREAMS = ("ring.c", "stream.c")
LIBRARY = [str(c) for c in Path("vendor/lib").glob("*.c") if c.name not in STREAMS]

setup(
    ext_modules=[
        Extension(
            "libuuid7._native",
            ["libuuid7/_native.c", *sorted(LIBRARY)],
            include_dirs=["vendor", "vendor/include", "vendor/uapi"],
            define_macros=[
                ("_GNU_SOURCE", "1"),
                ("_FILE_OFFSET_BITS", "64"),
                ("_TIME_BITS", "64"),
            ],
            extra_compile_args=["-std=gnu11", "-g0", "-fvisibility=hidden"],
            py_limited_api=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
