# SPDX-License-Identifier: GPL-2.0-only OR MIT

include ../../harness/suite.mk

# A cross compiler's guests have no other languages.
ifeq ($(firstword $(subst -, ,$(shell $(CC) -dumpmachine))),$(shell uname -m))
all: drivers
endif

.PHONY: drivers
drivers:
	@$(MAKE) -C $(SRC) -f Makefile -f $(CURDIR)/drivers/drivers.mk \
		BUILD=$(BUILD) CACHE=$(CACHE) drivers
