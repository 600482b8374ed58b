// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

// This file makes IDs, and converts between IDs and times.

package uuid7

import (
	"encoding/binary"
	"sync"
	"time"

	"uuid7/c/userspace/lib"
)

// ID is a UUID or a ULID, big-endian, so that bytes.Compare gives the order.
// It converts to other packages' types, as in uuid.UUID(id).
type ID [16]byte

// c gives the ID in the type that the package lib takes.
func (id *ID) c() *lib.ID { return (*lib.ID)(id) }

// New returns a version 7 UUID, in host order.
func New() (ID, error) {
	id, result := lib.Next()
	return id, check(result)
}

// NewString returns a version 7 UUID as text.
func NewString() (string, error) {
	text, result := lib.NextText(lib.FormatText)
	return text, check(result)
}

// NewULID returns a ULID, in the same order as New.
func NewULID() (string, error) {
	text, result := lib.NextText(lib.FormatULID)
	return text, check(result)
}

// Fill sets ids to rising IDs, in host order. After an error, use none of them.
func Fill(ids []ID) error {
	if len(ids) == 0 {
		return nil
	}
	return check(lib.Fill(ids[0].c(), len(ids)))
}

// IDs for the same time must rise, so NewAt needs the last ID that it made for
// that time. The other bindings keep one for each thread, but goroutines have no
// storage of their own. So NewAt remembers at least this many recent times.
const timesKept = 1024

// backfill maps unix microseconds to the last ID for that time. When newer is
// full it replaces older, which bounds the memory in use.
var backfill struct {
	sync.Mutex
	newer, older map[int64]ID
}

// NewAt returns a version 7 UUID for a given time, as for a backfill. Such IDs
// sort as their times do, to the microsecond, and consecutive calls for one
// time rise.
func NewAt(moment time.Time) (ID, error) {
	if !inRange(moment) {
		return ID{}, errRange
	}
	us := moment.UnixMicro()
	backfill.Lock()
	defer backfill.Unlock()
	id, found := backfill.newer[us]
	if !found {
		id = backfill.older[us]
	}
	id, result := lib.BackfillUs(uint64(us), id)
	if result != 0 {
		return ID{}, check(result)
	}
	if backfill.newer == nil || len(backfill.newer) >= timesKept {
		backfill.older, backfill.newer = backfill.newer, map[int64]ID{}
	}
	backfill.newer[us] = id
	return id, nil
}

var errNoTime error = explainedError{errNotV7,
	"not a version 7 UUID: for the time of another generator's ULID, call ULIDTime"}

// Time returns the time of a version 7 UUID, and an error for any other ID.
func (id ID) Time() (time.Time, error) {
	if id[6]>>4 != 7 || id[8]>>6 != 2 {
		return time.Time{}, errNoTime
	}
	return id.ULIDTime(), nil
}

// ULIDTime returns the time of any generator's ULID.
func (id ID) ULIDTime() time.Time {
	// This is in Go because a call into C would take 20 times as long.
	unixMs := binary.BigEndian.Uint64(id[:8]) >> 16
	return time.Unix(int64(unixMs/1000), int64(unixMs%1000)*1e6)
}

// Bounds returns the lowest and highest version 7 UUID whose time t has
// since <= t < until. Both belong to the range.
func Bounds(since, until time.Time) (lowest, highest ID, err error) {
	return bounds(since, until, 0)
}

// ULIDBounds is as Bounds, but also encloses other generators' ULIDs.
func ULIDBounds(since, until time.Time) (lowest, highest ID, err error) {
	return bounds(since, until, lib.AnyULID)
}

func bounds(since, until time.Time, flags uint32) (lowest, highest ID, err error) {
	if !inRange(since) || !inRange(until) {
		return ID{}, ID{}, errRange
	}
	err = check(lib.Bounds(roundUp(since), roundUp(until), flags, lowest.c(), highest.c()))
	return lowest, highest, err
}

// inRange tells whether a time lies between 1970 and the last that an ID can hold.
func inRange(moment time.Time) bool {
	return moment.Unix() >= 0 && !moment.After(time.UnixMilli(lib.TimeLimitMs))
}

// roundUp returns the first whole unix millisecond that is not before a time.
func roundUp(moment time.Time) uint64 {
	return uint64(moment.Add(time.Millisecond - 1).UnixMilli())
}
