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

/* 250ms, 30s, 1.5h, 1h30m, "2 days". A number needs its unit. */
const char *parse_duration(const char *text, int64_t *ms);

/*
 * RFC 3339 (a space may stand for the T; without an offset it is UTC), a date
 * alone or @seconds. Relative to @now: "now", -1h, +5m, "2 days ago", "today",
 * "yesterday", 14:05 and "yesterday 14:05".
 */
const char *parse_time(const char *text, const struct timespec *now,
		       struct timespec *time);

/* The same in the zone that TZ names. A time that occurs twice or never is refused. */
const char *parse_local_time(const char *text, const struct timespec *now,
			     struct timespec *time);

/* Z, UTC, +01, +0100 or +01:00, as seconds ahead of UTC. */
bool parse_offset(const char *text, int *seconds);

/* Whether @text gives a time of day or names a day, and leaves its offset open. */
bool time_lacks_offset(const char *text);

/* Rounds down, before 1970 too. */
int64_t time_to_ms(struct timespec time);
struct timespec time_from_ms(int64_t unix_ms);

/* RFC 3339 in UTC, with 0 to 9 @digits of fraction. Returns @text. */
char *format_time(char text[TIME_TEXT_SIZE], struct timespec time, int digits);

/* The same in the zone that TZ names, with its offset. */
char *format_local_time(char text[TIME_TEXT_SIZE], struct timespec time,
			int digits);

/* For messages: "250 ms", "14 s", "3.5 h". Returns @text. */
char *format_duration(char text[DURATION_TEXT_SIZE], uint64_t ms);

#endif
