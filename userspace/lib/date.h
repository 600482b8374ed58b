/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Dates and times as people write them. The library reads a layout's epoch with
 * this, and the commands their options. Each uuid7_date_read*() returns NULL, or a
 * constant phrase that says what is wrong.
 */
#ifndef UUID7_DATE_H
#define UUID7_DATE_H

#include "view.h"

#define DATE_UNKNOWN \
	"not a time such as 2026-01-31T12:00:00Z, 2026-01-31, @1769860800 or -1h"

struct date {
	/* Since 1970, on a clock that is @offset seconds ahead of UTC. */
	int64_t seconds;
	uint32_t ns;
	int offset;
	/* What the text gave. */
	bool has_clock, has_offset;
};

#pragma GCC visibility push(hidden)

/* A date, and optionally a time of day and an offset. Or @ and unix seconds. */
const char *uuid7_date_read(struct string_view text, struct date *date);

/* A time of day and optionally an offset, which are added to @date. */
const char *uuid7_date_read_clock(struct string_view text, struct date *date);

/* Z, UTC, +01, +0100 or +01:00, as seconds ahead of UTC. */
const char *uuid7_date_read_offset(struct string_view text, int *seconds);

/* Reads a date as unix ms, in UTC unless it has an offset. Returns false if it cannot. */
bool uuid7_date_parse(struct string_view text, int64_t *unix_ms);

/* Writes a time in UTC, with milliseconds unless they are 0. Returns the end; no NUL. */
char *uuid7_date_format(char *to, uint64_t unix_ms);

#pragma GCC visibility pop

#endif /* UUID7_DATE_H */
