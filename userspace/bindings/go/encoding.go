// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

// This file reads and writes IDs as text, in JSON and in database/sql.
//
// A call into C costs more than converting 32 hex digits, so the usual spelling
// of a UUID is handled in Go. The library reads every other spelling, and gives
// every error.

package uuid7

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"unicode"

	"uuid7/c/userspace/lib"
)

const (
	textLength = 36
	hexDigits  = "0123456789abcdef"
	notHex     = 0xff
)

// digitOffsets tells where each byte's two digits are in the 8-4-4-4-12 form.
var digitOffsets = [16]uint8{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34}

// hexValues has the value of each hex digit, in either case, and else notHex.
var hexValues = func() (values [256]byte) {
	for i := range values {
		values[i] = notHex
	}
	for value, digit := range hexDigits {
		values[digit] = byte(value)
		values[unicode.ToUpper(digit)] = byte(value)
	}
	return values
}()

// readUsual sets id if text is 8-4-4-4-12 hex digits, and tells whether it is.
// If it is not, id may be overwritten in part.
func readUsual[Text string | []byte](id *ID, text Text) bool {
	if len(text) != textLength ||
		text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	var allDigits byte
	for i, offset := range &digitOffsets {
		high, low := hexValues[text[offset]], hexValues[text[offset+1]]
		id[i] = high<<4 | low
		allDigits |= high | low
	}
	return allDigits != notHex
}

func (id *ID) writeUsual(text *[textLength]byte) {
	text[8], text[13], text[18], text[23] = '-', '-', '-', '-'
	for i, offset := range &digitOffsets {
		text[offset], text[offset+1] = hexDigits[id[i]>>4], hexDigits[id[i]&0xf]
	}
}

// Parse reads a UUID of any version, or a ULID.
func Parse(text string) (id ID, err error) {
	if readUsual(&id, text) {
		return id, nil
	}
	id, result := lib.Parse(text)
	return id, check(result)
}

// String writes the ID as 8-4-4-4-12 hex digits.
func (id ID) String() string {
	var text [textLength]byte
	id.writeUsual(&text)
	return string(text[:])
}

// ULID writes the same 128 bits as a ULID.
func (id ID) ULID() string { return lib.ToULID(id) }

// MarshalText makes the ID a string in JSON and the like.
func (id ID) MarshalText() ([]byte, error) {
	var text [textLength]byte
	id.writeUsual(&text)
	return text[:], nil
}

// UnmarshalText reads what Parse does. After an error, the ID is unchanged.
func (id *ID) UnmarshalText(text []byte) error {
	var parsed ID
	if !readUsual(&parsed, text) {
		return id.setText(string(text))
	}
	*id = parsed
	return nil
}

func (id *ID) setText(text string) error {
	parsed, err := Parse(text)
	if err == nil {
		*id = parsed
	}
	return err
}

// Value makes the ID an argument of a query, as text. For a column of 16 bytes,
// pass id[:] instead.
func (id ID) Value() (driver.Value, error) { return id.String(), nil }

// Scan reads a query's result: 16 bytes, or text as Parse does.
func (id *ID) Scan(value any) error {
	switch value := value.(type) {
	case string:
		return id.setText(value)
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
