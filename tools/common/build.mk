# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the code that the programs under tools/ share. It is an archive, so that
# each program links only the files that it calls.

TOOLS_COMMON_SRCS := $(wildcard tools/common/*.c)
TOOLS_COMMON_A := $(BUILD)/obj/tools/common/libcommon.a

$(TOOLS_COMMON_A): $(call objects,$(TOOLS_COMMON_SRCS))
	$(call show,AR) rm -f $@ && $(AR) rcs $@ $^
