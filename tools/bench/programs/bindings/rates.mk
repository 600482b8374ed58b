# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds what rows_bindings.py runs. It is read after the root's Makefile.

RATES := tools/bench/programs/bindings

.PHONY: rate-python rate-node rate-go rate-rust
rate-python: $(WHEEL_OUT)/site
rate-node: $(NPM_INSTALLED)

# A copy of go.mod names the folder that has google/uuid, so Go fetches nothing.
RATE_MODFILE = -modfile=$(abspath $(GO_OUT))/rate.mod

rate-go:
	mkdir -p $(GO_OUT) && cp $(RATES)/go/go.mod $(GO_OUT)/rate.mod
	cd $(RATES)/go && $(GO) mod edit $(RATE_MODFILE) \
		-replace 'github.com/google/uuid=$(GOOGLE_UUID)'
	cd $(RATES)/go && $(GO) build $(RATE_MODFILE) -o $(abspath $(GO_OUT))/rate

rate-rust: $(CRATE_OUT)/libuuid7
	mkdir -p $(CRATE_OUT)/rate && cp -Ru $(RATES)/rust/. $(CRATE_OUT)/rate
	cd $(CRATE_OUT)/rate && cp -p manifest.toml Cargo.toml && $(CARGO) build --quiet --release \
		--config 'source.debian.directory="$(CRATES)"'
