// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build go1.21

package uuid7

import (
	"log/slog"
	"strings"
	"testing"
)

func TestSlog(t *testing.T) {
	id, _ := Parse(example)
	var log strings.Builder
	slog.New(slog.NewTextHandler(&log, nil)).Info("", "id", id)
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "id", id)
	if strings.Count(log.String(), example) != 2 {
		t.Errorf("got %s", &log)
	}
	if kind := slog.AnyValue(id).Resolve().Kind(); kind != slog.KindString {
		t.Errorf("other handlers get a value of the kind %v", kind)
	}
}

func TestSlogHidesAKey(t *testing.T) {
	for _, holder := range keyHolders(t) {
		var log strings.Builder
		slog.New(slog.NewTextHandler(&log, nil)).Info("", "key", holder)
		slog.New(slog.NewJSONHandler(&log, nil)).Info("", "key", holder)
		if showsKey.MatchString(log.String()) {
			t.Errorf("got %s", &log)
		}
	}
}
