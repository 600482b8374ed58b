// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Several files read as one. A line's serial counts through all of them, so
 * one number is enough to name it later.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/uuid.h"
#include "output.h"
#include "settings.h"
#include "source.h"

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
		}
		if (source->begun == source->count)
			return NULL;
		source->starts[source->begun] = source->serial;
		source->past_header = raw;
		lines_open(lines, source->names[source->begun++],
			   raw ? UUID_SIZE : SOURCE_LINE_LIMIT,
			   raw ? LINES_RECORDS : LINES_LIST);
	}
}

bool source_next(struct source *source, struct id *id, const char **error)
{
	const char *text;
	size_t length;

	if (!source->are_files) {
		if (source->begun == source->count)
			return false;
		text = source->names[source->begun++];
		*error = id_parse(source->type, text, strlen(text), id);
		return true;
	}

	while ((text = next_line(source, &length))) {
		source->serial++;
		if (source->lines.number <= source->skip)
			continue;
		*error = id_parse(source->type, text, length, id);
		if (!*error) {
			source->past_header = true;
			return true;
		}
		if (source->type->form != FORM_RAW)
			id_trim(&text, &length);
		if (length)
			return true;
	}
	return false;
}

char *source_place(const struct source *source, uint64_t serial,
		   char place[SOURCE_PLACE_SIZE])
{
	int file = source->begun - 1;
	bool named;

	while (source->starts[file] >= serial)
		file--;
	named = source->count > 1 || strcmp(source->names[file], "-");
	/* A message that looks back has named the current file already. */
	if (serial != source->serial && file == source->begun - 1)
		named = false;
	snprintf(place, SOURCE_PLACE_SIZE, "%s%s%s %" PRIu64,
		 named ? input_name(source->names[file]) : "",
		 named ? ": " : "",
		 source->type->form == FORM_RAW ? "record" : "line",
		 serial - source->starts[file]);
	return place;
}

const char *source_explain(const struct source *source, const struct id *id,
			   const char *problem)
{
	static char message[3 * SOURCE_PLACE_SIZE];
	const char *text = quote(id->text, id->length);
	char place[SOURCE_PLACE_SIZE], hint[64] = "";

	if (!source->are_files) {
		snprintf(message, sizeof(message), "%s: %s%s", text, problem,
			 access(source->names[source->begun - 1], F_OK) ?
				 "" :
				 " (to read that file, use --file)");
		return message;
	}
	if (!source->past_header && source->lines.number <= 5)
		snprintf(hint, sizeof(hint),
			 " (if it is a header, use --skip %" PRIu64 ")",
			 source->lines.number);
	snprintf(message, sizeof(message), "%s: %s: %s%s",
		 source_place(source, source->serial, place), text, problem,
		 hint);
	return message;
}
