# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := encode reserve window timekeeper clock_check snowflake queue
CFLAGS += -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -pthread

include ../harness/suite.mk

CORE := $(SRC)/module/core/src
ON_SIMULATED_HOST := $(OUTPUT)/window $(OUTPUT)/timekeeper

$(ON_SIMULATED_HOST): $(CORE)/window.c $(CORE)/timekeeper.c
$(ON_SIMULATED_HOST): CPPFLAGS += -include interleave.h
$(OUTPUT)/clock_check: $(CORE)/clock_check.c
$(OUTPUT)/snowflake $(OUTPUT)/queue: $(CORE)/snowflake.c
$(OUTPUT)/queue: $(CORE)/queue.c
