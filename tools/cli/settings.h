/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Turns the options that several commands share into values. A bad value ends
 * the program with a message.
 */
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

/* An option's value as a count or a duration, or @fallback if it was not given. */
uint64_t settings_count(const struct args *args, enum option_id id,
			uint64_t fallback, uint64_t min, uint64_t max);
int64_t settings_duration_ms(const struct args *args, enum option_id id,
			     int64_t fallback);

/*
 * The type of ID to read if @id is OPT_AS, or to make if it is OPT_TYPE,
 * together with its alphabet, layout and the like.
 */
const struct id_type *settings_type(const struct args *args, enum option_id id);

/* If --require-device was given, exit unless the module will make the IDs. */
void settings_require_device(const struct args *args);

/* How to write IDs of @kind, from --to and its kin. The default is their usual form. */
struct style settings_style(const struct args *args, enum id_kind kind);

#endif
