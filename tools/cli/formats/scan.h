/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds IDs in free text, such as the lines of a log. */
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
	/*
	 * A second range that an ID's time must be in. It keeps an open-ended
	 * search from finding hashes and words that are valid IDs by chance.
	 */
	int64_t unsure_since_ms;
	int64_t unsure_until_ms;
	/* Also find IDs without a time. */
	bool timeless;
	/* With @timeless, also take any 32 hex digits for a UUID. */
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

/*
 * Set @scan to find the IDs from a range of time, whose open ends are INT64_MIN
 * and INT64_MAX. Returns NULL, or why @type cannot be found by time.
 */
const char *scan_init(struct scan *scan, const struct id_type *type,
		      int64_t since_ms, int64_t until_ms, int64_t now_ms);

/* Make @scan also find IDs from outside its range, if their time is plausible. */
void scan_widen(struct scan *scan, int64_t now_ms);

/*
 * Set @scan to find every ID in pasted text: UUIDs of all versions, and long
 * numbers too.
 */
const char *scan_init_pasted(struct scan *scan, const struct id_type *type,
			     int64_t now_ms);

/* Set @scan to find all that could be an ID of @type, however unlikely that is. */
void scan_init_all(struct scan *scan, const struct id_type *type);

/* Find the next ID in @text, or return false. @id->text then points into @text. */
bool scan_next(const struct scan *scan, struct scan_text *text, struct id *id,
	       int64_t *unix_ms);

#endif
