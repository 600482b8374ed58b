// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 tag". IDs are made right after the read() that brings a line's first
 * byte, and never ahead of it, so they tell when the line came. Lines stream
 * through, and may have any length and any bytes.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lines.h"
#include "../maker.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

#define CHUNK 65536

struct tagger {
	struct maker maker;
	struct style style;
	const char *separator;
	/* The last chunk ended inside a line, which has its ID. */
	bool mid_line;
};

static const char *next_line(const char *text, const char *end)
{
	const char *newline = memchr(text, '\n', end - text);

	return newline ? newline + 1 : end;
}

static void tag_chunk(struct tagger *tagger, const char *text, const char *end)
{
	static uint64_t ids[CHUNK * MAKER_MAX_SIZE / sizeof(uint64_t)];
	const char *line = tagger->mid_line ? next_line(text, end) : text;
	size_t count = 0, size = tagger->maker.size;

	/* All of them before any output, which may block. */
	for (const char *at = line; at < end; at = next_line(at, end))
		count++;
	maker_fill(&tagger->maker, ids, count);

	out_write(text, line - text);
	for (const uint8_t *id = (uint8_t *)ids; line < end; id += size) {
		const char *next = next_line(line, end);

		out_commit(form_encode(&tagger->style, id, size,
				       out_reserve(FORM_TEXT_SIZE)));
		out_write(tagger->separator, strlen(tagger->separator));
		out_write(line, next - line);
		line = next;
	}
	tagger->mid_line = end[-1] != '\n';
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_TYPE);
	struct tagger tagger = { .separator = args->option[OPT_SEPARATOR] ?:
									    " " };
	static char chunk[CHUNK];
	size_t got;

	if (!maker_supports(type))
		option_check(
			args, OPT_TYPE,
			"tag takes v1, v4, v6, v7, ulid, ksuid and snowflake");
	tagger.style = settings_style(args, type->kind);
	if (tagger.style.form == FORM_RAW)
		option_check(args, OPT_TO, "raw bytes could hold a newline");
	maker_init(&tagger.maker, type);

	while ((got = input_read(STDIN_FILENO, "-", chunk, sizeof(chunk))))
		tag_chunk(&tagger, chunk, chunk + got);
	return EXIT_SUCCESS;
}

const struct command tag_command = {
	.name = "tag",
	.synopsis = "uuid7 tag [-t TYPE] [--separator TEXT]",
	.summary = "Put a new ID before each line of standard input",
	.details = "A line gets its ID as it arrives, and output is flushed whenever input\n"
		   "pauses. The line's bytes pass through unchanged.\n\n"
		   "Types: v1 v4 v6 v7 ulid ksuid snowflake.\n",
	.examples = "  (echo one; echo two) | uuid7 tag\n"
		    "  seq 3 | uuid7 tag -t ulid --separator ,\n",
	.options = {
		{ .id = OPT_TYPE },
		{ .id = OPT_SEPARATOR },
		STYLE_OPTIONS,
	},
	.run = run,
};
