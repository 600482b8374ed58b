// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 bounds" prints the lowest and the highest ID of a range of time, alone
 * or as an SQL condition. An ID is in the range if the time that it holds is,
 * which is also the rule of "uuid7 grep".
 */
#include <stdlib.h>
#include <strings.h>

#include "../output.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

/* What stands before and after the digits of an SQL literal. */
struct literal {
	const char *before, *after;
};

/*
 * How each database writes a column's name, binary data, and text that must be
 * compared byte by byte. The last is for forms in which case matters, because
 * most collations ignore case or interleave it.
 *
 * SQLite gets back quotes because it takes a misspelled name in double quotes
 * for a string, and reports no error.
 */
static const struct dialect {
	const char *name, *alias;
	char name_quote;
	struct literal binary, exact_text;
} dialects[] = {
	{ "standard", "ansi", '"', { "X'", "'" }, { "'", "'" } },
	{ "postgresql",
	  "postgres",
	  '"',
	  { "'\\x", "'::bytea" },
	  { "('", "' COLLATE \"C\")" } },
	{ "mysql", "mariadb", '`', { "X'", "'" }, { "CAST('", "' AS BINARY)" } },
	{ "sqlite", "sqlite3", '`', { "X'", "'" }, { "'", "' COLLATE BINARY" } },
};

static const struct dialect *read_dialect(const struct args *args)
{
	const char *name = args->option[OPT_DIALECT] ?: dialects->name;

	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		if (!strcasecmp(name, dialects[i].name) ||
		    !strcasecmp(name, dialects[i].alias))
			return &dialects[i];
	die("--dialect %s: not standard, postgresql, mysql or sqlite",
	    quote_string(name));
}

static void print_literal(const struct dialect *dialect, struct style style,
			  const uint8_t *id, size_t size)
{
	struct literal literal = { "'", "'" };
	char text[FORM_TEXT_SIZE];

	if (style.form == FORM_RAW) {
		style.form = FORM_HEX;
		literal = dialect->binary;
	} else if (style.form == FORM_INT && !style.pad) {
		literal = (struct literal){ "", "" };
	} else if (!form_ignores_case(style.form) && !style.prefix) {
		/*
		 * Case matters in this form. It does not in a TypeID, which is
		 * all lower case.
		 */
		literal = dialect->exact_text;
	}
	form_encode(&style, id, size, text);
	out_printf("%s%s%s", literal.before, text, literal.after);
}

/* Print "COLUMN BETWEEN a AND b". A quote in the column's name is doubled. */
static void print_sql(const struct args *args, const struct style *style,
		      const uint8_t *edges, size_t size)
{
	const struct dialect *dialect = read_dialect(args);
	const char *column = args->option[OPT_SQL];
	char mark = dialect->name_quote;

	option_check(args, OPT_SQL, *column ? NULL : "a column needs a name");
	out_write(&mark, 1);
	for (; *column; column++) {
		out_write(column, 1);
		out_write(&mark, *column == mark);
	}
	out_printf("%c BETWEEN ", mark);
	print_literal(dialect, *style, edges, size);
	out_printf(" AND ");
	print_literal(dialect, *style, edges + size, size);
	out_printf("\n");
}

/* Exit if IDs in the chosen form do not sort by time. */
static void check_sorts(const struct args *args, const struct style *style)
{
	if (style->form == FORM_BASE64 || style->form == FORM_BASE64URL ||
	    style->form == FORM_GUID_BYTES)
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
	const struct kind *kind = id_kinds[type->kind];
	struct style style = settings_style(args, type->kind);
	uint8_t edges[2 * ID_MAX_FIXED_SIZE];
	int64_t since_ms, until_ms;
	const char *error;

	option_only_for(args, OPT_DIALECT, args->option[OPT_SQL], "--sql");
	check_sorts(args, &style);
	when_range(args, type, &since_ms, &until_ms);
	error = kind->bounds ? kind->bounds(type, since_ms, until_ms, edges) :
			       ID_UNSORTED;
	if (error)
		die("%s", error);
	if (args->option[OPT_SQL])
		print_sql(args, &style, edges, kind->size);
	else
		out_ids(&style, edges, kind->size, 2);
	return EXIT_SUCCESS;
}

const struct command bounds_command = {
	.name = "bounds",
	.synopsis = "uuid7 bounds --since TIME --until TIME [-t TYPE] [--sql COLUMN]",
	.summary = "Print the lowest and the highest ID of a time range",
	.details = "Both IDs are inside the range. Either end may be left open.\n\n"
		   "With --sql, name the --dialect and describe the column, or no row may match:\n"
		   "  uuid type, or lower-case text        nothing more\n"
		   "  bytea, BINARY(16) or BLOB            --to raw\n"
		   "  text in another form or case         --to FORM, --upper or --lower\n\n"
		   "Types: v6 v7 ulid typeid ksuid, or a Snowflake layout.\n" HELP_LAYOUTS HELP_WHEN,
	.examples = "  uuid7 bounds --since 2026-01-31 --until 2026-02-01\n"
		    "  uuid7 bounds --since -1h --sql id --dialect postgresql\n"
		    "  uuid7 bounds --since -1h --sql id --dialect mysql --to raw\n"
		    "  uuid7 bounds --since 2026-01-01 --until 2026-02-01 -t discord\n",
	.options = {
		RANGE_OPTIONS,
		{ .id = OPT_TYPE },
		{ .id = OPT_LAYOUT },
		{ .id = OPT_SQL },
		{ .id = OPT_DIALECT },
		STYLE_OPTIONS,
	},
	.run = run,
};
