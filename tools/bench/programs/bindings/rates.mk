# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the Go and Rust programs. It is read after the root's Makefile, and
# PEERS is a folder with the peers' Debian packages unpacked.

RATES := tools/bench/programs/bindings

.PHONY: rates rates-go rates-rust
rates: rates-go rates-rust $(WHEEL_OUT)/site $(NPM_INSTALLED)

rates-go: $(GO_FILES)
	rm -rf $(GO_OUT)/rate && cp -R $(RATES)/go $(GO_OUT)/rate
	cd $(GO_OUT)/rate && $(GO) mod edit -replace=uuid7=$(CURDIR)/$(GO_SRC) \
		-replace=github.com/google/uuid=$(PEERS)/usr/share/gocode/src/github.com/google/uuid && \
		$(GO) build

# The peer is built twice: as it comes, and with its faster random numbers.
rates-rust: $(CRATE_OUT)/libuuid7
	mkdir -p $(CRATE_OUT)/rate && cp -Ru $(RATES)/rust/. $(CRATE_OUT)/rate
	cd $(CRATE_OUT)/rate && for feature in fast-rng v7; do \
		$(CARGO) build --quiet --release --features uuid/$$feature --config \
			'source.debian.directory="$(PEERS)/usr/share/cargo/registry"' && \
		cp target/release/rate $$feature || exit; \
	done
