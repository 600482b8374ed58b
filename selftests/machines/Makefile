# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := unseeded
TEST_GEN_FILES := cloned
TEST_PROGS := canary.py claims.py clones.py linter.py skew.py verdicts.py

include ../common/suite.mk

$(OUTPUT)/cloned: $(BUILD)/lib/libuuid7.a
$(OUTPUT)/cloned: LDLIBS += -luring -lsodium
