// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 tag". IDs are made right after the read() that brings a line's first
 * byte, and never ahead of it, so they tell when the line came. Lines stream
 * through, and may have any length and any bytes.
 */
#include <stdlib.h>
#include <string.h>

#include "../formats/maker.h"
#include "../input/input.h"
#include "../logs/inject.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

struct tagger {
	struct maker maker;
	struct style style;
	const char *separator;
	/* NULL unless --json. */
	struct injector *injector;
	/* The ID of the current line. */
	char id[FORM_TEXT_SIZE];
	/* The last chunk ended inside that line. */
	bool mid_line;
};

static const char *next_line(const char *text, const char *end)
{
	const char *newline = memchr(text, '\n', end - text);

	return newline ? newline + 1 : end;
}

static void begin_line(struct tagger *tagger, const uint8_t *id, size_t length)
{
	size_t id_length = form_encode(&tagger->style, id, tagger->maker.size,
				       tagger->id);
	size_t separator_length = strlen(tagger->separator);

	if (tagger->injector)
		return;
	/* One write() should hold the whole line, as others may append to the file. */
	out_reserve(id_length + separator_length + length);
	out_write(tagger->id, id_length);
	out_write(tagger->separator, separator_length);
}

static void pass_on(struct tagger *tagger, const char *text, const char *end)
{
	tagger->mid_line = end[-1] != '\n';
	if (!tagger->injector)
		out_write(text, end - text);
	else if (tagger->mid_line)
		inject_hold(tagger->injector, text, end - text);
	else
		inject_line(tagger->injector, text, end - text, tagger->id);
}

static void tag_chunk(struct tagger *tagger, const char *text, const char *end)
{
	static uint64_t ids[INPUT_READ_SIZE * MAKER_MAX_SIZE / sizeof(uint64_t)];
	const char *line = tagger->mid_line ? next_line(text, end) : text;
	size_t count = 0, size = tagger->maker.size;

	/* All of them before any output, which may block. */
	for (const char *at = line; at < end; at = next_line(at, end))
		count++;
	maker_fill(&tagger->maker, ids, count);

	if (line > text)
		pass_on(tagger, text, line);
	for (const uint8_t *id = (uint8_t *)ids; line < end; id += size) {
		const char *next = next_line(line, end);

		begin_line(tagger, id, next - line);
		pass_on(tagger, line, next);
		line = next;
	}
}

static int tag_input(struct tagger *tagger)
{
	static char chunk[INPUT_READ_SIZE];
	int status = EXIT_SUCCESS;
	struct input input;
	size_t got;

	input_begin(&input, "-", INPUT_PROMPT);
	while ((got = input_next(&input, chunk)))
		tag_chunk(tagger, chunk, chunk + got);
	if (tagger->injector && tagger->mid_line)
		inject_line(tagger->injector, "", 0, tagger->id);
	if (tagger->injector)
		status = inject_end(tagger->injector);
	if (input.error)
		die("%s: %s", file_name(input.path), input.error);
	input_end(&input);
	return status;
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_TYPE);
	struct tagger tagger = { .separator = args->option[OPT_SEPARATOR] ?:
									    " " };
	struct injector injector;

	if (!maker_supports(type))
		option_check(
			args, OPT_TYPE,
			"tag takes v1, v4, v6, v7, ulid, typeid, ksuid and snowflake");
	tagger.style = settings_style(args, type->kind);
	if (tagger.style.form == FORM_RAW)
		option_check(args, OPT_TO, "raw bytes could hold a newline");
	option_exclude(args, OPT_JSON_KEY, OPT_SEPARATOR);
	if (args->option[OPT_JSON_KEY]) {
		option_check(args, OPT_JSON_KEY,
			     inject_init(&injector,
					 args->option[OPT_JSON_KEY]));
		tagger.injector = &injector;
	}
	settings_require_device(args);
	maker_init(&tagger.maker, type);
	return tag_input(&tagger);
}

const struct command tag_command = {
	.name = "tag",
	.synopsis = "uuid7 tag [-t TYPE] [--separator TEXT | --json KEY]",
	.summary = "Put a new ID before each line of standard input",
	.details = "A line gets its ID as it arrives, and output is flushed whenever input\n"
		   "pauses. The line's bytes pass through unchanged. With --json, a line that\n"
		   "is not an object or has the key already gets no ID, and the status is 1.\n\n"
		   "Types: v1 v4 v6 v7 ulid typeid ksuid snowflake.\n",
	.examples = "  (echo one; echo two) | uuid7 tag\n"
		    "  seq 3 | uuid7 tag -t ulid --separator ,\n"
		    "  echo '{\"msg\":\"up\"}' | uuid7 tag --json id\n",
	.options = {
		{ .id = OPT_TYPE },
		{ .id = OPT_SEPARATOR },
		{ .id = OPT_JSON_KEY },
		{ .id = OPT_REQUIRE_DEVICE },
		STYLE_OPTIONS,
	},
	.run = run,
};
