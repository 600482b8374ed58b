# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds and installs the SQLite extension.

include userspace/plugins/plugins.mk

SQLITE_SOURCE := userspace/plugins/sqlite/uuid7.c
SQLITE_EXTENSION := $(PLUGIN_BUILD)/sqlite/uuid7.so

.PHONY: sqlite install-sqlite uninstall-sqlite lint-sqlite
lint: lint-sqlite

sqlite: $(SQLITE_EXTENSION)

$(call objects,$(SQLITE_SOURCE)): UUID7_CFLAGS += -fPIC -fvisibility=hidden \
	-Wno-unused-parameter

$(SQLITE_EXTENSION): $(call objects,$(SQLITE_SOURCE)) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -shared -o $@ $< $(PLUGIN_LIBS)

install-sqlite: $(SQLITE_EXTENSION)
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)/sqlite3' $<

uninstall-sqlite:
	rm -f '$(DESTDIR)$(LIBDIR)/sqlite3/uuid7.so'

lint-sqlite: setup
	$(call lint_plugin,$(SQLITE_SOURCE))
