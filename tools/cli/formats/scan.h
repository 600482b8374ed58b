/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding IDs in free text. */
#ifndef CLI_SCAN_H
#define CLI_SCAN_H

#include "id.h"

/* What scan_next() gives as the time of an ID that has none. */
#define SCAN_NO_TIME INT64_MIN

/* Which IDs to find. */
struct scan {
	const struct id_type *type;
	int64_t since_ms;
	int64_t until_ms;
	/* A further bound, as hashes and words can have the shape of an ID. */
	int64_t unsure_since_ms;
	int64_t unsure_until_ms;
	/* Also find IDs without a time. */
	bool timeless;
	/* Among those, also any 32 hex digits. */
	bool hashes;
	/* Also find Snowflakes, which may have any length. */
	bool numbers;
};

/* A line or any other text, and how far it has been searched. */
struct scan_text {
	const char *start, *at, *end;
};

static inline struct scan_text scan_text(const char *text, size_t length)
{
	return (struct scan_text){ text, text, text + length };
}

/* Find the IDs from a range of time. An open end is INT64_MIN or INT64_MAX. */
const char *scan_init(struct scan *scan, const struct id_type *type,
		      int64_t since_ms, int64_t until_ms, int64_t now_ms);

/* Find those from outside the range too, if their time is plausible. */
void scan_widen(struct scan *scan, int64_t now_ms);

/* Find every ID in pasted text: UUIDs of all versions, and long numbers too. */
const char *scan_init_pasted(struct scan *scan, const struct id_type *type,
			     int64_t now_ms);

/* Find all that could be an ID of @type, however unlikely. */
void scan_init_all(struct scan *scan, const struct id_type *type);

/* The next ID in @text, or false. The @id's text points into it. */
bool scan_next(const struct scan *scan, struct scan_text *text, struct id *id,
	       int64_t *unix_ms);

#endif
