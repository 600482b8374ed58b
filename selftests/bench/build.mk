# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# make bench and its kin. docs/performance.md has the options.

include selftests/standin/standin.mk

CXXFLAGS ?= -O2 -g
BOOST_INCLUDE := $(CACHE)/peers/boost/include
BENCH_PEER_OBJS := $(BENCH_OBJS) $(call objects,selftests/bench/paths.c) \
	$(BUILD)/obj/selftests/bench/boost.o
BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,peers modelled arrivals flake)
BENCH_PYTHON := PYTHONPATH=selftests/vm

# Built again once Boost has been fetched.
$(BUILD)/obj/selftests/bench/boost.o: selftests/bench/boost.cc \
		selftests/bench/boost.h $(wildcard $(CACHE)/peers/boost/conda-meta)
	$(call show,CXX) $(CXX) -std=gnu++17 -Wall -Wextra -DNDEBUG \
		-isystem $(BOOST_INCLUDE) $(CXXFLAGS) -c -o $@ $<

$(BUILD)/bench/peers: $(BENCH_PEER_OBJS)
$(BUILD)/bench/modelled: $(BENCH_PEER_OBJS) $(call objects,$(STANDIN_SRCS))
$(BUILD)/bench/modelled: BENCH_LIBS += $(STANDIN_LDFLAGS)
$(BUILD)/bench/arrivals: $(call objects,selftests/bench/arrivals.c)
$(BUILD)/bench/flake: $(call objects,selftests/bench/flake.c)
$(BUILD)/bench/arrivals $(BUILD)/bench/flake: $(filter-out %/main.o,$(BENCH_PEER_OBJS))

$(BENCH_PROGRAMS): $(TOOLS_COMMON_A) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		$(BENCH_LIBS) -lstdc++ -ldl

.PHONY: bench bench-list bench-postgres bench-docs bench-programs

bench-programs: all $(BENCH_PROGRAMS)

bench bench-postgres:
	@$(call setup,selftests/vm/packages selftests/bench/packages.slow)
	@$(BENCH_PYTHON) python3 selftests/bench/peers.py \
		$(if $(filter bench-postgres,$@),postgresql util-linux)
	+@$(SUBMAKE) bench-programs
	@set -f; $(BENCH_PYTHON) $(if $(filter bench-postgres,$@), \
		selftests/bench/postgres, selftests/bench/run \
		$(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(QUICK),--quick) $(ROWS))

bench-list:
	@$(BENCH_PYTHON) selftests/bench/run --list

bench-docs:
	@$(BENCH_PYTHON) selftests/bench/publish
