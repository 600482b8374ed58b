# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Installs the systemd units, the CMake package and the module's sources for DKMS,
# and builds the tarball and the Debian packages.
#
# `make install` writes only under PREFIX. The running system is changed only by
# `make dkms-install`, and by a `make uninstall` that follows it.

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

# The units share their sandbox settings. A line "@confined@" in a unit is replaced
# by systemd/confined.conf, and "@floor@" by floor.conf and confined.conf.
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

# This starts the floor's unit, so `make install dkms-install` must install first.
dkms-install: | $(filter install,$(MAKECMDGOALS))
	$(if $(DESTDIR),$(error dkms-install changes this host; \
		with DESTDIR, use install-dkms-sources))
	@tools/packaging/dkms-host install '$(PREFIX)' $(VERSION)

dkms-uninstall:
	$(if $(DESTDIR),,@tools/packaging/dkms-host uninstall '$(PREFIX)')

# Remove the module first: stopping the floor's unit runs the uuid7 command.
uninstall-units uninstall-cli: | dkms-uninstall

dist:
	@tools/packaging/make-dist uuid7-$(VERSION) '$(BUILD)/dist'

# With DEB_BUILD_PROFILES=pkg.uuid7.noplugins, this builds no plug-in, and does not
# install the development packages of PostgreSQL, SQLite and nginx.
deb:
	@$(call setup,tools/packaging/packages.slow $(if $(filter \
		pkg.uuid7.noplugins,$(DEB_BUILD_PROFILES)),,tools/packaging/packages.plugins))
	@tools/packaging/make-deb $(VERSION) '$(BUILD)/deb'

abi-record: all
	@selftests/release/abi/record

# The CMake package, which is installed with the library.
CMAKE_DIR = $(DESTDIR)$(LIBDIR)/cmake/uuid7
CMAKE_FILES := uuid7Config.cmake uuid7ConfigVersion.cmake

.PHONY: install-cmake uninstall-cmake
install-lib: install-cmake
uninstall-lib: uninstall-cmake

install-cmake:
	install -d '$(CMAKE_DIR)'
	include=$$(realpath -m --relative-to='$(DESTDIR)$(LIBDIR)' '$(DESTDIR)$(INCLUDEDIR)') && \
	for file in $(CMAKE_FILES); do \
		sed -e 's|@VERSION@|$(VERSION)|' -e "s|@INCLUDE_FROM_LIB@|$$include|" \
			-e 's|@STATIC_LIBS@|$(URING_LIBS)|' \
			tools/packaging/cmake/$$file.in >'$(CMAKE_DIR)'/$$file && \
		chmod 644 '$(CMAKE_DIR)'/$$file || exit; \
	done

uninstall-cmake:
	rm -f $(foreach file,$(CMAKE_FILES),'$(CMAKE_DIR)/$(file)')
	[ ! -d '$(CMAKE_DIR)' ] || rmdir --ignore-fail-on-non-empty '$(CMAKE_DIR)'
