// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* "uuid7 inspect". The view for people is drawn from the JSON, so both agree. */
#include <stdlib.h>

#include "../../common/layout.h"
#include "../../common/times.h"
#include "../formats/bytes.h"
#include "../formats/describe.h"
#include "../formats/snowflake.h"
#include "../output.h"
#include "../settings.h"
#include "../source.h"
#include "commands.h"

struct view {
	bool json;
	bool precise;
	bool begun;
};

static void print_value(json_t *value)
{
	json_t *item;
	size_t i;

	if (json_is_string(value))
		out_printf(" %s", json_string_value(value));
	if (json_is_integer(value))
		out_printf(" %" JSON_INTEGER_FORMAT, json_integer_value(value));
	if (json_is_boolean(value))
		out_printf(" %s", json_is_true(value) ? "yes" : "no");
	json_array_foreach(value, i, item)
		out_printf(" %s", json_string_value(item));
}

/* Takes over @fields. */
static void show(struct view *view, json_t *fields)
{
	const char *key;
	json_t *value;

	if (view->json) {
		out_json(fields);
	} else {
		out_write("\n", view->begun);
		json_object_foreach(fields, key, value) {
			out_printf("%-12s", key);
			print_value(value);
			out_write("\n", 1);
		}
	}
	view->begun = true;
	json_decref(fields);
}

/* Any small number falls in the epoch's first day, and no ID in the future. */
static bool is_plausible(const struct uuid7_layout *layout, uint64_t value)
{
	int64_t unix_ms = snowflake_time_ms(layout, value);

	return unix_ms >= (int64_t)layout->epoch_ms + DAY_MS &&
	       unix_ms <= time_to_ms(settings_now()) + DAY_MS;
}

static void show_presets(struct view *view, const struct id *id, bool plausible)
{
	uint64_t value = load64(id->bytes);

	for (const struct layout_preset *preset = layout_presets; preset->name;
	     preset++) {
		const struct uuid7_layout *layout = &preset->layout;
		json_t *fields;

		if (!snowflake_fits(layout, value) ||
		    is_plausible(layout, value) != plausible)
			continue;
		fields = describe(id, layout, false);
		json_object_set_new(fields, "plausible",
				    json_boolean(plausible));
		show(view, fields);
	}
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	struct view view = { .json = args->option[OPT_JSON],
			     .precise = args->option[OPT_PRECISE] };
	int status = EXIT_SUCCESS;
	struct source source;
	struct source_item item;

	source_open(&source, args, type, OPERANDS_IDS);
	while (source_next(&source, &item)) {
		const struct id *id = &item.id;

		if (item.error) {
			complain("%s",
				 source_explain(&source, &item, item.error));
			status = EXIT_FAULT;
		} else if (id->kind == ID_SNOWFLAKE && !id_layout(type)) {
			show_presets(&view, id, true);
			show_presets(&view, id, false);
		} else {
			show(&view,
			     describe(id, id_layout(type), view.precise));
		}
	}
	source_close(&source);

	if (!status && !view.begun) {
		complain("the input is empty");
		return EXIT_FAULT;
	}
	return status;
}

const struct command inspect_command = {
	.name = "inspect",
	.synopsis = "uuid7 inspect [--json] [--as TYPE] [--] [ID...]",
	.summary = "Show the format and every field of IDs",
	.details = "Without IDs, read one a line from standard input. UUIDs, ULIDs, KSUIDs and\n"
		   "NanoIDs are told by their shape. A bare number is shown under each Snowflake\n"
		   "preset, plausible dates first. Sqids and other forms need --as.\n\n" HELP_FORMS HELP_LAYOUTS,
	.examples = "  uuid7 inspect 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		    "  uuid7 inspect --as discord 175928847299117063\n"
		    "  uuid7 inspect --as sqids 86Rf07\n"
		    "  uuid7 -n 3 -t ulid | uuid7 inspect --json\n",
	.operands = OPERANDS_IDS,
	.options = {
		{ .id = OPT_JSON },
		{ .id = OPT_AS },
		{ .id = OPT_PRECISE },
		{ .id = OPT_FILE },
		{ .id = OPT_SKIP },
		TYPE_OPTIONS,
	},
	.run = run,
};
