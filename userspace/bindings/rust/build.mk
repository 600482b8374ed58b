# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the Rust crate. Cargo works on a copy, because it writes a lock file
# beside its sources. $(CARGO) is Debian's, with Debian's crates in place of a
# registry.

CRATE_SRC := userspace/bindings/rust
CRATE_OUT := $(BUILD)/bindings/rust
RUST_BIN ?= /usr/bin
CARGO = PATH="$(RUST_BIN):$$PATH" CARGO_HOME=$(abspath $(CRATE_OUT))/home MAKEFLAGS= cargo

.PHONY: crate lint-rust

crate:
	@$(call setup,$(CRATE_SRC)/packages)
	+@$(SUBMAKE) $(BUILD)/dist/libuuid7-$(VERSION).crate
	@ls $(BUILD)/dist/libuuid7-*.crate

$(CRATE_OUT)/home/config.toml:
	$(call show,GEN) printf '%s\n' 'net.offline = true' \
		'source.crates-io.replace-with = "debian"' \
		'source.debian.directory = "/usr/share/cargo/registry"' >$@

$(CRATE_OUT)/libuuid7: $(shell find -L $(CRATE_SRC) -type f) | $(CRATE_OUT)/home/config.toml
	$(call show,COPY) rm -rf $@ && cp -RL $(CRATE_SRC) $@

$(BUILD)/dist/libuuid7-$(VERSION).crate: $(CRATE_OUT)/libuuid7
	$(call show,CRATE) cd $< && $(CARGO) package --quiet --allow-dirty --no-verify
	@cp $</target/package/$(@F) $@

lint: lint-rust
lint-rust: setup
	+@$(SUBMAKE) -s $(CRATE_OUT)/libuuid7
	@/usr/bin/rustfmt --check --edition 2021 $$(find userspace tools selftests -name '*.rs')
	@cd $(CRATE_OUT)/libuuid7 && $(CARGO) clippy --quiet --all-features \
		--target-dir ../target -- --deny warnings
