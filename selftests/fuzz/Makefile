# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Each C file here is a libFuzzer target. It is linked against an archive of
# the product's sources, built again with coverage, ASan and UBSan.

FUZZ_CC ?= clang-14

TEST_PROGS := brief.py long.py
TEST_GEN_FILES := $(basename $(wildcard *.c))

include ../harness/suite.mk

FUZZ_FLAGS := -std=gnu11 -O1 -gline-tables-only -D_GNU_SOURCE $(CPPFLAGS) \
	-DUUID7_VERSION='"fuzz"' \
	-fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_LIBS := -Wl,--as-needed -lcsv -lcurl -ldl -ljson-c -lmd -lsodium -lsystemd \
	-luring -lz

PRODUCT := $(filter-out %/main.c %/front.c,$(wildcard $(addprefix $(SRC)/,userspace/lib/*.c \
	tools/common/*.c tools/cli/*.c tools/cli/admin/*.c tools/cli/formats/*.c \
	tools/cli/input/*.c tools/cli/logs/*.c tools/lease/*.c)))
OBJECTS := $(patsubst $(SRC)/%.c,$(OUTPUT)/obj/%.o,$(PRODUCT))

$(OUTPUT)/obj/%.o: $(SRC)/%.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

# ar must append, and not replace, because files in different folders share a
# name.
$(OUTPUT)/product.a: $(OBJECTS)
	rm -f $@ && $(AR) qcs $@ $^

$(TEST_GEN_FILES): $(OUTPUT)/%: %.c $(OUTPUT)/product.a $(wildcard *.h)
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $< $(OUTPUT)/product.a \
		$(FUZZ_LIBS)

-include $(OBJECTS:.o=.d)
