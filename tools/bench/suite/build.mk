# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Defines `make bench` and its related targets. docs/performance.md has the
# options.

# A source package has no selftests, and builds none of this.
-include selftests/harness/standin/standin.mk

CXXFLAGS ?= -O2 -g
PATHS_OBJ := $(BUILD)/obj/tools/bench/programs/paths.o
BENCH_PROGRAMS := $(BUILD)/bench/peers $(BUILD)/bench/modelled
BENCH_SUITE := PYTHONPATH=tools/testbed python3 tools/bench/suite

# The last prerequisite makes this file compile again once Boost has been fetched.
$(PATHS_OBJ): tools/bench/programs/paths.cc tools/bench/path.h \
		userspace/include/uuid7.h $(wildcard $(CACHE)/peers/boost/conda-meta)
	$(call show,CXX) $(CXX) -std=gnu++17 -Wall -Wextra -DNDEBUG -Iuapi -Iuserspace/include \
		-isystem $(CACHE)/peers/boost/include $(CXXFLAGS) -c -o $@ $<

# Once bench-setup has fetched the kernel's ChaCha20, it replaces libsodium's.
KERNEL_CHACHA := $(CACHE)/linux-chacha/arch/x86/crypto
MODELLED_OBJS := $(call objects,$(STANDIN_SRCS))
ifneq ($(wildcard $(KERNEL_CHACHA)),)
MODELLED_OBJS := $(MODELLED_OBJS:%/sodium_chacha.o=%/kernel_chacha.o) \
	$(BUILD)/obj/linux/chacha-avx2.o $(BUILD)/obj/linux/chacha-avx512vl.o
endif

# The kernel's assembly needs linux/linkage.h only for these three macros, so we
# define them here and delete the #include.
LINKAGE_MACROS := -DRET=ret -D'SYM_FUNC_END(name)=.size name, . - name' \
	-D'SYM_FUNC_START(name)=.globl name; .type name, @function; .balign 16; name:'

$(BUILD)/obj/linux/%.o: $(KERNEL_CHACHA)/%-x86_64.S
	$(call show,AS) sed '/^#include <linux.linkage.h>/d' $< | \
		$(CC) -x assembler-with-cpp $(LINKAGE_MACROS) -Wa,--noexecstack -c -o $@ -

$(BUILD)/bench/modelled: $(MODELLED_OBJS)
$(BUILD)/bench/modelled: BENCH_LIBS += $(STANDIN_LDFLAGS)
$(BENCH_PROGRAMS): $(BENCH_OBJS) $(PATHS_OBJ) \
		$(call objects,tools/bench/programs/hide_avx512.c) $(TOOLS_COMMON_A) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		$(BENCH_LIBS) -lstdc++

.PHONY: bench bench-list bench-postgres bench-docs bench-programs bench-setup

bench-programs: all $(BENCH_PROGRAMS)

bench-setup:
	@$(call setup,tools/testbed/packages tools/bench/packages.slow)
	@$(BENCH_SUITE)/run --fetch
	+@$(SUBMAKE) -s bench-programs

bench: bench-setup
	@set -f; $(BENCH_SUITE)/run $(if $(ROUNDS),--rounds $(ROUNDS)) \
		$(if $(QUICK),--quick) $(ROWS)

bench-postgres:
	+@$(SUBMAKE) bench ROWS='databases.*'

bench-list:
	@$(BENCH_SUITE)/run --list

bench-docs:
	@$(BENCH_SUITE)/publish
