// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 tag" puts a new ID on each line. The ID is made right after the read() that
 * brings the line's first byte, and never ahead of it, so it tells when the line came.
 *
 * Several of these commands may append to one file or pipe, and their lines must not be
 * torn. So a line is held until its end has come, and each write() ends at a line's end.
 */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../formats/text.h"
#include "../jsonout.h"
#include "../formats/maker.h"
#include "../input/input.h"
#include "../logs/formats.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

/* How many of the lines that --json cannot tag are named. */
#define LISTED_LINES 10

struct tagger {
	struct maker maker;
	struct style style;
	struct buffer separator;
	/* The key of --json or NULL, and that key as JSON with the start of its value. */
	const char *key;
	struct buffer member;
	/* The ID of the current line. */
	char id[FORM_TEXT_SIZE];
	size_t id_length;
	/* The last read ended inside that line, and this is its start. */
	bool mid_line;
	struct buffer held;
	/* The line is too long to hold, and its pieces are passed on as they come. */
	bool overflowed;
	/* The most that one write() may take, and what is waiting for the next. */
	size_t write_limit, waiting;
	/* Where a line that is longer than that is put together. */
	struct buffer long_line;
	uint64_t lines, untagged;
};

/* Returns room for a line of @size bytes, which will go out in a single write(). */
static char *begin_output(struct tagger *tagger, size_t size)
{
	if (tagger->waiting + size > tagger->write_limit) {
		out_flush();
		tagger->waiting = 0;
	}
	tagger->waiting += size;
	if (size <= OUT_BUFFER_SIZE)
		return out_reserve(size);
	tagger->long_line.bytes = resize(tagger->long_line.bytes, size, 1);
	return tagger->long_line.bytes;
}

static void end_output(struct tagger *tagger, size_t size)
{
	if (size <= OUT_BUFFER_SIZE)
		out_commit(size);
	else
		out_write(tagger->long_line.bytes, size);
}

static void print_unchanged(struct tagger *tagger, const char *text,
			    size_t length)
{
	memcpy(begin_output(tagger, length), text, length);
	end_output(tagger, length);
}

static void print_behind_id(struct tagger *tagger, const char *text,
			    size_t length)
{
	size_t size = tagger->id_length + tagger->separator.length + length;
	char *at = begin_output(tagger, size);

	at = mempcpy(at, tagger->id, tagger->id_length);
	at = mempcpy(at, tagger->separator.bytes, tagger->separator.length);
	memcpy(at, text, length);
	end_output(tagger, size);
}

static void warn_untagged(struct tagger *tagger, const char *problem)
{
	if (++tagger->untagged <= LISTED_LINES)
		complain("line %" PRIu64 ": %s (it gets no ID)",
			 tagger->lines + 1, problem);
}

/* Why the line cannot take the key, or NULL. @text starts with no blank. */
static const char *check_object(const char *key, const char *text,
				size_t length)
{
	enum key_search result = json_line_check(text, length, key);

	if (result == KEY_BAD_JSON)
		return looks_like_text(text, length) ?
			       json_line_fault(text, length) :
			       "not text; convert UTF-16 with iconv";
	return result == KEY_FOUND ? "has that key already" : NULL;
}

/*
 * The line is parsed only to check it. The new member goes in as text behind the opening
 * brace, so every other byte stays as it was.
 */
static void print_as_json(struct tagger *tagger, const char *text,
			  size_t length)
{
	const char *end = text + length, *problem = NULL, *rest, *closing;
	const char *brace = skip_blanks(text + bom_length(text, length), end);
	size_t size;
	char *at;

	if (brace < end)
		problem = check_object(tagger->key, brace, end - brace);
	if (problem)
		warn_untagged(tagger, problem);
	if (problem || brace == end) {
		print_unchanged(tagger, text, length);
		return;
	}
	rest = brace + 1;
	closing = *skip_blanks(rest, end) == '}' ? "\"" : "\",";
	size = length + tagger->member.length + tagger->id_length +
	       strlen(closing);
	at = mempcpy(begin_output(tagger, size), text, rest - text);
	at = mempcpy(at, tagger->member.bytes, tagger->member.length);
	at = mempcpy(at, tagger->id, tagger->id_length);
	at = mempcpy(at, closing, strlen(closing));
	memcpy(at, rest, end - rest);
	end_output(tagger, size);
}

/* Keep a piece of the current line. Past the limit, give up on writing it whole. */
static void hold(struct tagger *tagger, const char *text, size_t length)
{
	struct buffer *held = &tagger->held;

	if (tagger->overflowed) {
		print_unchanged(tagger, text, length);
		return;
	}
	buffer_add(held, text, length);
	if (held->length - (text[length - 1] == '\n') <= LOG_LINE_LIMIT)
		return;
	tagger->overflowed = true;
	if (tagger->key) {
		warn_untagged(tagger, "longer than the limit of 16 MiB");
		print_unchanged(tagger, held->bytes, held->length);
	} else {
		print_behind_id(tagger, held->bytes, held->length);
	}
}

/* Take the bytes of the current line that one read has brought. */
static void take_piece(struct tagger *tagger, const char *text, size_t length)
{
	bool ends = text[length - 1] == '\n';

	if (tagger->mid_line || !ends) {
		hold(tagger, text, length);
		text = tagger->held.bytes;
		length = tagger->held.length;
	}
	tagger->mid_line = !ends;
	if (!ends)
		return;
	if (tagger->overflowed)
		tagger->overflowed = false;
	else if (tagger->key)
		print_as_json(tagger, text, length);
	else
		print_behind_id(tagger, text, length);
	tagger->held.length = 0;
	tagger->lines++;
}

static const char *next_line(const char *text, const char *end)
{
	const char *newline = memchr(text, '\n', end - text);

	return newline ? newline + 1 : end;
}

static void tag_chunk(struct tagger *tagger, const char *text, const char *end)
{
	static uint64_t ids[INPUT_READ_SIZE * MAKER_MAX_SIZE / sizeof(uint64_t)];
	const char *line = tagger->mid_line ? next_line(text, end) : text;
	size_t count = 0, size = tagger->maker.size;

	/* Make all the IDs first, since output may block and would make them late. */
	for (const char *at = line; at < end; at = next_line(at, end))
		count++;
	maker_fill(&tagger->maker, ids, count);

	if (line > text)
		take_piece(tagger, text, line - text);
	for (const uint8_t *id = (uint8_t *)ids; line < end; id += size) {
		const char *next = next_line(line, end);

		tagger->id_length = form_encode(&tagger->style, id, size,
						tagger->id);
		take_piece(tagger, line, next - line);
		line = next;
	}
}

static int tag_input(struct tagger *tagger)
{
	static char chunk[INPUT_READ_SIZE];
	struct input input;
	size_t got;

	input_begin(&input, "-", INPUT_PROMPT);
	while ((got = input_next(&input, chunk)))
		tag_chunk(tagger, chunk, chunk + got);
	/* Without a newline, the next writer's line would be joined to our last. */
	if (tagger->mid_line)
		take_piece(tagger, "\n", 1);
	if (tagger->untagged > LISTED_LINES)
		complain("%" PRIu64 " lines in all got no ID",
			 tagger->untagged);
	if (input.error)
		die("%s: %s", file_name(input.path), input.error);
	input_end(&input);
	return tagger->untagged ? EXIT_FAULT : EXIT_SUCCESS;
}

/* A tab is hard to type in a shell, so \t stands for one, and \\ for a backslash. */
static void set_separator(struct tagger *tagger, const char *text)
{
	buffer_add(&tagger->separator, "", 0);
	for (; *text; text++) {
		bool escape = text[0] == '\\' &&
			      (text[1] == 't' || text[1] == '\\');

		text += escape;
		buffer_add(&tagger->separator,
			   escape && *text == 't' ? "\t" : text, 1);
	}
}

/* Returns what is wrong with @key, or NULL. */
static const char *set_key(struct tagger *tagger, const char *key)
{
	json_object *string = json_made(json_object_new_string(key));
	const char *quoted = json_text(string);

	tagger->key = key;
	buffer_add(&tagger->member, quoted, strlen(quoted));
	buffer_add(&tagger->member, ":\"", 2);
	json_object_put(string);
	if (!*key || *key == '-')
		return "name the key for the ID, as in --json id";
	return is_utf8(key) ? NULL : "a JSON key must be UTF-8";
}

/* A write to a file is never mixed with others, but to a pipe only up to PIPE_BUF. */
static size_t find_write_limit(void)
{
	struct stat status;

	if (!fstat(STDOUT_FILENO, &status) &&
	    (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return PIPE_BUF;
	return OUT_BUFFER_SIZE;
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_TYPE);
	struct tagger tagger = { .write_limit = find_write_limit() };
	int status;

	if (!maker_supports(type))
		option_check(
			args, OPT_TYPE,
			"tag takes v1, v4, v6, v7, ulid, typeid, ksuid and snowflake");
	tagger.style = settings_style(args, type->kind);
	if (tagger.style.form == FORM_RAW)
		option_check(args, OPT_TO, "raw bytes could hold a newline");
	option_exclude(args, OPT_JSON_KEY, OPT_SEPARATOR);
	if (args->option[OPT_JSON_KEY])
		option_check(args, OPT_JSON_KEY,
			     set_key(&tagger, args->option[OPT_JSON_KEY]));
	set_separator(&tagger, args->option[OPT_SEPARATOR] ?: " ");
	settings_require_device(args);
	maker_init(&tagger.maker, type);
	status = tag_input(&tagger);
	free(tagger.separator.bytes);
	free(tagger.member.bytes);
	free(tagger.held.bytes);
	free(tagger.long_line.bytes);
	return status;
}

const struct command tag_command = {
	.name = "tag",
	.synopsis = "uuid7 tag [-t TYPE] [--separator TEXT | --json KEY]",
	.summary = "Put a new ID before each line of standard input",
	.details = "A line gets its ID as it arrives, and its bytes pass through unchanged. Only\n"
		   "whole lines are written, so several commands can append to one file or pipe.\n"
		   "With --json, a line that is not an object or has the key already gets no ID,\n"
		   "and the exit status is 1.\n\n"
		   "Types: v1 v4 v6 v7 ulid typeid ksuid snowflake.\n",
	.examples = "  (echo one; echo two) | uuid7 tag\n"
		    "  seq 3 | uuid7 tag -t ulid --separator '\\t'\n"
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
