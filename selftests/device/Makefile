# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Tests of the loaded module that are safe on a host in use.

TEST_GEN_PROGS := read fill errors partial huge uring page order truetime random \
	window jobs
TEST_PROGS := readers.py

ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
TEST_GEN_PROGS += fill32 errors32 window32
endif

# The harness's macros take long to optimise, to no purpose.
CFLAGS += -O0

include ../harness/suite.mk
include ../harness/support.mk
