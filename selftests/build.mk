# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds and runs the tests, and builds the module that guests load.
# docs/testing.md has the options.

KERNEL ?= 6.12

export UUID7_BUILD := $(abspath $(BUILD))
export UUID7_CACHE := $(abspath $(CACHE))
export PYTHONDONTWRITEBYTECODE := 1

.PHONY: module kselftest selftests test-build check test test-all test-debug

module:
	@$(call setup,tools/testbed/packages)
	@tools/testbed/prepare module $(KERNEL) \
		$(if $(UUID7_NO_CHACHA),UUID7_NO_CHACHA=$(UUID7_NO_CHACHA))

kselftest:
	@tools/testbed/prepare tools

guest-%:
	@tools/testbed/prepare guest $*

# Downloads come first, so that the compiler runs while they are waited for.
selftests: kselftest all
	@$(MAKE) -C selftests BUILD=$(UUID7_BUILD) CACHE=$(UUID7_CACHE) \
		$(if $(SUITES),TARGETS="$(SUITES)")

# This builds all that the quick tier needs, but runs nothing.
test-build: setup
	+@$(SUBMAKE) kselftest guest-6.12 guest-6.1 selftests

test: TIER := quick
test-all: TIER := slow
test-debug: TIER := debug
test test-debug: setup
test-all: setup-slow
test test-all test-debug:
	@$(if $(filter debug,$(TIER)),$(call setup,tools/testbed/packages.debug))
	+@$(SUBMAKE) selftests
	@selftests/run --tier $(TIER) --kernels '$(KERNELS)' --only '$(ONLY)' \
		$(if $(V),--verbose) $(SUITES)

# `make check` runs these suites' quick tests on the host, except those that need
# other people's programs or ThreadSanitizer. They are built with another harness,
# so they have a build folder of their own, with links to the product.
CHECK_SUITES := lib cli
CHECK_EXCEPT := _tsan|memcheck|npm_ulid|peers|logs/page
CHECK_BUILD := $(UUID7_BUILD)/check

check: all
	@mkdir -p $(CHECK_BUILD)
	@ln -sfn -t $(CHECK_BUILD) ../bin ../lib ../libexec ../obj
	+@$(SUBMAKE) -C selftests OFFLINE=1 BUILD=$(CHECK_BUILD) TARGETS='$(CHECK_SUITES)'
	@CI= UUID7_BUILD=$(CHECK_BUILD) selftests/run --only '[host]' \
		--except '$(CHECK_EXCEPT)' $(if $(V),--verbose) $(CHECK_SUITES)
