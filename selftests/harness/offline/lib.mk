# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Takes the place of the kernel's lib.mk under `make check`, which builds only
# suites that have rules for their own programs.

TEST_GEN_PROGS := $(addprefix $(OUTPUT)/,$(TEST_GEN_PROGS))
TEST_GEN_FILES := $(addprefix $(OUTPUT)/,$(TEST_GEN_FILES))

all: $(filter-out %_tsan,$(TEST_GEN_PROGS) $(TEST_GEN_FILES))
