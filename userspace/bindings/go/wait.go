// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

// This file has the calls that can wait, and that a context can end.

package uuid7

import (
	"context"
	"time"

	"uuid7/c/userspace/lib"
)

const (
	// A context cannot end a wait in the library, so waits go in short steps.
	stepMs = 10
	// Snowflakes are asked for this many at a time.
	chunk = 4096
)

// A goroutine that waits in C occupies a thread, so a thousand of them would
// start a thousand threads. Only the one that has sent to this channel may wait.
var waiter = make(chan struct{}, 1)

// NewAfter returns an ID that also sorts after seen, a version 7 UUID from any
// host. If seen is ahead, it waits for this host's clock to pass it. It fails
// at once if ctx has a deadline that comes before then.
func NewAfter(ctx context.Context, seen ID) (ID, error) {
	for {
		var id ID
		var waitNs uint64
		if err := check(lib.TryAfter(seen.c(), id.c(), &waitNs)); err != errTimedOut {
			return id, err
		}
		pause := duration(waitNs, time.Nanosecond)
		if deadline, ok := ctx.Deadline(); ok && pause > time.Until(deadline) {
			return ID{}, errTimedOut
		}
		if pause > stepMs*time.Millisecond {
			pause = stepMs * time.Millisecond
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ID{}, contextError(ctx)
		}
	}
}

// NewSnowflake returns a Snowflake, which needs the kernel module and a grant.
func NewSnowflake(ctx context.Context) (uint64, error) {
	var ids [1]uint64
	_, err := FillSnowflakes(ctx, ids[:])
	return ids[0], err
}

// FillSnowflakes sets ids to rising Snowflakes, and returns how many it set.
// Those are good to use even after an error. The context limits only waiting.
func FillSnowflakes(ctx context.Context, ids []uint64) (int, error) {
	done := 0
	for done < len(ids) {
		n, err := snowflakes(ids[done:], 0)
		if n == 0 && err == nil {
			n, err = waitForSnowflakes(ctx, ids[done:])
		}
		if done += n; err != nil {
			return done, err
		}
	}
	return done, nil
}

// waitForSnowflakes waits for one step, and returns how many IDs came in it.
func waitForSnowflakes(ctx context.Context, ids []uint64) (int, error) {
	if ctx.Err() == nil {
		select {
		case waiter <- struct{}{}:
			defer func() { <-waiter }()
			return snowflakes(ids, stepMs)
		case <-ctx.Done():
		}
	}
	return 0, contextError(ctx)
}

// snowflakes returns how many came in time. A timeout is no error here.
func snowflakes(ids []uint64, timeoutMs int) (int, error) {
	if len(ids) > chunk {
		ids = ids[:chunk]
	}
	err := check(lib.Snowflake(ids, timeoutMs))
	n := 0
	for n < len(ids) && ids[n] != 0 {
		n++
	}
	if err == errTimedOut {
		return n, nil
	}
	return n, err
}

// contextError reports a passed deadline as the library's own timeout.
func contextError(ctx context.Context) error {
	if ctx.Err() == context.DeadlineExceeded {
		return errTimedOut
	}
	return ctx.Err()
}
