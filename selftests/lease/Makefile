# SPDX-License-Identifier: GPL-2.0-only OR MIT

PLANTS := no_swap no_file_sync no_folder_sync from_clock grant_first \
	doubt_granted fork_ignored fork_forgotten foreign_taken clock_trusted \
	twin_ignored

TEST_PROGS := simulation.py settings.py state.py fleet.py losses.py faults.py
TEST_PROGS_EXTENDED := guests.py load.py
TEST_GEN_FILES := simulate $(PLANTS:%=simulate-%) agent-standin flakes-standin \
	flakes

include ../harness/suite.mk

CPPFLAGS += -D_GNU_SOURCE= -DUUID7_VERSION='"test"'
HEADERS := $(LOCAL_HDRS) $(wildcard sim/*.h $(SRC)/tools/lease/*.h \
	$(SRC)/tools/common/*.h)

objects = $(patsubst %,$(OUTPUT)/obj/%.o,$(1))
COMMON := $(addprefix tools/common/,layout number times) \
	$(addprefix userspace/lib/,date decode error layout)
GENERATOR := module/core/src/snowflake
LOGIC := $(addprefix tools/lease/,agent config fleet nodes plan record report)
ON_DISK := tools/common/durable tools/lease/file
AGENT := $(filter-out %/device,$(patsubst $(SRC)/%.c,%,$(wildcard $(SRC)/tools/lease/*.c)))
WORLD := $(patsubst %.c,selftests/lease/%,$(wildcard sim/*.c))
SIMULATE := $(COMMON) $(GENERATOR) $(LOGIC) $(WORLD) $(ON_DISK:%=simulated/%)
SHIM := -U_FORTIFY_SOURCE -include sim/syscalls.h

$(OUTPUT)/obj/%.o: $(SRC)/%.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(OUTPUT)/obj/simulated/%.o: $(SRC)/%.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(SHIM) -c -o $@ $<

$(OUTPUT)/simulate: $(call objects,$(SIMULATE))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lmd

# The shipped agent, with standin.c in place of device.c.
$(OUTPUT)/agent-standin: $(call objects,$(AGENT) $(COMMON) tools/common/durable tools/common/flags \
		selftests/lease/standin $(GENERATOR))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcurl -ljson-c -lsodium -lsystemd -lmd

$(OUTPUT)/flakes-standin: $(call objects,selftests/lease/flakes selftests/lease/standin $(GENERATOR))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(OUTPUT)/flakes: $(call objects,selftests/lease/flakes selftests/lease/real \
		tools/lease/device)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

# $(call plant,NAME,FILE): the simulation with sim/plants/NAME.sed applied to
# FILE. cmp fails the build if the script no longer finds its line.
define plant
$(OUTPUT)/simulate-$(1): sim/plants/$(1).sed $(SRC)/$(2).c $(HEADERS) \
		$(call objects,$(filter-out $(2) simulated/$(2),$(SIMULATE)))
	sed -f $$< $(SRC)/$(2).c >$$@.c && ! cmp -s $$@.c $(SRC)/$(2).c
	$$(CC) $$(CPPFLAGS) $$(CFLAGS) -O0 -w -I$(SRC)/$(dir $(2)) $$(LDFLAGS) \
		$(if $(filter $(2),$(ON_DISK)),$(SHIM)) -o $$@ $$@.c $$(filter %.o,$$^) -lmd
endef

$(eval $(call plant,no_swap,selftests/lease/sim/server))
$(eval $(call plant,no_file_sync,tools/common/durable))
$(eval $(call plant,no_folder_sync,tools/common/durable))
$(eval $(call plant,from_clock,tools/lease/plan))
$(eval $(call plant,grant_first,tools/lease/agent))
$(eval $(call plant,doubt_granted,tools/lease/fleet))
$(eval $(call plant,fork_ignored,tools/lease/file))
$(eval $(call plant,fork_forgotten,tools/lease/file))
$(eval $(call plant,foreign_taken,tools/lease/file))
$(eval $(call plant,clock_trusted,tools/lease/plan))
$(eval $(call plant,twin_ignored,tools/lease/nodes))
