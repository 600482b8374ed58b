// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build !cgo

// This file makes a build without cgo fail with a message that says why.

package uuid7

// The compiler's error shows this name.
var _ = uuid7_needs_cgo__set_CGO_ENABLED_to_1_and_install_a_C_compiler
