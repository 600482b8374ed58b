# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := layouts after
TEST_PROGS_EXTENDED := two_hosts.py

CFLAGS += -D_GNU_SOURCE= -O1 -pthread
OVERRIDE_TARGETS := 1

include ../common/suite.mk

$(TEST_GEN_PROGS): $(OUTPUT)/%: %.c $(LOCAL_HDRS) ../lib/helpers.h | \
		$(BUILD)/lib/libuuid7.so
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -L$(BUILD)/lib -luuid7
