# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The Go module has nothing to build: it links to the installed library. $(GO) is
# the go command for programs in this tree, which link to the one in $(BUILD).

GO_SRC := userspace/bindings/go
GO_OUT := $(BUILD)/bindings/go
GO_FILES := $(wildcard $(GO_SRC)/*.go) $(GO_OUT)/uuid7.pc
GO = PKG_CONFIG_PATH=$(abspath $(GO_OUT)) GOCACHE=$(abspath $(GO_OUT))/cache \
	GOFLAGS=-buildvcs=false GOPROXY=off go

$(GO_OUT)/uuid7.pc: | $(LIBUUID7_SO)
	$(call show,GEN) printf '%s\n' 'Name: uuid7' 'Description: The build tree' \
		'Version: $(VERSION)' 'Libs: -L$(abspath $(BUILD))/lib -luuid7' \
		'Cflags: -I$(CURDIR)/uapi -I$(CURDIR)/userspace/include' >$@

.PHONY: lint-go
lint: lint-go
lint-go: setup
	+@$(SUBMAKE) -s $(GO_OUT)/uuid7.pc
	@! gofmt -d $$(find userspace tools selftests -name '*.go') 2>&1 | grep ''
	@cd $(GO_SRC) && $(GO) vet
