// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From the text of options to values, with the checks that need several. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/number.h"
#include "../common/times.h"
#include "lines.h"
#include "output.h"
#include "settings.h"

#define BLOCKLIST_MAX_SIZE (1 << 20)

uint64_t settings_count(const struct args *args, enum option_id id,
			uint64_t fallback, uint64_t min, uint64_t max)
{
	char range[64];
	uint64_t value;

	if (!args->option[id])
		return fallback;
	option_check(args, id, parse_count(args->option[id], &value));
	snprintf(range, sizeof(range), "must be from %" PRIu64 " to %" PRIu64,
		 min, max);
	option_check(args, id, value < min || value > max ? range : NULL);
	return value;
}

int64_t settings_duration_ms(const struct args *args, enum option_id id,
			     int64_t fallback)
{
	int64_t ms = fallback;

	if (args->option[id])
		option_check(args, id, parse_duration(args->option[id], &ms));
	return ms;
}

struct timespec settings_now(void)
{
	static struct timespec now;

	if (!now.tv_sec)
		clock_gettime(CLOCK_REALTIME, &now);
	return now;
}

struct timespec settings_time(const struct args *args, enum option_id id)
{
	struct timespec now = settings_now(), time;
	const char *text = args->option[id];
	struct tm local;

	option_check(args, id, parse_time(text, &now, &time));
	if (time_lacks_offset(text) && localtime_r(&time.tv_sec, &local) &&
	    local.tm_gmtoff)
		complain(
			"%s is taken as UTC, not local time; end it in Z or an offset to say which",
			quote_string(text));
	return time;
}

/* The first whole ms that is not before the option's time. */
static int64_t bound_ms(const struct args *args, enum option_id id,
			int64_t open)
{
	struct timespec time;

	if (!args->option[id])
		return open;
	time = settings_time(args, id);
	return time_to_ms(time) + (time.tv_nsec % 1000000 != 0);
}

void settings_range(const struct args *args, int64_t *since_ms,
		    int64_t *until_ms)
{
	if (!args->option[OPT_SINCE] && !args->option[OPT_UNTIL])
		die("give --since TIME, --until TIME or both");
	*since_ms = bound_ms(args, OPT_SINCE, INT64_MIN);
	*until_ms = bound_ms(args, OPT_UNTIL, INT64_MAX);
	if (*since_ms >= *until_ms)
		die("the range is empty: --until must be a later millisecond than --since, and is not part of the range");
}

static char *read_blocklist(const char *path)
{
	char *words = resize(NULL, BLOCKLIST_MAX_SIZE + 2, 1);
	int fd = input_open(path);
	size_t size = 0, got;

	do {
		got = input_read(fd, path, words + size,
				 BLOCKLIST_MAX_SIZE + 1 - size);
		size += got;
	} while (got && size <= BLOCKLIST_MAX_SIZE);
	input_close(fd);

	if (size > BLOCKLIST_MAX_SIZE)
		die("%s: a blocklist is limited to 1 MiB", path);
	input_expect_text(path, words, size);
	if (memchr(words, '\0', size))
		die("%s: holds a NUL byte, so it is no list of words", path);
	words[size] = '\0';
	return words;
}

static void init_sqids(const struct args *args, struct sqids *sqids)
{
	size_t min_length = settings_count(args, OPT_MIN_LENGTH, 0, 0,
					   SQIDS_MAX_MIN_LENGTH);
	const char *path = args->option[OPT_BLOCKLIST];
	char *words;

	option_check(args, OPT_ALPHABET,
		     sqids_init(sqids, args->option[OPT_ALPHABET], min_length));
	words = path ? read_blocklist(path) : NULL;
	option_check(args, OPT_BLOCKLIST, sqids_block(sqids, words));
	free(words);
}

static void apply_layout(const struct args *args, struct id_type *type)
{
	if (!args->option[OPT_LAYOUT])
		return;
	if (type->kind == ID_ANY)
		type->kind = ID_SNOWFLAKE;
	option_only_for(args, OPT_LAYOUT,
			type->kind == ID_SNOWFLAKE && !id_layout(type),
			"the type snowflake");
	option_check(args, OPT_LAYOUT,
		     parse_layout(args->option[OPT_LAYOUT], &type->layout));
}

const struct id_type *settings_type(const struct args *args, enum option_id id)
{
	static struct id_type type;
	bool making = id == OPT_TYPE, nanoid, sqids;
	size_t length;

	if (args->option[id])
		option_check(args, id, id_parse_type(args->option[id], &type));
	apply_layout(args, &type);
	if (making && type.kind <= ID_UUID && !type.version) {
		if (args->option[id])
			option_check(
				args, id,
				"name a type, such as v7 or v4; a form goes to --to");
		type.kind = ID_UUID;
		type.version = 7;
	}

	nanoid = type.kind == ID_NANOID;
	sqids = type.kind == ID_SQIDS;
	option_only_for(args, OPT_ALPHABET, nanoid || sqids,
			"the types nanoid and sqids");
	option_only_for(args, OPT_LENGTH, nanoid, "the type nanoid");
	option_only_for(args, OPT_MIN_LENGTH, sqids, "the type sqids");
	option_only_for(args, OPT_BLOCKLIST, sqids, "the type sqids");

	length = settings_count(args, OPT_LENGTH,
				making ? NANOID_DEFAULT_LENGTH : 0, 1,
				NANOID_MAX_LENGTH);
	if (nanoid || type.kind == ID_ANY)
		option_check(args, OPT_ALPHABET,
			     nanoid_init(&type.nanoid,
					 args->option[OPT_ALPHABET], length));
	if (sqids)
		init_sqids(args, &type.sqids);
	return &type;
}

struct style settings_style(const struct args *args, enum id_kind kind)
{
	struct style style = {
		.form = id_kind_form(kind),
		.upper = args->option[OPT_UPPER],
		.pad = args->option[OPT_PAD],
	};
	bool has_forms = id_kind_size(kind);

	option_only_for(args, OPT_TO, has_forms,
			"UUIDs, ULIDs, KSUIDs and Snowflakes");
	if (args->option[OPT_TO]) {
		option_check(args, OPT_TO,
			     form_parse_name(args->option[OPT_TO],
					     &style.form));
		option_check(args, OPT_TO,
			     form_check_size(style.form, id_kind_size(kind)));
	}
	option_only_for(
		args, OPT_UPPER, has_forms && form_ignores_case(style.form),
		"hex digits and ULIDs; in other forms it would make another ID");
	option_only_for(args, OPT_PAD,
			style.form == FORM_INT || style.form == FORM_BASE58,
			"Snowflakes, and the forms int and base58");
	return style;
}
