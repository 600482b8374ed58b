// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Package uuid7 makes UUIDv7, ULID and Snowflake IDs in one order across a
// Linux host. Any goroutine may make any call.
//
// It compiles the C library, libuuid7, in through cgo, and imports its sources
// as uuid7/c. In a clone, that is a folder of symbolic links. Go leaves such
// links out of a module that it fetches from a git server, so there the whole
// repository serves as a second module named uuid7/c.
package uuid7
