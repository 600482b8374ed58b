# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The Go module has nothing to build. $(GO) is the go command for programs in
# this tree.

GO_SRC := userspace/bindings/go
GO_OUT := $(BUILD)/bindings/go
GO_FILES = $(shell find -L $(GO_SRC) -type f)
# Go's cache does not notice a change in a header outside the package's folder.
# It does notice a change of flags, so we pass it a checksum of the headers.
GO_HEADERS_SUM = $(firstword $(shell cat $(filter %.h,$(sort $(GO_FILES))) | cksum))
GO_COMMAND ?= go
GO = GOCACHE=$(abspath $(GO_OUT))/cache GOFLAGS=-buildvcs=false GOPROXY=off \
	CGO_CPPFLAGS=-DHEADERS_SUM=$(GO_HEADERS_SUM) $(GO_COMMAND)

.PHONY: lint-go
lint: lint-go
lint-go: setup
	@! gofmt -d $$(find module uapi userspace tools selftests -name '*.go') 2>&1 | grep ''
	@cd $(GO_SRC) && $(GO) vet . uuid7/c/userspace/lib
