# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# make bench and its kin. docs/performance.md has the options.

# A source package has no selftests, and builds none of this.
-include selftests/standin/standin.mk

CXXFLAGS ?= -O2 -g
BOOST_INCLUDE := $(CACHE)/peers/boost/include
BOOST_OBJ := $(BUILD)/obj/tools/bench/programs/boost.o
BENCH_PEER_OBJS := $(BENCH_OBJS) $(BOOST_OBJ) \
	$(call objects,$(addprefix tools/bench/programs/,paths.c logger.c))
BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,peers modelled flake)
BENCH_SUITE := PYTHONPATH=tools/testbed python3 tools/bench/suite

# Built again once Boost has been fetched.
$(BOOST_OBJ): tools/bench/programs/boost.cc tools/bench/programs/boost.h \
		$(wildcard $(CACHE)/peers/boost/conda-meta)
	$(call show,CXX) $(CXX) -std=gnu++17 -Wall -Wextra -DNDEBUG \
		-isystem $(BOOST_INCLUDE) $(CXXFLAGS) -c -o $@ $<

$(BUILD)/bench/peers: $(BENCH_PEER_OBJS)
$(BUILD)/bench/modelled: $(BENCH_PEER_OBJS) $(call objects,$(STANDIN_SRCS))
$(BUILD)/bench/modelled: BENCH_LIBS += $(STANDIN_LDFLAGS)
$(BUILD)/bench/flake: $(call objects,tools/bench/programs/flake.c) \
	$(filter-out %/main.o,$(BENCH_PEER_OBJS))
$(BUILD)/bench/codec: $(call objects,tools/bench/programs/codec.c)

$(BENCH_PROGRAMS) $(BUILD)/bench/codec: $(TOOLS_COMMON_A) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		$(BENCH_LIBS) -lstdc++

.PHONY: bench bench-list bench-postgres bench-docs bench-programs bench-setup

bench-programs: all $(BENCH_PROGRAMS)

bench-setup:
	@$(call setup,tools/testbed/packages tools/bench/packages.slow)
	@python3 tools/testbed/peers.py boost
	+@$(SUBMAKE) -s bench-programs

bench: bench-setup
	@set -f; $(BENCH_SUITE)/run $(if $(ROUNDS),--rounds $(ROUNDS)) \
		$(if $(QUICK),--quick) $(ROWS)

bench-postgres:
	@$(call setup,tools/testbed/packages)
	+@$(SUBMAKE) all
	@$(BENCH_SUITE)/postgres

bench-list:
	@$(BENCH_SUITE)/run --list

bench-docs:
	@$(BENCH_SUITE)/publish

# The same benchmark on the library of a release, which rows_release.py builds.
$(BUILD)/bench/released: $(BENCH_PEER_OBJS) $(TOOLS_COMMON_A) $(RELEASED_LIBRARY)
	$(call show,LD) $(LINK) -o $@ $^ $(BENCH_LIBS) -lstdc++
