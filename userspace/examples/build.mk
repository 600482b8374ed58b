# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Installs the examples and the Kubernetes manifests. They are source for users to
# copy, so nothing is built here.

EXAMPLES := $(wildcard $(addprefix userspace/examples/*.,c conf go hpp java py rs))
MANIFESTS := $(wildcard tools/packaging/kubernetes/*.yaml)
EXAMPLES_DIR = $(DESTDIR)$(DATADIR)/doc/uuid7/examples

.PHONY: install-examples uninstall-examples
install: install-examples
uninstall: uninstall-examples

install-examples:
	install -D -m 644 -t '$(EXAMPLES_DIR)' $(EXAMPLES)
	install -D -m 644 -t '$(EXAMPLES_DIR)/kubernetes' $(MANIFESTS)

uninstall-examples:
	rm -f $(foreach file,$(notdir $(EXAMPLES)),'$(EXAMPLES_DIR)/$(file)') \
		$(foreach file,$(notdir $(MANIFESTS)),'$(EXAMPLES_DIR)/kubernetes/$(file)')
	for folder in '$(EXAMPLES_DIR)/kubernetes' '$(EXAMPLES_DIR)'; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; \
	done
