// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

// This file has the key type, which turns IDs into public IDs and back.

package uuid7

import (
	"syscall"

	"uuid7/c/userspace/lib"
)

// Key is a secret that turns version 7 UUIDs into public IDs, and back. No way
// of printing, logging or marshalling it shows the secret. The zero Key gives
// an error for every ID.
type Key struct {
	// fmt does not call String on another struct's unexported field, and it can
	// follow a pointer. It cannot look inside a function.
	secret func() lib.Key
}

// ParseKey reads 32 hex digits, as "uuid7 keygen" writes them. It skips blanks
// and line ends around them, so it takes the whole text of a key file.
func ParseKey(text string) (Key, error) {
	secret, why := lib.ParseKey(text)
	if why != "" {
		return Key{}, explainedError{Error(syscall.EKEYREJECTED), "invalid key: " + why}
	}
	return NewKey(secret)
}

// NewKey makes a key from 16 random bytes. It fails if they are all equal.
func NewKey(secret [16]byte) (Key, error) {
	key := Key{func() lib.Key { return secret }}
	// Try the key now, so that a bad one does not wait for the first request.
	if _, err := key.Encrypt(ID{6: 0x70, 8: 0x80}); err != nil {
		return Key{}, err
	}
	return key, nil
}

// Encrypt returns the public ID, a version 4 UUID, of a version 7 UUID.
func (k Key) Encrypt(id ID) (ID, error) {
	public, result := lib.Encrypt(k.bytes(), id)
	return public, check(result)
}

// Decrypt returns the version 7 UUID behind a public ID. A forged ID or a wrong
// key gives some other version 7 UUID, and no error.
func (k Key) Decrypt(public ID) (ID, error) {
	id, result := lib.Decrypt(k.bytes(), public)
	return id, check(result)
}

func (k Key) bytes() lib.Key {
	if k.secret == nil {
		return lib.Key{}
	}
	return k.secret()
}

// String returns the same text for every key.
func (Key) String() string { return "uuid7.Key(hidden)" }

// GoString does for %#v what String does for %v.
func (k Key) GoString() string { return k.String() }
