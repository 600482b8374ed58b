/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the options that several commands share mean. Bad values end the run. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include <time.h>

#include "formats/id.h"
#include "options.h"

/* The options that settings_type() and settings_style() read. */
/* clang-format off */
#define TYPE_OPTIONS \
	{ .id = OPT_LAYOUT }, { .id = OPT_ALPHABET }, { .id = OPT_LENGTH }, \
	{ .id = OPT_MIN_LENGTH }, { .id = OPT_BLOCKLIST }
#define STYLE_OPTIONS { .id = OPT_TO }, { .id = OPT_UPPER }, { .id = OPT_PAD }
/* clang-format on */

#define HELP_FORMS \
	"Forms: text hex urn ulid base64url base58 guid-bytes int raw.\n"
#define HELP_LAYOUTS                                                                    \
	"Layouts: twitter discord instagram sonyflake sonyflake2, or your own, as in\n" \
	"  time=41,node=10,sequence=12,epoch=2020-01-01[,unit=1][,node-low].\n"
#define HELP_TIMES                                                              \
	"Times: 2026-01-31T12:00:00.5+01:00, '2026-01-31 12:00', 2026-01-31,\n" \
	"  @1769860800, -1h, now. Without an offset, a time is in UTC.\n"

/* @fallback stands in for an option that was not given. */
uint64_t settings_count(const struct args *args, enum option_id id,
			uint64_t fallback, uint64_t min, uint64_t max);
int64_t settings_duration_ms(const struct args *args, enum option_id id,
			     int64_t fallback);
struct timespec settings_time(const struct args *args, enum option_id id);

/* The clock, read once a run, so that relative times agree. */
struct timespec settings_now(void);

/* --since and --until in whole ms. An open end is INT64_MIN or INT64_MAX. */
void settings_range(const struct args *args, int64_t *since_ms,
		    int64_t *until_ms);

/* The type that --as gives to read, or that --type gives to make. */
const struct id_type *settings_type(const struct args *args, enum option_id id);

/* How to write IDs of @kind; without --to, in their own spelling. */
struct style settings_style(const struct args *args, enum id_kind kind);

#endif
