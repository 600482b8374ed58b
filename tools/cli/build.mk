# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The uuid7 command. Scripts run it once for each ID, and loading its shared
# libraries would be most of that time, so it takes their archives where the
# system has them. CLI_SHARED=1 links them all dynamically.

CLI := $(BUILD)/bin/uuid7
CLI_SRCS := $(wildcard tools/cli/*.c tools/cli/*/*.c)
CLI_COMPLETION = $(DESTDIR)$(DATADIR)/bash-completion/completions/uuid7

cli_archive = $(if $(CLI_SHARED),,$(filter /%,$(shell $(CC) -print-file-name=lib$(1).a)))
CLI_LIBS = $(foreach lib,csv jansson md sodium uring z,$(or $(call cli_archive,$(lib)),-l$(lib))) \
	$(or $(call cli_archive,yajl_s),-lyajl)

all: $(CLI)

$(CLI): $(call objects,$(CLI_SRCS)) $(TOOLS_COMMON_A) $(LIBUUID7_A)
	$(call show,LD) $(LINK) -o $@ $^ $(CLI_LIBS)

.PHONY: install-cli uninstall-cli
install: install-cli
uninstall: uninstall-cli

install-cli: $(CLI)
	install -D -m 755 $(CLI) '$(DESTDIR)$(BINDIR)/uuid7'
	install -D -m 644 tools/cli/completion.bash '$(CLI_COMPLETION)'

uninstall-cli:
	rm -f '$(DESTDIR)$(BINDIR)/uuid7' '$(CLI_COMPLETION)'
