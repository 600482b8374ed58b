#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Makes UUIDs by calling the shared library through ctypes.

This works with or without the kernel module, and is safe across a fork. Prefer
the Python package libuuid7 if you can install it: it is faster, and has more calls.
"""

import ctypes
import uuid

lib = ctypes.CDLL("libuuid7.so.1")
lib.uuid7_next.argtypes = [ctypes.c_char_p]
lib.uuid7_strerror.restype = ctypes.c_char_p


def uuid7() -> uuid.UUID:
    raw = ctypes.create_string_buffer(16)
    error = lib.uuid7_next(raw)
    if error:
        raise OSError(-error, lib.uuid7_strerror(error).decode())
    return uuid.UUID(bytes=raw.raw)


if __name__ == "__main__":
    for _ in range(5):
        print(uuid7())
