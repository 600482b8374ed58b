# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# This is the entry point for every build; `make help` lists the targets. Each
# part of the tree keeps its rules in its own build.mk, and adds them to the
# targets all, install and uninstall. Output goes under $(BUILD).

# The version is kept in module/main.c, because DKMS gets the module's sources
# without this file.
VERSION := $(shell sed -n 's/^MODULE_VERSION("\(.*\)");$$/\1/p' module/main.c)

BUILD ?= .build
# CACHE holds downloads, and what takes long to build from them.
CACHE ?= $(BUILD)/cache

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

CFLAGS ?= -O2 -g
UUID7_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 \
	-DUUID7_VERSION='"$(VERSION)"' -Iuapi -Iuserspace/include -Imodule
UUID7_CFLAGS := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes \
	$(if $(WERROR),-Werror)

COMPILE = $(CC) $(UUID7_CPPFLAGS) $(CPPFLAGS) $(UUID7_CFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

# $(call objects,a/b.c) is $(BUILD)/obj/a/b.o.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# $(call show,CC) starts a line of a recipe. It makes the target's folder, and
# prints a short label, or with V=1 the whole command.
show = @mkdir -p $(@D);$(if $(V), set -x;, printf '  %-7s %s\n' '$(1)' '$@';)

.PHONY: all lib install uninstall clean help
.DELETE_ON_ERROR:

all:

# Each object is compiled with the version, which stands in module/main.c.
$(BUILD)/obj/%.o: %.c module/main.c
	$(call show,CC) $(COMPILE) -c -o $@ $<

help:
	@cat tools/setup/help.txt

clean:
	rm -rf $(filter-out $(CACHE),$(wildcard $(BUILD)/*))

# The library and tools/common come first, because the other files use their
# variables as prerequisites, which make expands as it reads them.
include $(wildcard userspace/lib/build.mk tools/common/build.mk)
include $(filter-out tools/common/%,$(wildcard tools/*/build.mk))
include $(wildcard userspace/*/*/build.mk userspace/examples/build.mk)
include $(wildcard docs/build.mk selftests/build.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

lib: $(LIBUUID7_A) $(LIBUUID7_SO)
