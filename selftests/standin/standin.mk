# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# To run a program against the stand-in device, link these sources and flags
# ahead of libuuid7.a. The linker then has no need of its node.o and ring.o.
# The paths are relative to the root of the tree.

STANDIN_SRCS := $(addprefix selftests/standin/,host.c fill.c node.c ring.c)
STANDIN_LDFLAGS := -pthread -Wl,--wrap=ioctl,--wrap=read
