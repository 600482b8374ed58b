# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := rates.py bench.py module.py
TEST_GEN_FILES := faulty-bench

include ../harness/suite.mk

# uuid7-bench's own objects, with paths that break order on purpose.
BENCH_OBJS := $(patsubst $(SRC)/%.c,$(BUILD)/obj/%.o,$(wildcard $(SRC)/tools/bench/*.c))

$(OUTPUT)/faulty-bench: faulty.c $(BENCH_OBJS) \
		$(BUILD)/obj/tools/common/libcommon.a $(BUILD)/lib/libuuid7.a
	$(LINK.c) -o $@ $^ -luring -lsodium -ljson-c -ldl -pthread
