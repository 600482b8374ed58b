// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads IDs from operands or from files. Several files are read as one list. A
 * line's serial number counts through all of them, so that one number is enough
 * to name the file and the line later.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../formats/text.h"
#include "../formats/uuid.h"
#include "../output.h"
#include "../settings.h"
#include "source.h"

/* A bad line this near the top of a file, before any ID, gets a hint about --skip. */
#define MAX_HEADER_LINES 5

void source_open(struct source *source, const struct args *args,
		 const struct id_type *type, enum operands operands)
{
	static const char *const standard_input = "-";
	bool listed = args->count &&
		      (args->count > 1 || strcmp(args->operands[0], "-"));

	*source = (struct source){
		.type = type,
		.names = listed ? args->operands : &standard_input,
		.count = listed ? args->count : 1,
		.are_files = !listed || operands != OPERANDS_IDS,
		.skip = settings_count(args, OPT_SKIP, 0, 0, UINT32_MAX),
	};
	if (args->option[OPT_FILE]) {
		if (args->count)
			die("give IDs or --file, not both");
		source->names = &args->option[OPT_FILE];
	}
	if (!source->are_files && type->form == FORM_RAW)
		die("raw IDs come from standard input or --file, not from arguments");
	option_only_for(args, OPT_SKIP, source->are_files,
			"IDs read from a file or standard input");
	source->starts = resize(NULL, source->count, sizeof(*source->starts));
}

void source_close(struct source *source)
{
	free(source->starts);
}

/*
 * Returns the next line, and opens the next file if need be. Returns NULL after
 * the last.
 */
static const char *next_line(struct source *source, size_t *length)
{
	struct lines *lines = &source->lines;
	bool raw = source->type->form == FORM_RAW;

	for (;;) {
		if (lines->buffer) {
			const char *line = lines_next(lines, length);

			if (line)
				return line;
			lines_close(lines);
			if (source->has_text && !source->has_items &&
			    !source->without_ids)
				source->without_ids = lines->input.path;
		}
		if (source->begun == source->count)
			return NULL;
		source->starts[source->begun] = source->serial;
		source->past_header = raw;
		source->has_text = false;
		source->has_items = false;
		lines_open(lines, source->names[source->begun++],
			   raw ? UUID_SIZE : SOURCE_LINE_LIMIT,
			   raw ? LINES_RECORDS : LINES_LIST);
	}
}

/* Fill in @item from a line. Returns false if the line is empty or --skip covers it. */
static bool parse_line(struct source *source, const char *text, size_t length,
		       struct source_item *item)
{
	uint64_t number = source->lines.number;

	item->serial = ++source->serial;
	if (!source->has_text)
		source->has_text = skip_blanks(text + bom_length(text, length),
					       text + length) < text + length;
	if (number <= source->skip)
		return false;
	item->error = id_parse(source->type, text, length, &item->id);
	source->past_header |= !item->error;
	item->header_line = source->past_header || number > MAX_HEADER_LINES ?
				    0 :
				    number;
	source->has_items |= item->id.length > 0;
	return item->id.length;
}

bool source_next(struct source *source, struct source_item *item)
{
	const char *text;
	size_t length;

	if (!source->are_files) {
		if (source->begun == source->count)
			return false;
		text = source->names[source->begun++];
		item->error = id_parse(source->type, text, strlen(text),
				       &item->id);
		return true;
	}

	while ((text = next_line(source, &length)))
		if (parse_line(source, text, length, item))
			return true;
	return false;
}

size_t source_next_batch(struct source *source, struct source_item *items,
			 size_t room)
{
	size_t count = source_next(source, items), length;
	const char *text;

	if (!count || !source->are_files)
		return count;
	while (count < room &&
	       (text = lines_next_buffered(&source->lines, &length)))
		count += parse_line(source, text, length, &items[count]);
	return count;
}

static char *format_place(const struct source *source, int file, bool named,
			  uint64_t serial, char place[SOURCE_PLACE_SIZE])
{
	snprintf(place, SOURCE_PLACE_SIZE, "%s%s%s %" PRIu64,
		 named ? file_name(source->names[file]) : "", named ? ": " : "",
		 source->type->form == FORM_RAW ? "record" : "line",
		 serial - source->starts[file]);
	return place;
}

char *source_refer(const struct source *source, uint64_t serial,
		   char place[SOURCE_PLACE_SIZE])
{
	int current = source->begun - 1, file = current;

	while (source->starts[file] >= serial)
		file--;
	return format_place(source, file, file != current, serial, place);
}

const char *source_explain(const struct source *source,
			   const struct source_item *item, const char *problem)
{
	static char message[3 * SOURCE_PLACE_SIZE];
	const char *text = quote(item->id.text, item->id.length);
	const char *name = source->names[source->begun - 1];
	char place[SOURCE_PLACE_SIZE], hint[64] = "";

	if (!source->are_files) {
		snprintf(message, sizeof(message), "%s: %s%s", text, problem,
			 access(name, F_OK) ?
				 "" :
				 " (to read that file, use --file)");
		return message;
	}
	if (item->header_line)
		snprintf(hint, sizeof(hint),
			 " (if it is a header, use --skip %" PRIu64 ")",
			 item->header_line);
	format_place(source, source->begun - 1,
		     source->count > 1 || strcmp(name, "-"), item->serial,
		     place);
	snprintf(message, sizeof(message), "%s: %s: %s%s", place, text, problem,
		 hint);
	return message;
}
