// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Tests of the recipe for slog. loggers.py runs them beside a copy of it.
package main

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"regexp"
	"testing"
	"testing/slogtest"
)

func TestKeepsTheRulesForHandlers(t *testing.T) {
	var output bytes.Buffer
	err := slogtest.TestHandler(WithIDs(slog.NewJSONHandler(&output, nil)), func() (records []map[string]any) {
		for decoder := json.NewDecoder(&output); decoder.More(); {
			var record map[string]any
			if err := decoder.Decode(&record); err != nil || record["uuid7"] == nil {
				t.Fatal("no ID outside the groups:", record, err)
			}
			records = append(records, record)
		}
		return records
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLoggersWithOneParentStayApart(t *testing.T) {
	var output bytes.Buffer
	parent := slog.New(WithIDs(slog.NewTextHandler(&output, nil))).WithGroup("g").With("a", 1).With("b", 2).With("c", 3)
	first, second := parent.With("first", 1), parent.With("second", 2)
	first.Info("m")
	second.Info("m")
	parent.Info("m")
	shared := `.* uuid7=\S{36} g.a=1 g.b=2 g.c=3`
	if !regexp.MustCompile("^" + shared + " g.first=1\n" + shared + " g.second=2\n" + shared + "\n$").Match(output.Bytes()) {
		t.Fatal(output.String())
	}
}
