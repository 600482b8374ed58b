// SPDX-License-Identifier: GPL-2.0-only OR MIT

// A recipe for log/slog, which needs Go 1.21: a handler that gives each record an
// ID under the key "uuid7". Copy this file into your program.
package main

import (
	"context"
	"log/slog"
	"slices"

	"uuid7"
)

// WithIDs returns a handler that adds an ID to each record and passes it to next.
// Make it the outermost handler. It then runs once for each record, on the
// goroutine that logs it, before any handler that queues or copies records.
func WithIDs(next slog.Handler) slog.Handler {
	return idHandler{next: next}
}

type idHandler struct {
	next slog.Handler
	// The open groups, outermost first. They are kept here because next would
	// put the ID inside any group that it was told to open.
	groups []openGroup
}

type openGroup struct {
	name  string
	attrs []slog.Attr
}

func (h idHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level)
}

func (h idHandler) Handle(ctx context.Context, record slog.Record) error {
	stamped := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	// If there is no ID, the record is still worth having.
	if id, err := uuid7.NewString(); err != nil {
		stamped.AddAttrs(slog.Any("uuid7_error", err))
	} else {
		stamped.AddAttrs(slog.String("uuid7", id))
	}

	attrs := make([]slog.Attr, 0, 8)
	record.Attrs(func(attr slog.Attr) bool {
		attrs = append(attrs, attr)
		return true
	})
	for i := len(h.groups) - 1; i >= 0; i-- {
		members := append(slices.Clone(h.groups[i].attrs), attrs...)
		attrs = append(attrs[:0], slog.Attr{Key: h.groups[i].name, Value: slog.GroupValue(members...)})
	}
	stamped.AddAttrs(attrs...)
	return h.next.Handle(ctx, stamped)
}

func (h idHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	if len(h.groups) == 0 {
		return idHandler{next: h.next.WithAttrs(attrs)}
	}
	// Other loggers share these slices, so change copies.
	h.groups = slices.Clone(h.groups)
	innermost := &h.groups[len(h.groups)-1]
	innermost.attrs = append(slices.Clip(innermost.attrs), attrs...)
	return h
}

func (h idHandler) WithGroup(name string) slog.Handler {
	if name != "" {
		h.groups = append(slices.Clip(h.groups), openGroup{name: name})
	}
	return h
}
