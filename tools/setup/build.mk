# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The targets that install what is missing, and `make run`. A folder lists the
# Debian packages that it needs in `packages`, or in `packages.slow` if only the
# long targets need them.
#
# Make reads its files, and runs pkg-config, before any recipe has installed
# anything. So a target that installs packages does its real work in a second make:
#
#   target:
#   	@$(call setup,folder/packages.slow)
#   	+@$(SUBMAKE) the-real-work

# $(call lists,NAME) finds the package lists of that name in the whole tree.
lists = $(wildcard $(1) */$(1) */*/$(1) userspace/*/*/$(1) selftests/*/*/$(1))
BUILD_LISTS := $(filter-out selftests/% tools/lint/% tools/packaging/% \
	tools/testbed/% userspace/bindings/% userspace/plugins/% \
	userspace/examples/%,$(call lists,packages))

# Installs what `make` needs, and what the given lists name.
setup = tools/setup/install $(BUILD_LISTS) $(wildcard $(1))

# The second make. It builds on every CPU unless -j or JOBS says otherwise.
SUBMAKE = $(MAKE) --no-print-directory \
	$(if $(filter -j%,$(MAKEFLAGS)),,-j$(or $(JOBS),$(shell nproc)))

.PHONY: setup setup-slow run

setup:
	@$(call setup,$(call lists,packages))

setup-slow:
	@$(call setup,$(call lists,packages) $(call lists,packages.slow))

CLOCK_STEP := $(BUILD)/tour/clock-step

$(CLOCK_STEP): $(call objects,tools/setup/clock_step.c) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $^

# Only the tour writes to standard output, so `make run >file` keeps just that. If
# this host has the module, a failure to install QEMU is ignored, because most of
# the tour can run without a guest.
run:
	@$(call setup,tools/testbed/packages) >&2 $(if $(wildcard /dev/uuid7),|| :)
	+@$(SUBMAKE) all $(CLOCK_STEP) >&2
	@PYTHONPATH=tools/testbed tools/setup/tour $(KERNEL)
