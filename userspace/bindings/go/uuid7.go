// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Package uuid7 makes UUIDv7, ULID and Snowflake IDs in one order across a
// Linux host. It calls libuuid7, which pkg-config must be able to find.
//
// Any goroutine may make any call.
package uuid7

/*
#cgo pkg-config: uuid7
#include <uuid7.h>

// IDs go in and out by value here, since cgo moves to the heap whatever it is
// given a pointer to.
struct next { uuid7_t id; int error; };
struct text { char bytes[UUID7_SIZE_TEXT]; int error; };

static struct next next(void)
{
	struct next out = { 0 };

	out.error = uuid7_next(&out.id);
	return out;
}

static struct text format(uuid7_t id, unsigned int form)
{
	struct text out;

	out.error = uuid7_format(&id, form, out.bytes, sizeof(out.bytes));
	return out;
}

static struct text next_text(unsigned int form)
{
	struct next made = next();

	return made.error ? (struct text){ .error = made.error } : format(made.id, form);
}

static int parse(_GoString_ text, uuid7_t *id)
{
	return uuid7_parse(_GoStringLen(text) ? _GoStringPtr(text) : "", _GoStringLen(text), id);
}
*/
import "C"

import (
	"time"
	"unsafe"
)

// ID is a UUID or a ULID, big-endian, so that bytes.Compare gives the order.
// It converts to other packages' types, as in uuid.UUID(id).
type ID [16]byte

func (id *ID) c() *C.uuid7_t { return (*C.uuid7_t)(unsafe.Pointer(id)) }

// New returns a version 7 UUID, in host order.
func New() (ID, error) {
	made := C.next()
	return *(*ID)(unsafe.Pointer(&made.id)), check(made.error)
}

// NewString returns a version 7 UUID as text.
func NewString() (string, error) {
	return toString(C.next_text(C.UUID7_FORMAT_TEXT), C.UUID7_SIZE_TEXT)
}

// NewULID returns a ULID, in the same order as New.
func NewULID() (string, error) {
	return toString(C.next_text(C.UUID7_FORMAT_ULID), C.UUID7_SIZE_ULID)
}

func toString(text C.struct_text, size int) (string, error) {
	if text.error != 0 {
		return "", check(text.error)
	}
	return string((*[C.UUID7_SIZE_TEXT]byte)(unsafe.Pointer(&text.bytes))[:size-1]), nil
}

// Fill sets ids to rising IDs, in host order. After an error, use none of them.
func Fill(ids []ID) error {
	if len(ids) == 0 {
		return nil
	}
	return check(C.uuid7_fill(ids[0].c(), C.size_t(len(ids))))
}

// Parse reads a UUID of any version, or a ULID.
func Parse(text string) (ID, error) {
	var id ID
	err := check(C.parse(text, id.c()))
	return id, err
}

// String writes the ID as 8-4-4-4-12 hex digits.
func (id ID) String() string {
	text, _ := toString(C.format(*id.c(), C.UUID7_FORMAT_TEXT), C.UUID7_SIZE_TEXT)
	return text
}

// ULID writes the same 128 bits as a ULID.
func (id ID) ULID() string {
	text, _ := toString(C.format(*id.c(), C.UUID7_FORMAT_ULID), C.UUID7_SIZE_ULID)
	return text
}

// MarshalText makes the ID a string in JSON and the like.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads what Parse does.
func (id *ID) UnmarshalText(text []byte) error {
	return check(C.parse(string(text), id.c()))
}

// Time returns the time of a version 7 UUID, and an error for any other ID.
func (id ID) Time() (time.Time, error) { return id.time(0) }

// ULIDTime returns the time of any generator's ULID.
func (id ID) ULIDTime() time.Time {
	moment, _ := id.time(C.UUID7_ANY_ULID)
	return moment
}

func (id ID) time(flags C.uint) (time.Time, error) {
	var ms C.uint64_t
	if err := check(C.uuid7_time(id.c(), flags, &ms)); err != nil {
		return time.Time{}, err
	}
	return time.UnixMilli(int64(ms)), nil
}

// Bounds returns the lowest and highest version 7 UUID whose time t has
// since <= t < until. Both belong to the range.
func Bounds(since, until time.Time) (lowest, highest ID, err error) {
	return bounds(since, until, 0)
}

// ULIDBounds is as Bounds, but also encloses other generators' ULIDs.
func ULIDBounds(since, until time.Time) (lowest, highest ID, err error) {
	return bounds(since, until, C.UUID7_ANY_ULID)
}

func bounds(since, until time.Time, flags C.uint) (lowest, highest ID, err error) {
	var ms [2]C.uint64_t
	for i, moment := range []time.Time{since, until} {
		if moment.Unix() < 0 || moment.After(time.UnixMilli(C.UUID7_TIME_LIMIT_MS)) {
			return ID{}, ID{}, errRange
		}
		ms[i] = C.uint64_t(moment.Add(time.Millisecond - 1).UnixMilli())
	}
	err = check(C.uuid7_bounds(ms[0], ms[1], flags, lowest.c(), highest.c()))
	return lowest, highest, err
}
