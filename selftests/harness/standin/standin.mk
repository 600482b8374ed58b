# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# To run a program against the stand-in device, link these sources and flags
# ahead of libuuid7.a. The linker then has no need of its syscalls.o and ring.o.
# The paths are relative to the root of the tree.

STANDIN_SRCS := $(addprefix selftests/harness/standin/,host.c fill.c window.c \
	syscalls.c ring.c sodium_chacha.c)
STANDIN_SRCS += $(addprefix module/core/src/,window.c timekeeper.c clock_check.c)
STANDIN_LDFLAGS := -pthread -Wl,--wrap=ioctl,--wrap=read -lsodium
