// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 bounds". Every type that sorts by time is an epoch, a unit, and a
 * count of units above all its other bits. An ID is in the range if the time
 * that it carries is, which is also the rule of "uuid7 grep".
 */
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include <uuid7.h>

#include "../../common/layout.h"
#include "../formats/bytes.h"
#include "../formats/ksuid.h"
#include "../formats/uuid.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

struct scale {
	int64_t epoch_ms;
	uint64_t unit_ms;
	uint64_t last_unit;
};

static struct scale scale_of(const struct args *args,
			     const struct id_type *type)
{
	const struct uuid7_layout *layout = id_layout(type);

	if (id_is_v7(type))
		return (struct scale){ 0, 1, UUID7_TIME_LIMIT_MS - 1 };
	if (type->version == 6)
		return (struct scale){ UUID_EPOCH_MS, 1,
				       UUID_TICK_LIMIT / UUID_TICKS_PER_MS };
	if (type->kind == ID_KSUID)
		return (struct scale){ KSUID_EPOCH_MS, 1000, UINT32_MAX };
	if (!layout)
		die("--type %s: only v6, v7, ulid, ksuid and Snowflakes of a named layout sort by time",
		    quote_string(args->option[OPT_TYPE]));
	return (struct scale){ layout->epoch_ms, layout->unit_ms,
			       UINT64_MAX >> (64 - layout->time_bits) };
}

/* The first unit that starts at @unix_ms or later. */
static uint64_t unit_from(const struct scale *scale, int64_t unix_ms)
{
	if (unix_ms <= scale->epoch_ms)
		return 0;
	return ((uint64_t)unix_ms - scale->epoch_ms - 1) / scale->unit_ms + 1;
}

/* The lowest or the highest ID of a unit. */
static void edge_of(const struct id_type *type, uint64_t unit, bool highest,
		    uint8_t *id)
{
	unsigned int shift = type->layout.node_bits +
			     type->layout.sequence_bits;
	uuid7_t edges[2];

	memset(id, highest ? 0xff : 0, KSUID_SIZE);
	if (type->kind == ID_SNOWFLAKE) {
		store64(id,
			unit << shift | (highest ? (1ULL << shift) - 1 : 0));
	} else if (type->kind == ID_KSUID) {
		store32(id, unit);
	} else if (type->version == 6) {
		uuid_set_ticks(
			id, 6,
			MIN((unit + highest) * UUID_TICKS_PER_MS - highest,
			    UUID_TICK_LIMIT - 1));
	} else {
		uuid7_bounds(unit, unit + 1,
			     type->kind == ID_ULID ? UUID7_ANY_ULID : 0,
			     &edges[0], &edges[1]);
		memcpy(id, &edges[highest], UUID_SIZE);
	}
}

static char column_quote(const struct args *args)
{
	const char *dialect = args->option[OPT_DIALECT] ?: "standard";

	if (!strcasecmp(dialect, "mysql"))
		return '`';
	option_check(args, OPT_DIALECT,
		     strcasecmp(dialect, "standard") ? "not standard or mysql" :
						       NULL);
	return '"';
}

static void print_literal(struct style style, const uint8_t *id, size_t size)
{
	const char *open = style.form == FORM_INT && !style.pad ? "" : "'";
	char text[FORM_TEXT_SIZE];

	if (style.form == FORM_RAW) {
		style.form = FORM_HEX;
		open = "X'";
	}
	form_encode(&style, id, size, text);
	out_printf("%s%s%s", open, text, *open ? "'" : "");
}

static void print_sql(const struct args *args, const struct style *style,
		      const uint8_t *ids, size_t size)
{
	const char *column = args->option[OPT_SQL];
	char mark = column_quote(args);

	option_check(args, OPT_SQL, *column ? NULL : "a column needs a name");
	out_write(&mark, 1);
	for (; *column; column++) {
		out_write(column, 1);
		out_write(&mark, *column == mark);
	}
	out_printf("%c BETWEEN ", mark);
	print_literal(*style, ids, size);
	out_printf(" AND ");
	print_literal(*style, ids + size, size);
	out_printf("\n");
}

static void check_sorts(const struct args *args, const struct style *style)
{
	if (style->form == FORM_BASE64URL || style->form == FORM_GUID_BYTES)
		option_check(
			args, OPT_TO,
			"this form does not sort by time, so a range in it means nothing");
	if (style->form == FORM_BASE58 && !style->pad)
		option_check(
			args, OPT_TO,
			"this form sorts by time only if every ID was written with --pad");
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_TYPE);
	struct scale scale = scale_of(args, type);
	struct style style = settings_style(args, type->kind);
	size_t size = id_kind_size(type->kind);
	uint8_t ids[2 * KSUID_SIZE];
	int64_t since_ms, until_ms;
	uint64_t first, end;

	option_only_for(args, OPT_DIALECT, args->option[OPT_SQL], "--sql");
	check_sorts(args, &style);
	settings_range(args, &since_ms, &until_ms);
	first = unit_from(&scale, since_ms);
	end = unit_from(&scale, until_ms);
	if (first >= end || first > scale.last_unit)
		die("no ID of this type has a time in that range");

	edge_of(type, first, false, ids);
	edge_of(type,
		args->option[OPT_UNTIL] ? MIN(end - 1, scale.last_unit) :
					  scale.last_unit,
		true, ids + size);
	if (args->option[OPT_SQL])
		print_sql(args, &style, ids, size);
	else
		out_ids(&style, ids, size, 2);
	return EXIT_SUCCESS;
}

const struct command bounds_command = {
	.name = "bounds",
	.synopsis = "uuid7 bounds --since TIME --until TIME [-t TYPE] [--sql COLUMN]",
	.summary = "Print the lowest and the highest ID of a time range",
	.details = "Both IDs are inside the range. Either end may be left open.\n\n"
		   "Types: v6 v7 ulid ksuid, or a Snowflake layout.\n" HELP_LAYOUTS HELP_TIMES,
	.examples = "  uuid7 bounds --since 2026-01-31 --until 2026-02-01\n"
		    "  uuid7 bounds --since -1h --sql id\n"
		    "  uuid7 bounds --since 2026-01-01 --until 2026-02-01 -t discord\n",
	.options = {
		{ .id = OPT_SINCE },
		{ .id = OPT_UNTIL },
		{ .id = OPT_TYPE },
		{ .id = OPT_LAYOUT },
		{ .id = OPT_SQL },
		{ .id = OPT_DIALECT },
		STYLE_OPTIONS,
	},
	.run = run,
};
