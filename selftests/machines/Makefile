# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := unseeded
TEST_GEN_FILES := clamped cloned slewed
TEST_PROGS := by_hand.py canary.py claims.py clones.py devicetree.py linter.py \
	skew.py slew.py verdicts.py

include ../common/suite.mk

$(TEST_GEN_FILES): $(BUILD)/lib/libuuid7.a
$(TEST_GEN_FILES): LDLIBS += -luring -pthread
$(OUTPUT)/cloned: $(addprefix ../support/,base.c ids.c writer.c)
$(OUTPUT)/clamped: ../support/base.c
