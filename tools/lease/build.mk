# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the lease agent. It is a separate program, and not a part of the uuid7
# command, because it needs libcurl, which takes long to load.

LEASE_SRCS := $(wildcard tools/lease/*.c)
LEASE_LIBS := -lcurl -ljson-c -lsodium -lsystemd -lmd

$(BUILD)/bin/uuid7-lease: $(call objects,$(LEASE_SRCS)) $(TOOLS_COMMON_A) \
		$(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $^ $(LEASE_LIBS)

all: $(BUILD)/bin/uuid7-lease

.PHONY: install-lease uninstall-lease
install: install-lease
uninstall: uninstall-lease

install-lease: $(BUILD)/bin/uuid7-lease
	install -D -m 755 $< $(DESTDIR)$(BINDIR)/uuid7-lease
	install -D -m 644 tools/lease/lease.conf $(DESTDIR)$(DATADIR)/doc/uuid7/lease.conf

uninstall-lease:
	rm -f $(DESTDIR)$(BINDIR)/uuid7-lease $(DESTDIR)$(DATADIR)/doc/uuid7/lease.conf
