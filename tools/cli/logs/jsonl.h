/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keys in a line that holds a JSON object. */
#ifndef CLI_JSONL_H
#define CLI_JSONL_H

#include <json-c/json.h>
#include <stdbool.h>

#include "value.h"

enum jsonl_result {
	JSONL_FOUND,
	JSONL_ABSENT,
	JSONL_INVALID
};

/*
 * The object or array that starts @text, or NULL. *@rest is where it ends; without
 * @rest, nothing may follow it.
 */
json_object *jsonl_parse(const char *text, size_t length, const char **rest);

/* Whether @text is good JSON as far as it goes, but does not end. */
bool jsonl_is_unfinished(const char *text, size_t length);

/*
 * The value under @name, whose dots stand for nesting or are part of a key. One that
 * is no string or number is empty.
 */
bool jsonl_member(json_object *object, const char *name, struct value *value);

/* The same in text, where the first of two keys counts and the end may be missing. */
enum jsonl_result jsonl_find(const char *text, size_t length, const char *name,
			     struct value *value, const char **rest);

/* Whether all of @text is a valid JSON object, and whether that has @key. */
enum jsonl_result jsonl_check(const char *text, size_t length, const char *key);

/* For a message about text that is JSONL_INVALID. */
const char *jsonl_fault(const char *text, size_t length);

#endif
