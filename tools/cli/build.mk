# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The uuid7 command is two programs. The small one prints a single ID, and runs
# the full one for everything else. front.c says why.

CLI := $(BUILD)/bin/uuid7
CLI_FULL := $(BUILD)/libexec/uuid7/uuid7-full
CLI_SRCS := tools/cli/front.c tools/cli/output.c
CLI_FULL_SRCS := $(filter-out %/front.c,$(wildcard tools/cli/*.c tools/cli/*/*.c))
CLI_COMPLETION = $(DESTDIR)$(DATADIR)/bash-completion/completions/uuid7
CLI_LIBEXEC = $(DESTDIR)$(dir $(BINDIR:/=))libexec/uuid7

all: $(CLI)

$(CLI): $(call objects,$(CLI_SRCS)) $(TOOLS_COMMON_A) $(LIBUUID7_A) | $(CLI_FULL)
	$(call show,LD) $(LINK) -o $@ $^ $(LIBUUID7_LIBS)

# libarchive is missing here on purpose: input/unpack.c loads it when it is needed.
$(CLI_FULL): $(call objects,$(CLI_FULL_SRCS)) $(TOOLS_COMMON_A) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $^ -lcsv -ldl -ljson-c -lmd -lsodium -lz \
		$(LIBUUID7_LIBS)

.PHONY: install-cli uninstall-cli
install: install-cli
uninstall: uninstall-cli

install-cli: $(CLI)
	install -D -m 755 $(CLI) '$(DESTDIR)$(BINDIR)/uuid7'
	install -D -m 755 $(CLI_FULL) '$(CLI_LIBEXEC)/uuid7-full'
	install -D -m 644 tools/cli/completion.bash '$(CLI_COMPLETION)'

uninstall-cli:
	rm -f '$(DESTDIR)$(BINDIR)/uuid7' '$(CLI_LIBEXEC)/uuid7-full' '$(CLI_COMPLETION)'
	[ ! -d '$(CLI_LIBEXEC)' ] || rmdir --ignore-fail-on-non-empty '$(CLI_LIBEXEC)'
