# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the PostgreSQL extension for the server that PG_CONFIG belongs to.

include userspace/plugins/plugins.mk

PG_CONFIG ?= pg_config

POSTGRESQL_DIR := userspace/plugins/postgresql
POSTGRESQL_HEADERS = $(shell '$(PG_CONFIG)' --includedir-server)
# Each server gets its own build folder, named by a checksum of its pg_config.h.
POSTGRESQL_BUILD = $(PLUGIN_BUILD)/postgresql/$(firstword \
	$(shell cksum 2>/dev/null '$(POSTGRESQL_HEADERS)/pg_config.h'))

# $(call pgxs,TARGET) runs PostgreSQL's build system in the build folder.
#
# It passes our compiler and flags. PGXS would use those that built the server,
# and the compiler of conda-forge's servers is not on this system. Their headers
# also include xlocale.h, which glibc has merged into locale.h, so we supply an
# empty one.
define pgxs
@[ -f '$(POSTGRESQL_HEADERS)/postgres.h' ] || { echo "$(PG_CONFIG) leads to no" \
	"server headers: install postgresql-server-dev-15, or set PG_CONFIG." >&2; exit 1; }
@mkdir -p $(POSTGRESQL_BUILD) && touch $(POSTGRESQL_BUILD)/xlocale.h
+@$(MAKE) $(if $(V),,-s) --no-print-directory -C $(POSTGRESQL_BUILD) \
	-f $(abspath $(POSTGRESQL_DIR)/Makefile) \
	VPATH=$(abspath $(POSTGRESQL_DIR)) CC='$(CC)' \
	PG_CONFIG="$$(realpath -s "$$(command -v '$(PG_CONFIG)')")" \
	CFLAGS='$(CFLAGS) -Wall -fPIC -fwrapv -fno-strict-aliasing' \
	UUID7_INCLUDES='$(PLUGIN_INCLUDES)' UUID7_LIBS='$(PLUGIN_LIBS)' \
	UUID7_DEPENDS='$(abspath $(PLUGIN_DEPENDS))' \
	DESTDIR="$(if $(DESTDIR),$$(realpath -ms '$(DESTDIR)'))" $(1)
endef

.PHONY: postgresql install-postgresql uninstall-postgresql stage-postgresql
.PHONY: lint-postgresql
lint: lint-postgresql

postgresql: $(PLUGIN_DEPENDS)
	$(call pgxs,all)

install-postgresql: postgresql
	$(call pgxs,install)

# Installs under the build folder, where the tests' throwaway server looks.
stage-postgresql: postgresql
	$(call pgxs,install DESTDIR=$(abspath $(PLUGIN_BUILD)/staged))

uninstall-postgresql:
	$(call pgxs,uninstall)

lint-postgresql: setup
	$(call lint_plugin,$(POSTGRESQL_DIR)/uuid7.c,-D_GNU_SOURCE \
		-Wdeclaration-after-statement -isystem $(POSTGRESQL_HEADERS))
