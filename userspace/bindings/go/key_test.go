// SPDX-License-Identifier: GPL-2.0-only OR MIT

package uuid7

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"syscall"
	"testing"
)

// Every byte but the last is 0x7b, which is 123, "{" and "e3t7" in base64.
const exampleKey = "7b7b7b7b7b7b7b7b7b7b7b7b7b7b7b00"

var showsKey = regexp.MustCompile(`(?i)(7b.{0,4}){8}|(123.{1,2}){8}|\{{8}|e3t7`)

// withKeys has a key in each place where a program may keep one.
type withKeys struct {
	Exported Key
	hidden   Key
	pointer  *Key
}

func keyHolders(t *testing.T) []any {
	key, err := ParseKey(exampleKey)
	if err != nil {
		t.Fatal(err)
	}
	return []any{key, &key, withKeys{key, key, &key}, []Key{key}}
}

func TestNoPrintedFormShowsAKey(t *testing.T) {
	for _, holder := range keyHolders(t) {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d", "%x", "%X"} {
			if text := fmt.Sprintf(verb, holder); showsKey.MatchString(text) {
				t.Errorf("%s gave %s", verb, text)
			}
		}
		if text, err := json.Marshal(holder); err != nil || showsKey.Match(text) {
			t.Errorf("JSON gave %s, %v", text, err)
		}
	}
}

func TestTheZeroKeyIsRefused(t *testing.T) {
	id, _ := Parse(example)
	if got, err := new(Key).Encrypt(id); got != (ID{}) || !errors.Is(err, syscall.EKEYREJECTED) {
		t.Errorf("got %v, %v", got, err)
	}
}
