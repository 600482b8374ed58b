// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

// This file decodes Snowflakes, which takes their layout.

package uuid7

import (
	"fmt"
	"time"

	"uuid7/c/userspace/lib"
)

// SnowflakeFields is what a Snowflake holds.
type SnowflakeFields struct {
	// Time is the start of its time unit.
	Time           time.Time
	Node, Sequence uint64
}

// DecodeSnowflake reads a Snowflake under a layout, such as "twitter".
func DecodeSnowflake(id uint64, layout string) (SnowflakeFields, error) {
	parsed, err := parseLayout(layout)
	if err != nil {
		return SnowflakeFields{}, err
	}
	ms, node, sequence, result := parsed.Decode(id)
	if result != 0 {
		return SnowflakeFields{}, check(result)
	}
	return SnowflakeFields{time.UnixMilli(int64(ms)), node, sequence}, nil
}

// SnowflakeBounds returns the lowest and highest Snowflake of a layout whose
// time t has since <= t < until.
func SnowflakeBounds(since, until time.Time, layout string) (lowest, highest uint64, err error) {
	parsed, err := parseLayout(layout)
	if err != nil {
		return 0, 0, err
	}
	if since.Unix() < 0 {
		since = time.Unix(0, 0)
	}
	if !inRange(since) || !inRange(until) {
		return 0, 0, errRange
	}
	err = check(parsed.Bounds(roundUp(since), roundUp(until), &lowest, &highest))
	return lowest, highest, err
}

func parseLayout(text string) (*lib.Layout, error) {
	var layout lib.Layout
	if why := layout.Parse(text); why != "" {
		return nil, explainedError{errInvalid, fmt.Sprintf("invalid layout %q: %s", text, why)}
	}
	return &layout, nil
}
