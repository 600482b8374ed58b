// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Turns the options that several commands share into values, and checks that
 * they suit each other. when.c does the same for times.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../common/layout.h"
#include "../common/number.h"
#include "../common/times.h"
#include "admin/device.h"
#include "input/input.h"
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

/* Returns the text of a Sqids blocklist file, which the caller frees. */
static char *read_blocklist(const char *path)
{
	char *words = resize(NULL, BLOCKLIST_MAX_SIZE + 2, 1);
	int fd = file_open(path);
	size_t size = file_read_all(fd, path, words, BLOCKLIST_MAX_SIZE + 1);

	file_close(fd);
	if (size > BLOCKLIST_MAX_SIZE)
		die("%s: a blocklist is limited to 1 MiB", path);
	if (memchr(words, '\0', size))
		die("%s: is not text; convert UTF-16 with iconv, and unpack a compressed file",
		    path);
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

/* Apply --layout, which also makes an unspecified type a Snowflake. */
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

void settings_require_device(const struct args *args)
{
	const struct id_type *type;
	int error;

	if (!args->option[OPT_REQUIRE_DEVICE])
		return;
	type = settings_type(args, OPT_TYPE);
	/* Snowflakes come only from the module in any case. */
	if (type->kind == ID_SNOWFLAKE)
		return;
	option_only_for(
		args, OPT_REQUIRE_DEVICE, id_is_v7(type),
		"the types that the module makes: v7, ulid, typeid and snowflake");
	option_exclude(args, OPT_REQUIRE_DEVICE, OPT_AT);
	error = uuid7_init(UUID7_REQUIRE_DEVICE);
	if (error)
		device_fail(DEVICE_UUID7, error);
}

/*
 * Parse --to. It names a form, or a kind of ID that is another spelling of the
 * same bytes, as typeid is of a UUID. In the second case this changes *@kind.
 */
static struct style read_to(const struct args *args, enum id_kind *kind)
{
	const char *name = args->option[OPT_TO];
	struct style style = { 0 };

	for (enum id_kind other = ID_UUID; other < ID_KINDS; other++) {
		if (!id_kinds[other]->spell ||
		    strcasecmp(name, id_kinds[other]->name))
			continue;
		if (!id_same_family(other, *kind))
			die("--to %s: %s has another size", name,
			    id_kinds[other]->phrase);
		*kind = other;
		return id_style(other);
	}
	option_check(args, OPT_TO, form_parse_name(name, &style.form));
	option_check(args, OPT_TO,
		     form_check_size(style.form, id_kinds[*kind]->size));
	return style;
}

struct style settings_style(const struct args *args, enum id_kind kind)
{
	static const char caseless[] =
		"hex digits and ULIDs; in other forms it would make another ID";
	bool has_forms = id_kinds[kind]->size, has_prefix, any_case;
	struct style style;

	option_only_for(args, OPT_TO, has_forms,
			"IDs of a fixed size, which NanoIDs and Sqids are not");
	style = args->option[OPT_TO] ? read_to(args, &kind) : id_style(kind);
	style.upper = args->option[OPT_UPPER];
	style.lower = args->option[OPT_LOWER];
	style.pad = args->option[OPT_PAD];
	style.prefix = args->option[OPT_PREFIX];

	any_case = has_forms && form_ignores_case(style.form);
	option_exclude(args, OPT_UPPER, OPT_LOWER);
	option_only_for(args, OPT_UPPER, any_case, caseless);
	option_only_for(args, OPT_LOWER, any_case, caseless);
	option_only_for(args, OPT_PAD,
			style.form == FORM_INT || style.form == FORM_BASE58,
			"Snowflakes, and the forms int and base58");

	has_prefix = style.form == FORM_OWN && id_kinds[kind]->check_prefix;
	option_only_for(args, OPT_PREFIX, has_prefix, "the form typeid");
	if (has_prefix) {
		option_require(args, OPT_PREFIX);
		option_check(args, OPT_PREFIX,
			     id_kinds[kind]->check_prefix(
				     style.prefix, strlen(style.prefix)));
	}
	return style;
}
