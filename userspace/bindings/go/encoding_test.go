// SPDX-License-Identifier: GPL-2.0-only OR MIT

package uuid7

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand"
	"strings"
	"testing"

	"uuid7/c/userspace/lib"
)

const example = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"

// echo is a database in which a query's result is its argument.
type echo struct{ row []driver.Value }

func (echo) Open(string) (driver.Conn, error)               { return echo{}, nil }
func (echo) Prepare(string) (driver.Stmt, error)            { return echo{}, nil }
func (echo) Begin() (driver.Tx, error)                      { return nil, driver.ErrSkip }
func (echo) Close() error                                   { return nil }
func (echo) NumInput() int                                  { return 1 }
func (echo) Exec([]driver.Value) (driver.Result, error)     { return nil, driver.ErrSkip }
func (echo) Query(args []driver.Value) (driver.Rows, error) { return &echo{args}, nil }
func (echo) Columns() []string                              { return []string{"id"} }

func (e *echo) Next(row []driver.Value) error {
	if copy(row, e.row) == 0 {
		return io.EOF
	}
	e.row = nil
	return nil
}

func init() { sql.Register("echo", echo{}) }

func TestSQL(t *testing.T) {
	db, _ := sql.Open("echo", "")
	want, _ := Parse(example)
	for _, argument := range []any{want, &want, want[:], []byte(example), want.ULID()} {
		var got ID
		if err := db.QueryRow("", argument).Scan(&got); err != nil || got != want {
			t.Errorf("%T gave %v, %v", argument, got, err)
		}
	}
	var text string
	if err := db.QueryRow("", want).Scan(&text); text != example {
		t.Errorf("the argument arrived as %q, %v", text, err)
	}
	nullable := &want
	if err := db.QueryRow("", (*ID)(nil)).Scan(&nullable); err != nil || nullable != nil {
		t.Errorf("NULL gave %v, %v", nullable, err)
	}
	for _, argument := range []any{nil, 7, "", "nonsense", want[1:]} {
		if got := want; db.QueryRow("", argument).Scan(&got) == nil || got != want {
			t.Errorf("%#v was read as %v", argument, got)
		}
	}
}

func TestJSON(t *testing.T) {
	const text = `{"` + example + `":"` + example + `"}`
	var ids map[ID]ID
	if err := json.Unmarshal([]byte(strings.ToUpper(text)), &ids); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(ids); string(got) != text {
		t.Errorf("got %s, %v", got, err)
	}
	if err := json.Unmarshal([]byte(`"nonsense"`), new(ID)); !errors.Is(err, errInvalid) {
		t.Errorf("nonsense gave %v", err)
	}
}

// Go converts the usual spelling itself, and must agree with the library.
func TestTextAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewSource(7))
	for i := 0; i < 1000; i++ {
		var id ID
		random.Read(id[:])
		want := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		if marshalled, _ := id.MarshalText(); id.String() != want || string(marshalled) != want {
			t.Fatalf("%s was written as %s and %s", want, id, marshalled)
		}
		checkParse(t, want)
	}
	for at := range example {
		for value := 0; value < 256; value++ {
			text := []byte(example)
			text[at] = byte(value)
			checkParse(t, string(text))
		}
	}
}

func checkParse(t *testing.T, text string) {
	want, result := lib.Parse(text)
	if got, err := Parse(text); got != want || err != check(result) {
		t.Fatalf("Parse(%q) gave %v, %v", text, got, err)
	}
	var got ID
	if err := got.UnmarshalText([]byte(text)); got != want || err != check(result) {
		t.Fatalf("UnmarshalText(%q) gave %v, %v", text, got, err)
	}
}
