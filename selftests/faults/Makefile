# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Tests that reload the module, set the clock and take CPUs away. They run only
# in a guest, or with UUID7_DESTRUCTIVE=1.

TEST_GEN_PROGS := params layouts grants refusals waiting clocks suspend floor \
	around unload pages sharing privilege flood mix windows timekeeper
TEST_PROGS := load.py

ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
TEST_GEN_PROGS += mix32 windows32 timekeeper32
endif

# The harness's macros take long to optimise, to no purpose.
CFLAGS += -O0

include ../harness/suite.mk
include ../harness/support.mk
