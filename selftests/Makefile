# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The suites as a kselftest collection. `make test` at the root runs them in
# guests; the targets here are for a module loaded on real hardware:
#
#   make -C selftests install INSTALL_PATH=DIR && DIR/run_kselftest.sh

SRC := $(abspath ..)
export BUILD ?= $(SRC)/.build
export CACHE ?= $(BUILD)/cache
KSELFTEST := $(CACHE)/linux-tools/tools/testing/selftests
INSTALL_PATH ?= $(BUILD)/kselftest_install

ALL := $(patsubst %/Makefile,%,$(wildcard */Makefile */*/Makefile))
TARGETS ?= $(ALL)

# In TARGETS, "cli" also selects the suites below that folder, and "logs" is short
# for "cli/logs".
SELECTED := $(sort $(foreach name,$(TARGETS),$(or \
	$(filter $(name) $(name)/% %/$(name),$(ALL)), \
	$(error there is no suite called $(name)))))

# The suites that run without this tree, on a machine that is not a throwaway.
INSTALLED := $(filter device faults lib perf,$(SELECTED))

# The programs of a suite that test the loaded module, and ask nothing of their
# guest but its kernel.
on_hardware = $(sort $(shell awk \
	'$$1 == "quick" && $$2 ~ /^guest(:kernel=[^,]*)?$$/ { print $$4 }' $(1)/plan))

MAKEFLAGS += --no-print-directory
.PHONY: all install run_tests clean $(ALL)

all: $(SELECTED)

$(ALL):
	@$(MAKE) -s -C $@

install:
	@$(MAKE) -C $(SRC) selftests SUITES="$(INSTALLED)"
	@./install $(KSELFTEST) $(abspath $(INSTALL_PATH)) $(foreach suite, \
		$(INSTALLED),$(addprefix $(suite):,$(call on_hardware,$(suite))))

run_tests: install
	@$(INSTALL_PATH)/run_kselftest.sh

clean:
	rm -rf $(BUILD)/selftests
