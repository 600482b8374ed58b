# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# systemd units, the module's sources for DKMS, the tarball and Debian packages.
#
# `make install` stays under PREFIX. Only dkms-install, and an uninstall that
# follows it, change the running system.

UNITDIR ?= $(PREFIX)/lib/systemd/system

UNITS := $(notdir $(wildcard tools/packaging/systemd/uuid7-*))
HOST_EXAMPLES := 70-uuid7-group.rules uuid7.cil uuid7.yaml
DKMS_SOURCES := Kbuild $(wildcard uapi/linux/*.h \
	$(addsuffix /*.[ch],module module/window module/core module/core/src))
DKMS_DIR = $(DESTDIR)/usr/src/uuid7-$(VERSION)

.PHONY: install-units uninstall-units install-dkms-sources
.PHONY: dkms-install dkms-uninstall dist deb abi-record
install: install-units
uninstall: uninstall-units
	[ ! -d '$(DESTDIR)$(DATADIR)/doc/uuid7' ] || \
		rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(DATADIR)/doc/uuid7'

# A line "@NAME@" in a unit stands for the settings in systemd/NAME.conf.
install-units:
	install -d '$(DESTDIR)$(UNITDIR)'
	cd tools/packaging/systemd && for unit in $(UNITS); do \
		sed -e 's|@BINDIR@|$(BINDIR)|' \
			-e '/^@floor@$$/{' -e 'r floor.conf' -e 'r confined.conf' -e 'd;}' \
			-e '/^@confined@$$/{' -e 'r confined.conf' -e 'd;}' $$unit | \
		sed '1!{/SPDX/d;}' >'$(DESTDIR)$(UNITDIR)'/$$unit && \
		chmod 644 '$(DESTDIR)$(UNITDIR)'/$$unit || exit; \
	done
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/doc/uuid7' \
		$(addprefix tools/packaging/,$(HOST_EXAMPLES))

uninstall-units:
	rm -f $(foreach unit,$(UNITS),'$(DESTDIR)$(UNITDIR)/$(unit)')
	rm -f $(foreach file,$(HOST_EXAMPLES),'$(DESTDIR)$(DATADIR)/doc/uuid7/$(file)')

install-dkms-sources:
	for file in $(DKMS_SOURCES); do \
		install -D -m 644 $$file '$(DKMS_DIR)'/$$file || exit; \
	done
	sed 's/@VERSION@/$(VERSION)/' tools/packaging/dkms.conf.in >'$(DKMS_DIR)/dkms.conf'
	chmod 644 '$(DKMS_DIR)/dkms.conf'

# It starts the floor's unit, so an install in the same command comes first.
dkms-install: | $(filter install,$(MAKECMDGOALS))
	$(if $(DESTDIR),$(error dkms-install changes this host; \
		with DESTDIR, use install-dkms-sources))
	@tools/packaging/dkms-host install '$(PREFIX)' $(VERSION)

dkms-uninstall:
	$(if $(DESTDIR),,@tools/packaging/dkms-host uninstall '$(PREFIX)')

# Stopping the floor's unit runs the command, which must still be there.
uninstall-units uninstall-cli: | dkms-uninstall

dist:
	@tools/packaging/make-dist uuid7-$(VERSION) '$(BUILD)/dist'

# DEB_BUILD_PROFILES=pkg.uuid7.noplugins spares this host the servers' packages.
deb:
	@$(call setup,tools/packaging/packages.slow $(if $(filter \
		pkg.uuid7.noplugins,$(DEB_BUILD_PROFILES)),,tools/packaging/packages.plugins))
	@tools/packaging/make-deb $(VERSION) '$(BUILD)/deb'

abi-record: all
	@selftests/abi/record

include tools/packaging/cmake/cmake.mk
