// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Package uuid7 makes UUIDv7, ULID and Snowflake IDs in one order across a
// Linux host. Any goroutine may make any call.
//
// It compiles libuuid7 in, through cgo. The library's sources are imported as
// uuid7/c. In a checkout that is a folder of links. A module from a git server
// has no links, so there the whole repository stands in as the module uuid7/c.
package uuid7
