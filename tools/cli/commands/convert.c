// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 convert" writes IDs in another form. It refuses a form that would lose
 * bits.
 */
#include <stdlib.h>

#include "../input/source.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

/* Write one ID that was read as @type. Returns why it cannot be written, or NULL. */
static const char *convert(const struct id_type *type,
			   const struct style *style, const struct id *id)
{
	const char *error = form_check_size(style->form,
					    id_kinds[id->kind]->size);

	if (style->form == FORM_OWN && id_same_family(id->kind, type->kind))
		error = NULL;
	if (id->kind == ID_SNOWFLAKE && type->kind == ID_ANY && !id->literal)
		return "a bare number could be a UUID or a Snowflake; say --as int or --as snowflake";
	if (!error)
		out_ids(style, id->bytes, id->size, 1);
	return error;
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	struct style style;
	int status = EXIT_SUCCESS;
	struct source source;
	struct source_item item;

	option_require(args, OPT_TO);
	style = settings_style(args, type->kind);
	source_open(&source, args, type, OPERANDS_IDS);
	while (source_next(&source, &item)) {
		const char *error = item.error ?:
						 convert(type, &style, &item.id);

		if (error) {
			complain("%s", source_explain(&source, &item, error));
			status = EXIT_FAULT;
		}
	}
	source_close(&source);
	return status;
}

const struct command convert_command = {
	.name = "convert",
	.synopsis = "uuid7 convert --to FORM [--as TYPE] [--] [ID...]",
	.summary = "Write IDs in another form",
	.details = "Without IDs, read one a line from standard input. Text, hex, URN, ULID, TypeID\n"
		   "and base64 are told by their shape; the other forms need --as. guid-bytes is\n"
		   "hex in Microsoft's byte order; raw is 16 big-endian bytes with no newline.\n\n" HELP_FORMS,
	.examples = "  uuid7 convert --to ulid 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		    "  uuid7 convert --to typeid --prefix user 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		    "  uuid7 convert --as base64url --to text AX8i4nmwfMOYxNwMDAc5jw\n"
		    "  uuid7 -n 3 --to raw | uuid7 convert --as raw --to urn\n",
	.operands = OPERANDS_IDS,
	.options = {
		STYLE_OPTIONS,
		{ .id = OPT_AS },
		{ .id = OPT_FILE },
		{ .id = OPT_SKIP },
	},
	.run = run,
};
