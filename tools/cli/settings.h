/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the options that several commands share mean. Bad values end the run. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "formats/id.h"
#include "options.h"

/* The options that settings_type() and settings_style() read. */
/* clang-format off */
#define TYPE_OPTIONS \
	{ .id = OPT_LAYOUT }, { .id = OPT_ALPHABET }, { .id = OPT_LENGTH }, \
	{ .id = OPT_MIN_LENGTH }, { .id = OPT_BLOCKLIST }
#define STYLE_OPTIONS \
	{ .id = OPT_TO }, { .id = OPT_PREFIX }, { .id = OPT_UPPER }, \
	{ .id = OPT_LOWER }, { .id = OPT_PAD }
/* clang-format on */

#define HELP_FORMS \
	"Forms: text hex urn ulid typeid base64 base64url base58 guid-bytes int raw.\n"
#define HELP_LAYOUTS                                                                    \
	"Layouts: twitter discord instagram sonyflake sonyflake2, or your own, as in\n" \
	"  time=41,node=10,sequence=12,epoch=2020-01-01[,unit=1][,node-low].\n"

/* @fallback stands in for an option that was not given. */
uint64_t settings_count(const struct args *args, enum option_id id,
			uint64_t fallback, uint64_t min, uint64_t max);
int64_t settings_duration_ms(const struct args *args, enum option_id id,
			     int64_t fallback);

/* The type that --as gives to read, or that --type gives to make. */
const struct id_type *settings_type(const struct args *args, enum option_id id);

/* With --require-device, end the run unless the module will make the IDs. */
void settings_require_device(const struct args *args);

/* How to write IDs of @kind; without --to, in their own spelling. */
struct style settings_style(const struct args *args, enum id_kind kind);

#endif
