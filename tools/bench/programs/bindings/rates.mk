# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds what rows_bindings.py runs. It is read after the root's Makefile.

RATES := tools/bench/programs/bindings

.PHONY: rate-python rate-node rate-go rate-rust
rate-python: $(WHEEL_OUT)/site
rate-node: $(NPM_INSTALLED)

rate-go:
	cd $(RATES)/go && $(GO) build -o $(abspath $(GO_OUT))/rate

rate-rust: $(CRATE_OUT)/libuuid7
	mkdir -p $(CRATE_OUT)/rate && cp -Ru $(RATES)/rust/. $(CRATE_OUT)/rate
	cd $(CRATE_OUT)/rate && cp -p manifest.toml Cargo.toml && $(CARGO) build --quiet --release \
		--config 'source.debian.directory="$(CRATES)"'
