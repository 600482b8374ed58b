/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Times and durations, to and from text. A time is a struct timespec, because
 * IDs span the years 1582 to 10889 and 64 bits of nanoseconds do not.
 */
#ifndef TOOLS_TIMES_H
#define TOOLS_TIMES_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define SECOND_MS 1000LL
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS	  (60 * MINUTE_MS)
#define DAY_MS	  (24 * HOUR_MS)

#define TIME_TEXT_SIZE	   48
#define DURATION_TEXT_SIZE 32

/* Read a duration such as 250ms, 1.5h, 1h30m or "2 days". Each number needs a unit. */
const char *parse_duration(const char *text, int64_t *ms);

/*
 * Read a time. It may be in RFC 3339, with a space for the T or without an
 * offset, which means UTC. It may be a date alone, or @ and unix seconds. Or it
 * may be relative to @now, as in "now", -1h, +5m, "2 days ago", "today", 14:05
 * and "yesterday 14:05".
 */
const char *parse_time(const char *text, const struct timespec *now,
		       struct timespec *time);

/*
 * Like parse_time(), but a time without an offset is in the zone that TZ names.
 * A time that occurs twice there, or never, is refused.
 */
const char *parse_local_time(const char *text, const struct timespec *now,
			     struct timespec *time);

/* Read an offset such as Z, UTC, +01, +0100 or +01:00, as seconds ahead of UTC. */
bool parse_offset(const char *text, int *seconds);

/* Whether @text has a time of day or a word such as "today", but no offset. */
bool time_lacks_offset(const char *text);

/* Convert to and from unix milliseconds. The first rounds down, before 1970 too. */
int64_t time_to_ms(struct timespec time);
struct timespec time_from_ms(int64_t unix_ms);

/* Write @time in RFC 3339 and UTC, with 0 to 9 @digits of fraction. Returns @text. */
char *format_time(char text[TIME_TEXT_SIZE], struct timespec time, int digits);

/* Like format_time(), but in the zone that TZ names, and with its offset. */
char *format_local_time(char text[TIME_TEXT_SIZE], struct timespec time,
			int digits);

/*
 * Write a rounded duration for a message, such as "250 ms" or "3.5 h". Returns
 * @text.
 */
char *format_duration(char text[DURATION_TEXT_SIZE], uint64_t ms);

#endif
