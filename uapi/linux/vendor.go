// SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT

// Package linux makes "go mod vendor" copy these headers for the Go binding.
package linux
