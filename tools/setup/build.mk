# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Set-up, and `make run`. A folder lists the Debian packages that it needs in
# `packages`, or in `packages.slow` if only the long targets need them.
#
# Make has read its files before anything is installed. So a target that sets
# up first does its work in a second make:
#
#   target:
#   	@$(call setup,folder/packages.slow)
#   	+@$(SUBMAKE) the-real-work

lists = $(wildcard $(1) */$(1) */*/$(1) userspace/*/*/$(1))
BUILD_LISTS := $(filter-out selftests/% tools/lint/% tools/packaging/% \
	tools/testbed/% userspace/bindings/% userspace/plugins/% \
	userspace/examples/%,$(call lists,packages))

# Installs what `make` needs, and what the given lists name.
setup = tools/setup/install $(BUILD_LISTS) $(wildcard $(1))

# It builds on every CPU, unless told otherwise.
SUBMAKE = $(MAKE) --no-print-directory \
	$(if $(filter -j%,$(MAKEFLAGS)),,-j$(or $(JOBS),$(shell nproc)))

.PHONY: setup setup-slow run

setup:
	@$(call setup,$(call lists,packages))

setup-slow:
	@$(call setup,$(call lists,packages) $(call lists,packages.slow))

run:
ifneq ($(wildcard /dev/uuid7),)
	@$(call setup)
	+@$(SUBMAKE) all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" \
		LD_LIBRARY_PATH="$(abspath $(BUILD))/lib" tools/setup/tour
else
	@$(call setup,tools/testbed/packages)
	+@$(SUBMAKE) all module
	@echo "This host has no /dev/uuid7, so here it is in a throwaway guest."
	@tools/testbed/boot --kernel $(KERNEL) --cpu qemu64 \
		--append 'clocksource=tsc tsc=reliable' -- tools/setup/tour
endif
