# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Ends every suite's Makefile. It wraps the kernel's lib.mk, so that a suite
# builds outside a kernel tree and leaves its output under $(BUILD).

SRC := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/../..)
BUILD ?= $(SRC)/.build
CACHE ?= $(BUILD)/cache
# `make check` fetches nothing, and so brings a harness of its own.
ifdef OFFLINE
KSELFTEST := $(SRC)/selftests/harness/offline
CPPFLAGS += -I$(KSELFTEST)
else
KSELFTEST := $(CACHE)/linux-tools/tools/testing/selftests
CPPFLAGS += -isystem $(KSELFTEST)
endif

OUTPUT := $(BUILD)/selftests/$(CURDIR:$(SRC)/selftests/%=%)
$(shell mkdir -p $(OUTPUT))

CPPFLAGS += -I$(SRC)/uapi -I$(SRC)/userspace/include -I$(SRC)/module \
	-I$(SRC)/selftests/harness -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
# A suite's own flags come last, so that they win. The harness's macros make
# full debug information slow to compile; -g1 is enough for a backtrace.
CFLAGS := -std=gnu11 -O2 -g1 -Wall -Wextra $(if $(WERROR),-Werror) $(CFLAGS)

LOCAL_HDRS += $(wildcard *.h $(KSELFTEST)/*.h $(addprefix $(SRC)/,selftests/harness/*.h \
	uapi/linux/*.h userspace/include/*.h module/core/*.h))

.DEFAULT_GOAL := all
include $(KSELFTEST)/lib.mk

$(KSELFTEST)/lib.mk:
	@UUID7_CACHE=$(CACHE) $(SRC)/tools/testbed/prepare tools

export UUID7_SRC := $(SRC)
export UUID7_BUILD := $(BUILD)
export PYTHONPATH := $(SRC)/selftests/harness:$(SRC)/tools/testbed
