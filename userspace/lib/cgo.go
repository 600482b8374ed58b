// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Package lib gives the calls of uuid7.h in Go's types. Only the Go binding in
// userspace/bindings/go may use it. It lies here because cgo compiles only the
// C files in a package's own folder.
//
// Each int result is 0 or a negative errno, and uuid7.h describes the calls.
package lib

/*
#cgo CFLAGS: -std=gnu11 -fvisibility=hidden
#cgo CFLAGS: -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -DUUID7_NO_URING
#cgo CFLAGS: -I${SRCDIR}/../include -I${SRCDIR}/../../uapi -I${SRCDIR}/../../module
#include <uuid7.h>

// IDs go in and out of C by value, because cgo moves a variable to the heap if
// it is given a pointer to it.
struct text { char bytes[UUID7_SIZE_TEXT]; int result; };
struct parsed { uuid7_t id; int result; };

// A failure is returned as an ID of version 0 whose first two bytes are the
// errno. A struct with room for both an ID and a result is slower, because cgo
// copies it in pieces that overlap.
static uuid7_t id_or_error(int result, const uuid7_t *id)
{
	return result ? (uuid7_t){ { -result >> 8, -result & 0xff } } : *id;
}

static uuid7_t next(void)
{
	uuid7_t id;

	return id_or_error(uuid7_next(&id), &id);
}

static uuid7_t backfill(uint64_t unix_us, uuid7_t id)
{
	return id_or_error(uuid7_backfill_us(unix_us, &id, &id), &id);
}

static uuid7_t encrypt_id(struct uuid7_key key, uuid7_t id)
{
	return id_or_error(uuid7_encrypt(&key, &id, &id), &id);
}

static uuid7_t decrypt_id(struct uuid7_key key, uuid7_t id)
{
	return id_or_error(uuid7_decrypt(&key, &id, &id), &id);
}

static struct text format(uuid7_t id, unsigned int form)
{
	struct text out;

	out.result = uuid7_format(&id, form, out.bytes, sizeof(out.bytes));
	return out;
}

static struct text next_text(unsigned int form)
{
	uuid7_t id;
	int result = uuid7_next(&id);

	return result ? (struct text){ .result = result } : format(id, form);
}

// An empty Go string may have a NULL pointer, which the library does not take.
static const char *start(_GoString_ text)
{
	return _GoStringLen(text) ? _GoStringPtr(text) : "";
}

static struct parsed parse(_GoString_ text)
{
	struct parsed out = { 0 };

	out.result = uuid7_parse(start(text), _GoStringLen(text), &out.id);
	return out;
}

static const char *parse_key(_GoString_ text, struct uuid7_key *key)
{
	const char *why;

	uuid7_key_parse(start(text), _GoStringLen(text), key, &why);
	return why;
}

static const char *parse_layout(_GoString_ text, struct uuid7_layout *layout)
{
	const char *why;

	uuid7_layout_parse(start(text), _GoStringLen(text), layout, &why);
	return why;
}
*/
import "C"

import (
	"unsafe"

	// These imports make "go mod vendor" copy the headers that the C files need.
	_ "uuid7/c/module/core"
	_ "uuid7/c/uapi/linux"
	_ "uuid7/c/userspace/include"
)

const (
	RequireDevice = C.UUID7_REQUIRE_DEVICE
	BackendDevice = C.UUID7_BACKEND_DEVICE
	OrderHost     = C.UUID7_ORDER_HOST
	OrderClock    = C.UUID7_ORDER_CLOCK
	OrderProcess  = C.UUID7_ORDER_PROCESS
	FormatText    = C.UUID7_FORMAT_TEXT
	FormatULID    = C.UUID7_FORMAT_ULID
	AnyULID       = C.UUID7_ANY_ULID
	TimeLimitMs   = C.UUID7_TIME_LIMIT_MS
)

type (
	ID     = [16]byte
	Key    = [16]byte
	Layout struct{ c C.struct_uuid7_layout }
)

func id128(id *ID) *C.uuid7_t   { return (*C.uuid7_t)(unsafe.Pointer(id)) }
func u64(n *uint64) *C.uint64_t { return (*C.uint64_t)(unsafe.Pointer(n)) }

func cID(id ID) C.uuid7_t             { return *id128(&id) }
func cKey(key Key) C.struct_uuid7_key { return *(*C.struct_uuid7_key)(unsafe.Pointer(&key)) }

// idOrError undoes id_or_error().
func idOrError(packed C.uuid7_t) (ID, int) {
	id := *(*ID)(unsafe.Pointer(&packed))
	if id[6] != 0 {
		return id, 0
	}
	return ID{}, -(int(id[0])<<8 | int(id[1]))
}

func textOrError(text C.struct_text, format uint32) (string, int) {
	if text.result != 0 {
		return "", int(text.result)
	}
	size := C.UUID7_SIZE_TEXT
	if format == FormatULID {
		size = C.UUID7_SIZE_ULID
	}
	return string((*[C.UUID7_SIZE_TEXT]byte)(unsafe.Pointer(&text.bytes))[:size-1]), 0
}

func Init(flags uint32) int { return int(C.uuid7_init(C.uint(flags))) }

func Backend(backend *uint32, reason *int32) int {
	return int(C.uuid7_backend((*C.uint)(backend), (*C.int)(reason)))
}

func Order(order *uint32) int { return int(C.uuid7_order((*C.uint)(order))) }

func Lead(ms *uint64) int { return int(C.uuid7_lead(u64(ms))) }

func Next() (ID, int) { return idOrError(C.next()) }

func NextText(format uint32) (string, int) {
	return textOrError(C.next_text(C.uint(format)), format)
}

func TryAfter(seen, id *ID, waitNs *uint64) int {
	return int(C.uuid7_try_after(id128(seen), id128(id), u64(waitNs)))
}

func Fill(first *ID, count int) int {
	return int(C.uuid7_fill(id128(first), C.size_t(count)))
}

func BackfillUs(unixUs uint64, previous ID) (ID, int) {
	return idOrError(C.backfill(C.uint64_t(unixUs), cID(previous)))
}

func Snowflake(ids []uint64, timeoutMs int) int {
	return int(C.uuid7_snowflake(u64(&ids[0]), C.size_t(len(ids)), C.int(timeoutMs)))
}

func ToULID(id ID) string {
	text, _ := textOrError(C.format(cID(id), FormatULID), FormatULID)
	return text
}

func Parse(text string) (ID, int) {
	parsed := C.parse(text)
	return *(*ID)(unsafe.Pointer(&parsed.id)), int(parsed.result)
}

// ParseKey also returns what is wrong with text, or "".
func ParseKey(text string) (key Key, why string) {
	why = C.GoString(C.parse_key(text, (*C.struct_uuid7_key)(unsafe.Pointer(&key))))
	return key, why
}

func Encrypt(key Key, id ID) (ID, int) { return idOrError(C.encrypt_id(cKey(key), cID(id))) }

func Decrypt(key Key, id ID) (ID, int) { return idOrError(C.decrypt_id(cKey(key), cID(id))) }

func Bounds(sinceMs, untilMs uint64, flags uint32, lowest, highest *ID) int {
	return int(C.uuid7_bounds(C.uint64_t(sinceMs), C.uint64_t(untilMs), C.uint(flags),
		id128(lowest), id128(highest)))
}

// Parse returns what is wrong with text, or "".
func (l *Layout) Parse(text string) string { return C.GoString(C.parse_layout(text, &l.c)) }

func (l *Layout) Decode(id uint64) (unixMs, node, sequence uint64, result int) {
	var f C.struct_uuid7_snowflake_fields
	result = int(C.uuid7_snowflake_decode(&l.c, C.uint64_t(id), &f))
	return uint64(f.unix_ms), uint64(f.node), uint64(f.sequence), result
}

func (l *Layout) Bounds(sinceMs, untilMs uint64, lowest, highest *uint64) int {
	return int(C.uuid7_snowflake_bounds(&l.c, C.uint64_t(sinceMs), C.uint64_t(untilMs),
		u64(lowest), u64(highest)))
}

func Strerror(errno int) string { return C.GoString(C.uuid7_strerror(C.int(errno))) }
