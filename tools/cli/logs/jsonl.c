// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * YAJL reports each token as it reads it and builds no tree, so a search can stop
 * at its key. It hands over a number as text, which keeps a Snowflake exact.
 */
#include <stdbool.h>
#include <yajl/yajl_parse.h>

#include "../output.h"
#include "jsonl.h"

/* What a callback returns. */
enum {
	STOP,
	GO_ON
};

/* Objects nested deeper than this are not searched. */
#define MAX_DEPTH 64

struct search {
	const char *name;
	struct value *value;
	/* The objects and arrays that are open. */
	size_t depth;
	/* The outer @on_path of those lead to the name; rest[] is what is left of it. */
	size_t on_path;
	const char *rest[MAX_DEPTH + 1];
	/* What is left of the name after the last key, or NULL if that did not fit. */
	const char *after_key;
	bool found;
};

static int take_text(void *context, const char *text, size_t length)
{
	struct search *search = context;

	search->found = search->after_key && !*search->after_key;
	search->after_key = NULL;
	if (search->found)
		value_set(search->value, text, length);
	return search->found ? STOP : GO_ON;
}

static int take_string(void *context, const unsigned char *text, size_t length)
{
	return take_text(context, (const char *)text, length);
}

static int take_null(void *context)
{
	return take_text(context, "", 0);
}

static int take_boolean(void *context, int value)
{
	(void)value;
	return take_null(context);
}

static int take_key(void *context, const unsigned char *key, size_t length)
{
	struct search *search = context;
	const char *rest = search->rest[search->on_path];

	search->after_key = NULL;
	if (search->depth == search->on_path && strlen(rest) >= length &&
	    (!rest[length] || rest[length] == '.') &&
	    !memcmp(rest, key, length))
		search->after_key = rest + length;
	return GO_ON;
}

static int open_array(void *context)
{
	struct search *search = context;

	search->depth++;
	return take_null(context);
}

static int open_object(void *context)
{
	struct search *search = context;
	const char *after_key = search->after_key;

	if (!search->depth)
		search->rest[++search->on_path] = search->name;
	else if (after_key && *after_key && search->on_path < MAX_DEPTH)
		search->rest[++search->on_path] = after_key + 1;
	return open_array(context);
}

/* Text after the outer object is no concern of a search. */
static int close_either(void *context)
{
	struct search *search = context;

	search->on_path -= search->on_path == search->depth;
	return --search->depth ? GO_ON : STOP;
}

static yajl_status parse(const yajl_callbacks *callbacks, struct search *search,
			 const char *text, size_t length)
{
	yajl_handle parser = yajl_alloc(callbacks, NULL, search);
	yajl_status status;

	if (!parser)
		die("out of memory");
	/* Logs hold what they were given, which need not be UTF-8. */
	yajl_config(parser, yajl_dont_validate_strings, 1);
	status = yajl_parse(parser, (const unsigned char *)text, length);
	if (status == yajl_status_ok)
		status = yajl_complete_parse(parser);
	yajl_free(parser);
	return status;
}

static void begin(struct search *search, const char *name, struct value *value)
{
	search->name = name;
	search->value = value;
	search->depth = 0;
	search->on_path = 0;
	search->after_key = NULL;
	search->found = false;
}

enum jsonl_result jsonl_find(const char *text, size_t length, const char *name,
			     struct value *value)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = take_null,
		.yajl_boolean = take_boolean,
		.yajl_number = take_text,
		.yajl_string = take_string,
		.yajl_start_map = open_object,
		.yajl_map_key = take_key,
		.yajl_end_map = close_either,
		.yajl_start_array = open_array,
		.yajl_end_array = close_either,
	};
	struct search search;

	begin(&search, name, value);
	if (parse(&callbacks, &search, text, length) == yajl_status_error)
		return JSONL_INVALID;
	return search.found ? JSONL_FOUND : JSONL_ABSENT;
}

static int count_open(void *context)
{
	((struct search *)context)->depth++;
	return GO_ON;
}

static int count_close(void *context)
{
	((struct search *)context)->depth--;
	return GO_ON;
}

static int check_key(void *context, const unsigned char *key, size_t length)
{
	struct search *search = context;

	search->found |= search->depth == 1 && strlen(search->name) == length &&
			 !memcmp(search->name, key, length);
	return GO_ON;
}

enum jsonl_result jsonl_check(const char *text, size_t length, const char *key)
{
	static const yajl_callbacks callbacks = {
		.yajl_start_map = count_open,
		.yajl_map_key = check_key,
		.yajl_end_map = count_close,
	};
	struct search search;

	begin(&search, key, NULL);
	if (parse(&callbacks, &search, text, length) != yajl_status_ok)
		return JSONL_INVALID;
	return search.found ? JSONL_FOUND : JSONL_ABSENT;
}

const char *jsonl_fault(const char *text, size_t length)
{
	/* Python writes these unless it is told not to. */
	if (memmem(text, length, "NaN", 3) ||
	    memmem(text, length, "Infinity", 8))
		return "not a JSON object, as JSON has no NaN or Infinity";
	if (length > 2 && memchr(text, '\r', length - 2))
		return "not a JSON object; if lines end in CR, pass them through tr '\\r' '\\n'";
	return "not a JSON object";
}
