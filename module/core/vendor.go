// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Package core makes "go mod vendor" copy these headers for the Go binding.
package core
