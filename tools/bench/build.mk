# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds uuid7-bench. To add paths, a program links BENCH_OBJS with its own extra_paths.

BENCH := $(BUILD)/bin/uuid7-bench
BENCH_OBJS := $(call objects,$(wildcard tools/bench/*.c))
BENCH_LIBS := $(LIBUUID7_LIBS) -lsodium -ljson-c -ldl -pthread

all: $(BENCH)

$(BENCH_OBJS): $(URING_STAMP)

# A timed loop that happens to straddle two cache lines runs slower.
$(call objects,tools/bench/library.c): UUID7_CFLAGS += -falign-loops=32

$(BENCH): $(BENCH_OBJS) $(TOOLS_COMMON_A) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $^ $(BENCH_LIBS)

.PHONY: install-bench uninstall-bench
install: install-bench
uninstall: uninstall-bench

install-bench: $(BENCH)
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(BENCH)

uninstall-bench:
	rm -f '$(DESTDIR)$(BINDIR)/uuid7-bench'

include tools/bench/suite/build.mk
