// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A line is parsed only to check it. The member goes in as text behind the opening
 * brace, so every other byte stays as it was. No line is ever dropped.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "../formats/text.h"
#include "../jsonout.h"
#include "../output.h"
#include "entry.h"
#include "inject.h"
#include "jsonl.h"

#define LISTED_LINES 10

const char *inject_init(struct injector *injector, const char *key)
{
	json_object *string = json_made(json_object_new_string(key));

	*injector = (struct injector){
		.key = key,
		.quoted_key = strdup(json_text(string)),
	};
	json_object_put(string);
	if (!injector->quoted_key)
		die("out of memory");
	if (!*key || *key == '-')
		return "name the key for the ID, as in --json id";
	return is_utf8(key) ? NULL : "a JSON key must be UTF-8";
}

static void warn(struct injector *injector, const char *problem)
{
	if (++injector->untagged <= LISTED_LINES)
		complain("line %" PRIu64 ": %s (it gets no ID)",
			 injector->lines + 1, problem);
}

void inject_hold(struct injector *injector, const char *text, size_t length)
{
	size_t newline = length && text[length - 1] == '\n';

	if (!injector->overflowed &&
	    injector->held_length + length - newline > LOG_LINE_LIMIT) {
		warn(injector, "longer than the limit of 16 MiB");
		out_write(injector->held, injector->held_length);
		injector->overflowed = true;
	}
	if (injector->overflowed) {
		out_write(text, length);
		return;
	}
	/* Only the pages that a long line needs are ever touched. */
	if (!injector->held)
		injector->held = resize(NULL, LOG_LINE_LIMIT + 1, 1);
	memcpy(injector->held + injector->held_length, text, length);
	injector->held_length += length;
}

/* Why the text from the first byte that is not blank cannot take the key, or NULL. */
static const char *check_object(const struct injector *injector,
				const char *text, size_t length)
{
	enum jsonl_result result = jsonl_check(text, length, injector->key);

	if (result == JSONL_INVALID)
		return looks_like_text(text, length) ?
			       jsonl_fault(text, length) :
			       "not text; convert UTF-16 with iconv";
	return result == JSONL_FOUND ? "has that key already" : NULL;
}

static void print_line(struct injector *injector, const char *text,
		       size_t length, const char *id)
{
	const char *end = text + length, *problem = NULL;
	const char *brace = skip_blanks(text + bom_length(text, length), end);

	if (brace < end)
		problem = check_object(injector, brace, end - brace);
	if (problem)
		warn(injector, problem);
	if (problem || brace == end) {
		out_write(text, length);
		return;
	}
	/* One write() should hold the whole line, as others may append to the file. */
	out_reserve(length + strlen(injector->quoted_key) + strlen(id) + 4);
	out_write(text, brace + 1 - text);
	out_write(injector->quoted_key, strlen(injector->quoted_key));
	out_write(":\"", 2);
	out_write(id, strlen(id));
	out_write("\",", *skip_blanks(brace + 1, end) == '}' ? 1 : 2);
	out_write(brace + 1, end - brace - 1);
}

void inject_line(struct injector *injector, const char *text, size_t length,
		 const char *id)
{
	if (injector->held_length) {
		inject_hold(injector, text, length);
		text = injector->held;
		length = injector->held_length;
	}
	if (!injector->overflowed)
		print_line(injector, text, length, id);
	injector->lines++;
	injector->held_length = 0;
	injector->overflowed = false;
}

int inject_end(struct injector *injector)
{
	if (injector->untagged > LISTED_LINES)
		complain("%" PRIu64 " lines in all got no ID",
			 injector->untagged);
	free(injector->quoted_key);
	free(injector->held);
	return injector->untagged ? EXIT_FAULT : EXIT_SUCCESS;
}
