#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""UUIDs through the shared library, with or without the module.

It is safe across a fork. The package libuuid7 is faster, and offers more.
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
