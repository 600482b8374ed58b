# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := unseeded
TEST_GEN_FILES := clamped cloned slewed
TEST_PROGS := by_hand.py claims.py clones.py devicetree.py skew.py slew.py

include ../../harness/suite.mk

$(TEST_GEN_FILES): $(BUILD)/lib/libuuid7.a
$(TEST_GEN_FILES): LDLIBS += -luring -pthread
$(OUTPUT)/cloned: $(addprefix ../../harness/,base.c ids.c writer.c)
$(OUTPUT)/clamped: ../../harness/base.c
