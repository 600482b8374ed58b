// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Package include makes "go mod vendor" copy these headers for the Go binding.
package include
