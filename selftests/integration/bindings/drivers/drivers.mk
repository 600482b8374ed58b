# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the bindings and their drivers. It is read after the root's Makefile.

DRIVERS := selftests/integration/bindings/drivers

.PHONY: drivers
drivers: $(CRATE_OUT)/target/debug/driver $(WHEEL_OUT)/site $(NPM_INSTALLED) \
	$(NPM_OUT)/driver.mjs $(GO_OUT)/driver nginx

# An import is resolved from the folder of the file that has it.
$(NPM_OUT)/driver.mjs: $(DRIVERS)/node.mjs
	$(call show,COPY) cp $< $@

$(GO_OUT)/driver: $(wildcard $(DRIVERS)/go/*) $(GO_FILES)
	$(call show,GO) cd $(DRIVERS)/go && $(GO) build -o $(abspath $@)
	@touch $@

$(CRATE_OUT)/target/debug/driver: $(shell find $(DRIVERS)/rust -type f) $(CRATE_OUT)/libuuid7
	$(call show,CARGO) rm -rf $(CRATE_OUT)/driver && cp -R $(DRIVERS)/rust $(CRATE_OUT)/driver
	@cd $(CRATE_OUT)/driver && mv manifest.toml Cargo.toml && \
		$(CARGO) build --quiet --target-dir ../target

.PHONY: go-tests
go-tests:
	cd $(GO_SRC) && $(GO) test -count=1 -vet=off
