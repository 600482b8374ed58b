# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# What the programs under tools/ share. It is an archive, so that each takes
# only the files it calls.

TOOLS_COMMON_SRCS := $(wildcard tools/common/*.c)
TOOLS_COMMON_A := $(BUILD)/obj/tools/common/libcommon.a

$(TOOLS_COMMON_A): $(call objects,$(TOOLS_COMMON_SRCS))
	$(call show,AR) rm -f $@ && $(AR) rcs $@ $^
