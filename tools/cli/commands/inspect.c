// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 inspect" shows the fields of IDs. describe() yields the fields one by
 * one, and one of three printers takes them: a table for people, a JSON object,
 * or the single value that --get names. So all three always agree.
 */
#include <ctype.h>
#include <stdio.h>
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
/* In the table, values start in this column. */
#define VALUE_COLUMN	  13
/* The longest value is a Sqid, or its numbers with a blank after each. */
#define VALUE_SIZE	  SQIDS_TEXT_SIZE
/* More than there are keys. */
#define MAX_FIELDS	  32

/* Every key that an ID can have. completion.bash reads them from --help. */
#define KEYS                                                                   \
	"format canonical hex prefix uuid version variant time unix_ms\n"      \
	"  clock_seq node mac_address payload_hex layout node_id datacenter\n" \
	"  worker process shard machine sequence plausible numbers note"

/* The value of one key, as text. */
struct value {
	bool found;
	size_t length;
	char text[VALUE_SIZE];
};

struct member {
	const char *key;
	enum field_type type;
	json_object *value;
};

struct inspector {
	/* Its put() is the printer, and its context is this structure. */
	struct description description;
	/* Whether any ID has been shown. */
	bool shown;
	/* The key of the current ID's latest field, or NULL before its first. */
	const char *last_key;
	/*
	 * For --json: the last ID's object, and its members in their order. The
	 * next ID mostly has the same keys, and overwriting their values takes half
	 * as long as building another object. @next_member is the one to overwrite.
	 */
	json_object *object;
	struct member members[MAX_FIELDS];
	size_t member_count, next_member;
	/* For --get: the key, and what the current ID has under it. */
	const char *wanted;
	struct value value;
};

static void put_row(void *context, const char *key, enum field_type type,
		    const char *text, size_t length)
{
	struct inspector *inspector = context;

	if (type == FIELD_ITEM && !strcmp(key, inspector->last_key)) {
		out_write(" ", 1);
	} else {
		char *label;

		if (inspector->last_key)
			out_write("\n", 1);
		label = memset(out_reserve(VALUE_COLUMN), ' ', VALUE_COLUMN);
		memcpy(label, key, strnlen(key, VALUE_COLUMN - 1));
		out_commit(VALUE_COLUMN);
		inspector->last_key = key;
	}
	if (type == FIELD_BOOLEAN) {
		text = strcmp(text, "true") ? "no" : "yes";
		length = strlen(text);
	}
	out_write(text, length);
}

static json_object *new_json_value(enum field_type type)
{
	switch (type) {
	case FIELD_INTEGER:
		return json_object_new_int64(0);
	case FIELD_BOOLEAN:
		return json_object_new_boolean(false);
	case FIELD_ITEM:
		return json_object_new_array();
	default:
		return json_object_new_string("");
	}
}

/* Remove the members that the current ID has not overwritten. */
static void drop_old_members(struct inspector *inspector)
{
	while (inspector->member_count > inspector->next_member)
		json_object_object_del(
			inspector->object,
			inspector->members[--inspector->member_count].key);
}

/* The value to overwrite for the next field: the last ID's, or else a new one. */
static json_object *next_json_value(struct inspector *inspector,
				    const char *key, enum field_type type,
				    size_t length)
{
	struct member *member = &inspector->members[inspector->next_member];

	/* json-c 0.16 leaks a string that is overwritten with an empty one. */
	if (inspector->next_member == inspector->member_count ||
	    member->type != type || type == FIELD_ITEM || !length ||
	    strcmp(member->key, key)) {
		drop_old_members(inspector);
		*member = (struct member){ key, type, new_json_value(type) };
		json_add(inspector->object, key, member->value);
		inspector->member_count++;
	}
	inspector->next_member++;
	return member->value;
}

static void put_json(void *context, const char *key, enum field_type type,
		     const char *text, size_t length)
{
	struct inspector *inspector = context;
	json_object *value;
	bool stored;

	if (type == FIELD_ITEM && !strcmp(key, inspector->last_key))
		value = inspector->members[inspector->next_member - 1].value;
	else
		value = next_json_value(inspector, key, type, length);
	inspector->last_key = key;

	if (type == FIELD_INTEGER)
		stored = json_object_set_int64(value, strtoll(text, NULL, 10));
	else if (type == FIELD_BOOLEAN)
		stored = json_object_set_boolean(value, !strcmp(text, "true"));
	else if (type == FIELD_ITEM)
		stored = !json_object_array_add(
			value,
			json_made(json_object_new_string_len(text, length)));
	else
		stored = json_object_set_string_len(value, text, length);
	if (!stored)
		die("out of memory");
}

static void put_wanted(void *context, const char *key, enum field_type type,
		       const char *text, size_t length)
{
	struct inspector *inspector = context;
	struct value *value = &inspector->value;

	if (strcmp(key, inspector->wanted))
		return;
	if (type == FIELD_ITEM && value->found)
		value->text[value->length++] = ' ';
	memcpy(value->text + value->length, text, length);
	value->length += length;
	value->found = true;
}

/* Whether a Snowflake's date makes it likely that @layout is the right one. */
static bool is_plausible(const struct uuid7_layout *layout, const struct id *id)
{
	int64_t unix_ms;

	/* Any small number falls in the epoch's first day, and no ID in the future. */
	return id_time(id, layout, &unix_ms) &&
	       unix_ms >= (int64_t)layout->epoch_ms + DAY_MS &&
	       unix_ms <= time_to_ms(when_now()) + DAY_MS;
}

/* Get the named layout number @index, if there is one and @id fits it. */
static bool get_fitting_layout(unsigned int index, const struct id *id,
			       struct uuid7_layout *layout)
{
	int64_t unix_ms;

	return !parse_layout(uuid7_layout_name(index), layout) &&
	       id_time(id, layout, &unix_ms);
}

/* A number for which the user has named no layout. */
static bool is_bare_number(const struct inspector *inspector,
			   const struct id *id)
{
	return id->kind == ID_SNOWFLAKE && !inspector->description.layout;
}

/* Give the printer the fields of @id. @guess is the layout for a bare number. */
static void put_fields(struct inspector *inspector, const struct id *id,
		       const struct uuid7_layout *guess)
{
	struct description description = inspector->description;

	if (guess)
		description.layout = guess;
	describe(&description, id);
	/* --get can also ask this about the layout that --as names. */
	if (guess || (id->kind == ID_SNOWFLAKE && inspector->wanted))
		add_boolean(&description, "plausible",
			    is_plausible(description.layout, id));
}

/* Print one table or one JSON object. */
static void print_fields(struct inspector *inspector, const struct id *id,
			 const struct uuid7_layout *guess)
{
	inspector->last_key = NULL;
	if (inspector->object) {
		const char *text;

		inspector->next_member = 0;
		put_fields(inspector, id, guess);
		drop_old_members(inspector);
		text = json_text(inspector->object);
		out_line(text, strlen(text));
	} else {
		if (inspector->shown)
			out_write("\n", 1);
		put_fields(inspector, id, guess);
		out_write("\n", 1);
	}
	inspector->shown = true;
}

/* Print a bare number under the named layouts that are, or are not, @plausible. */
static void print_guesses(struct inspector *inspector, const struct id *id,
			  bool plausible)
{
	struct uuid7_layout layout;

	for (unsigned int i = 0; uuid7_layout_name(i); i++)
		if (get_fitting_layout(i, id, &layout) &&
		    is_plausible(&layout, id) == plausible)
			print_fields(inspector, id, &layout);
}

static void get_value(struct inspector *inspector, const struct id *id,
		      const struct uuid7_layout *guess)
{
	inspector->value.found = false;
	inspector->value.length = 0;
	put_fields(inspector, id, guess);
}

/* get_value() for a bare number. Returns false if the named layouts disagree. */
static bool get_agreed_value(struct inspector *inspector, const struct id *id)
{
	const struct value *value = &inspector->value;
	struct uuid7_layout layout;
	char first[FORM_TEXT_SIZE];
	int layouts = 0;

	for (unsigned int i = 0; uuid7_layout_name(i); i++) {
		char text[sizeof(first)];

		if (!get_fitting_layout(i, id, &layout))
			continue;
		get_value(inspector, id, &layout);
		snprintf(text, sizeof(text), "%.*s", (int)value->length,
			 value->text);
		if (layouts++ && strcmp(text, first))
			return false;
		memcpy(first, text, sizeof(first));
	}
	return true;
}

/* Print the value that --get names. Returns why there is none, or NULL. */
static const char *print_value(struct inspector *inspector, const struct id *id)
{
	static char problem[64];

	inspector->shown = true;
	if (!is_bare_number(inspector, id))
		get_value(inspector, id, NULL);
	else if (!get_agreed_value(inspector, id))
		return "the answer depends on the Snowflake's layout; name it, as in --as twitter";

	if (!inspector->value.found) {
		snprintf(problem, sizeof(problem), "this ID has no %s",
			 inspector->wanted);
		return problem;
	}
	out_line(inspector->value.text, inspector->value.length);
	return NULL;
}

/* Returns why @id cannot be shown as asked, or NULL. */
static const char *show_id(struct inspector *inspector, const struct id *id)
{
	if (inspector->wanted)
		return print_value(inspector, id);

	if (is_bare_number(inspector, id)) {
		print_guesses(inspector, id, true);
		print_guesses(inspector, id, false);
	} else {
		print_fields(inspector, id, NULL);
	}
	return NULL;
}

/* Show the IDs that are given as operands, or one a line. Returns the exit status. */
static int show_listed(const struct args *args, const struct id_type *type,
		       struct inspector *inspector)
{
	int status = EXIT_SUCCESS;
	struct source source;
	struct source_item item;

	source_open(&source, args, type, OPERANDS_IDS);
	while (source_next(&source, &item)) {
		const char *error = item.error ?: show_id(inspector, &item.id);

		if (error) {
			complain("%s", source_explain(&source, &item, error));
			status = EXIT_FAULT;
		}
	}
	source_close(&source);
	return status;
}

/*
 * The scanner finds only the digits of a TypeID, and takes them for a ULID. If a
 * prefix stands before @id in @text, make @id the whole TypeID.
 */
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

static int show_found_in(struct inspector *inspector, const struct scan *scan,
			 const char *line, size_t length)
{
	struct scan_text text = scan_text(line, length);
	int status = EXIT_SUCCESS;
	int64_t unix_ms;
	struct id id;

	while (scan_next(scan, &text, &id, &unix_ms)) {
		const char *error;

		take_in_prefix(scan->type, line, &id);
		error = show_id(inspector, &id);
		if (error) {
			complain("%s: %s", quote(id.text, id.length), error);
			status = EXIT_FAULT;
		}
	}
	return status;
}

/* Show the IDs that --find finds in free text. Returns the exit status. */
static int show_found(const struct args *args, const struct id_type *type,
		      struct inspector *inspector)
{
	const char *path = args->option[OPT_FILE], *line;
	int status = EXIT_SUCCESS;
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
			status |= show_found_in(inspector, &scan,
						args->operands[i],
						strlen(args->operands[i]));
		return status;
	}
	lines_open(&lines, path ?: "-", PASTED_LINE_LIMIT, LINES_LOG);
	while ((line = lines_next(&lines, &length)))
		status |= show_found_in(inspector, &scan, line, length);
	lines_close(&lines);
	return status;
}

/* The key that --get names, in the spelling of KEYS. */
static const char *find_key(const struct args *args)
{
	static char keys[] = KEYS;

	for (char *key = strtok(keys, "\n "); key; key = strtok(NULL, "\n "))
		if (!strcasecmp(key, args->option[OPT_GET]))
			return key;
	die("--get %s: not one of the keys\n  " KEYS,
	    quote_string(args->option[OPT_GET]));
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	static struct inspector inspector;
	int status;

	inspector.description = (struct description){
		.layout = id_layout(type),
		.precise = args->option[OPT_PRECISE],
		.guessed = type->kind == ID_ANY,
		.now_ms = time_to_ms(when_now()),
		.format_time = when_format,
		.put = put_row,
		.context = &inspector,
	};
	option_exclude(args, OPT_GET, OPT_JSON);
	if (args->option[OPT_JSON]) {
		inspector.object = json_made(json_object_new_object());
		inspector.description.put = put_json;
	} else if (args->option[OPT_GET]) {
		inspector.wanted = find_key(args);
		inspector.description.put = put_wanted;
	}

	status = args->option[OPT_FIND] ? show_found(args, type, &inspector) :
					  show_listed(args, type, &inspector);
	if (status || inspector.shown)
		return status;
	complain(args->option[OPT_FIND] ? "the text holds no ID" :
					  "the input is empty");
	return EXIT_FAULT;
}

const struct command inspect_command = {
	.name = "inspect",
	.synopsis = "uuid7 inspect [--json | --get KEY] [--as TYPE] [--] [ID...]\n"
		    "       uuid7 inspect --find [--json | --get KEY] [--as TYPE] [--] [TEXT...]",
	.summary = "Show the format and every field of IDs",
	.details = "Without IDs, read one a line from standard input. UUIDs, ULIDs, TypeIDs, KSUIDs\n"
		   "and NanoIDs are told by their shape. A bare number is shown under each\n"
		   "Snowflake preset, plausible dates first. Sqids and other forms need --as.\n\n"
		   "Keys: " KEYS ".\n" HELP_FORMS HELP_LAYOUTS,
	.examples = "  uuid7 inspect 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		    "  uuid7 inspect --get time 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		    "  uuid7 inspect --as discord 175928847299117063\n"
		    "  uuid7 inspect --find --local 'GET /v1/01FWHE4YDGFK1SHH6W1G60EECF?a=1'\n"
		    "  uuid7 inspect --as sqids 86Rf07\n"
		    "  uuid7 -n 3 -t ulid | uuid7 inspect --json\n",
	.operands = OPERANDS_IDS,
	.options = {
		{ .id = OPT_JSON },
		{ .id = OPT_GET },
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
