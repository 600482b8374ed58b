// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo && go1.21

// This file supports log/slog, which Go has from 1.21 on.

package uuid7

import "log/slog"

// LogValue makes the ID text for every handler.
func (id ID) LogValue() slog.Value { return slog.StringValue(id.String()) }
