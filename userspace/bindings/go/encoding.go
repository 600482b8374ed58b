// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

package uuid7

import (
	"database/sql/driver"
	"errors"
	"fmt"

	"uuid7/c/userspace/lib"
)

// Parse reads a UUID of any version, or a ULID.
func Parse(text string) (ID, error) {
	var id ID
	err := check(lib.Parse(text, id.c()))
	return id, err
}

// String writes the ID as 8-4-4-4-12 hex digits.
func (id ID) String() string { return lib.Format(id, lib.FormatText) }

// ULID writes the same 128 bits as a ULID.
func (id ID) ULID() string { return lib.Format(id, lib.FormatULID) }

// MarshalText makes the ID a string in JSON and the like.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads what Parse does.
func (id *ID) UnmarshalText(text []byte) error {
	return check(lib.Parse(string(text), id.c()))
}

// Value makes the ID an argument of a query, as text. For a column of 16 bytes,
// pass id[:] instead.
func (id ID) Value() (driver.Value, error) { return id.String(), nil }

// Scan reads a query's result: 16 bytes, or text as Parse does.
func (id *ID) Scan(value any) error {
	switch value := value.(type) {
	case string:
		return check(lib.Parse(value, id.c()))
	case []byte:
		if len(value) != len(id) {
			return id.UnmarshalText(value)
		}
		copy(id[:], value)
		return nil
	case nil:
		return errors.New("uuid7: NULL is no ID: scan into a pointer to an ID")
	}
	return fmt.Errorf("uuid7: cannot scan a %T into an ID", value)
}
