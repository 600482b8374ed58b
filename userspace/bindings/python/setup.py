# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Compiles the library, which vendor/ links to, into the extension."""

import re
import sysconfig
from glob import glob
from pathlib import Path

from setuptools import Extension, setup

[VERSION] = re.findall(r'MODULE_VERSION\("(.*)"\)', Path("vendor/main.c").read_text())
# Free-threaded builds have no stable ABI.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")

setup(
    version=VERSION,
    # No spelling of it in pyproject.toml suits both old and new setuptools.
    license="GPL-2.0-only OR MIT",
    ext_modules=[
        Extension(
            "libuuid7._native",
            sorted(glob("libuuid7/*.c") + glob("vendor/lib/*.c")),
            include_dirs=["vendor", "vendor/include", "vendor/uapi"],
            define_macros=[
                ("_GNU_SOURCE", "1"),
                ("_FILE_OFFSET_BITS", "64"),
                ("_TIME_BITS", "64"),
                ("UUID7_NO_URING", "1"),
                *([("Py_LIMITED_API", "0x030b0000")] if STABLE_ABI else []),
            ],
            extra_compile_args=["-std=gnu11", "-g0", "-fvisibility=hidden", "-fno-plt"],
            py_limited_api=STABLE_ABI,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
