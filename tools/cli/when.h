/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that give times, ranges and zones. A bad value ends the program. */
#ifndef CLI_WHEN_H
#define CLI_WHEN_H

#include "../common/times.h"
#include "formats/id.h"
#include "options.h"

/* clang-format off */
#define ZONE_OPTIONS { .id = OPT_ZONE }, { .id = OPT_LOCAL }
#define RANGE_OPTIONS \
	{ .id = OPT_SINCE }, { .id = OPT_UNTIL }, { .id = OPT_FOR }, ZONE_OPTIONS
/* clang-format on */

#define HELP_WHEN                                                               \
	"Times: 2026-01-31T12:00:00.5+01:00, '2026-01-31 12:00', 2026-01-31,\n" \
	"  14:05, today, 'yesterday 14:05', @1769860800, -1h, now, or an ID.\n" \
	"  Without an offset, --zone or --local, a time is in UTC.\n"

/* Make the calls below use the zone of --zone or --local. main.c calls this. */
void when_set_zone(const struct args *args);

/* The present time. The clock is read only once, so "-1h" and "now" are 1h apart. */
struct timespec when_now(void);

/* The time that an option gives. */
struct timespec when_time(const struct args *args, enum option_id id);

/*
 * Get the range of --since, --until and --for, in unix milliseconds. An open end
 * is INT64_MIN or INT64_MAX. The user may give an end as an ID, which can be a
 * Snowflake only if @type has a layout.
 */
void when_range(const struct args *args, const struct id_type *type,
		int64_t *since_ms, int64_t *until_ms);

/* As format_time(), but in the chosen zone. */
char *when_format(char text[TIME_TEXT_SIZE], struct timespec time, int digits);

#endif
