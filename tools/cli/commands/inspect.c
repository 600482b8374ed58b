// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* "uuid7 inspect". The view for people is drawn from the JSON, so both agree. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "../../common/layout.h"
#include "../formats/describe.h"
#include "../formats/scan.h"
#include "../input/source.h"
#include "../jsonout.h"
#include "../output.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

#define PASTED_LINE_LIMIT (16 << 20)

struct view {
	bool json;
	struct description how;
	bool begun;
};

static void put_field(void *fields, const char *key, enum field_type type,
		      const char *text, size_t length)
{
	json_object *value =
		type == FIELD_INTEGER ?
			json_object_new_int64(strtoll(text, NULL, 10)) :
			json_object_new_string_len(text, length);

	if (type != FIELD_ITEM) {
		json_add(fields, key, value);
		return;
	}
	if (!json_object_object_get(fields, key))
		json_add(fields, key, json_object_new_array());
	if (json_object_array_add(json_object_object_get(fields, key),
				  json_made(value)))
		die("out of memory");
}

static json_object *fields_of(struct description how, const struct id *id)
{
	how.put = put_field;
	how.context = json_object_new_object();
	describe(&how, id);
	return how.context;
}

static void print_value(json_object *value)
{
	if (json_object_is_type(value, json_type_array))
		for (size_t i = 0; i < json_object_array_length(value); i++)
			out_printf(" %s", json_object_get_string(
						  json_object_array_get_idx(
							  value, i)));
	else if (json_object_is_type(value, json_type_boolean))
		out_printf(" %s",
			   json_object_get_boolean(value) ? "yes" : "no");
	else
		out_printf(" %s", json_object_get_string(value));
}

/* Takes over @fields. */
static void show(struct view *view, json_object *fields)
{
	if (view->json) {
		json_print(fields);
	} else {
		out_write("\n", view->begun);
		json_object_object_foreach(fields, key, value) {
			out_printf("%-12s", key);
			print_value(value);
			out_write("\n", 1);
		}
		json_object_put(fields);
	}
	view->begun = true;
}

/* Any small number falls in the epoch's first day, and no ID in the future. */
static bool is_plausible(const struct uuid7_layout *layout, int64_t unix_ms)
{
	return unix_ms >= (int64_t)layout->epoch_ms + DAY_MS &&
	       unix_ms <= time_to_ms(when_now()) + DAY_MS;
}

static void show_presets(struct view *view, const struct id *id, bool plausible)
{
	struct description how = view->how;
	struct uuid7_layout layout;
	const char *name;

	how.layout = &layout;
	for (unsigned int i = 0; (name = uuid7_layout_name(i)); i++) {
		int64_t unix_ms;
		json_object *fields;

		if (parse_layout(name, &layout) ||
		    !id_time(id, &layout, &unix_ms) ||
		    is_plausible(&layout, unix_ms) != plausible)
			continue;
		fields = fields_of(how, id);
		json_add(fields, "plausible",
			 json_object_new_boolean(plausible));
		show(view, fields);
	}
}

static void show_id(struct view *view, const struct id *id)
{
	if (id->kind == ID_SNOWFLAKE && !view->how.layout) {
		show_presets(view, id, true);
		show_presets(view, id, false);
	} else {
		show(view, fields_of(view->how, id));
	}
}

static int show_listed(const struct args *args, const struct id_type *type,
		       struct view *view)
{
	int status = EXIT_SUCCESS;
	struct source source;
	struct source_item item;

	source_open(&source, args, type, OPERANDS_IDS);
	while (source_next(&source, &item)) {
		if (item.error) {
			complain("%s",
				 source_explain(&source, &item, item.error));
			status = EXIT_FAULT;
		} else {
			show_id(view, &item.id);
		}
	}
	source_close(&source);
	return status;
}

/* The scanner finds words. With the prefix before it, one may be a longer ID. */
static void take_in_prefix(const struct id_type *type, const char *text,
			   struct id *id)
{
	const char *start = id->text, *end = id->text + id->length;
	struct id longer;

	if (start == text || start[-1] != '_')
		return;
	while (start > text &&
	       (islower((unsigned char)start[-1]) || start[-1] == '_'))
		start--;
	if (!id_parse(type, start, end - start, &longer) &&
	    id_kinds[longer.kind]->check_prefix)
		*id = longer;
}

static void show_found_in(struct view *view, const struct scan *scan,
			  const char *line, size_t length)
{
	struct scan_text text = scan_text(line, length);
	int64_t unix_ms;
	struct id id;

	while (scan_next(scan, &text, &id, &unix_ms)) {
		take_in_prefix(scan->type, line, &id);
		show_id(view, &id);
	}
}

static void show_found(const struct args *args, const struct id_type *type,
		       struct view *view)
{
	const char *path = args->option[OPT_FILE], *line;
	struct lines lines;
	struct scan scan;
	size_t length;

	option_exclude(args, OPT_FIND, OPT_SKIP);
	option_check(args, OPT_AS,
		     scan_init_pasted(&scan, type, time_to_ms(when_now())));
	if (args->count && path)
		die("give text or --file, not both");
	if (args->count > 1 || (args->count && strcmp(*args->operands, "-"))) {
		for (int i = 0; i < args->count; i++)
			show_found_in(view, &scan, args->operands[i],
				      strlen(args->operands[i]));
		return;
	}
	lines_open(&lines, path ?: "-", PASTED_LINE_LIMIT, LINES_LOG);
	while ((line = lines_next(&lines, &length)))
		show_found_in(view, &scan, line, length);
	lines_close(&lines);
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	struct view view = {
		.json = args->option[OPT_JSON],
		.how.layout = id_layout(type),
		.how.precise = args->option[OPT_PRECISE],
		.how.format_time = when_format,
	};

	if (args->option[OPT_FIND])
		show_found(args, type, &view);
	else if (show_listed(args, type, &view))
		return EXIT_FAULT;
	if (view.begun)
		return EXIT_SUCCESS;
	complain(args->option[OPT_FIND] ? "the text holds no ID" :
					  "the input is empty");
	return EXIT_FAULT;
}

const struct command inspect_command = {
	.name = "inspect",
	.synopsis = "uuid7 inspect [--json] [--as TYPE] [--] [ID...]\n"
		    "       uuid7 inspect --find [--json] [--as TYPE] [--] [TEXT...]",
	.summary = "Show the format and every field of IDs",
	.details = "Without IDs, read one a line from standard input. UUIDs, ULIDs, TypeIDs, KSUIDs\n"
		   "and NanoIDs are told by their shape. A bare number is shown under each\n"
		   "Snowflake preset, plausible dates first. Sqids and other forms need --as.\n\n" HELP_FORMS HELP_LAYOUTS,
	.examples = "  uuid7 inspect 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		    "  uuid7 inspect --as discord 175928847299117063\n"
		    "  uuid7 inspect --find --local 'GET /v1/01FWHE4YDGFK1SHH6W1G60EECF?a=1'\n"
		    "  uuid7 inspect --as sqids 86Rf07\n"
		    "  uuid7 -n 3 -t ulid | uuid7 inspect --json\n",
	.operands = OPERANDS_IDS,
	.options = {
		{ .id = OPT_JSON },
		{ .id = OPT_AS },
		{ .id = OPT_FIND },
		{ .id = OPT_PRECISE },
		ZONE_OPTIONS,
		{ .id = OPT_FILE },
		{ .id = OPT_SKIP },
		TYPE_OPTIONS,
	},
	.run = run,
};
