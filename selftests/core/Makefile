# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := encode reserve window timekeeper clock_check snowflake queue
CFLAGS += -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -pthread

include ../common/suite.mk
