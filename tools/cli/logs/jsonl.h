/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keys in a line that holds a JSON object. */
#ifndef CLI_JSONL_H
#define CLI_JSONL_H

#include "value.h"

enum jsonl_result {
	JSONL_FOUND,
	JSONL_ABSENT,
	JSONL_INVALID
};

/*
 * The first value under @name, whose dots stand for nesting or are part of a key.
 * One that is no string or number is empty. What follows the value is not read.
 */
enum jsonl_result jsonl_find(const char *text, size_t length, const char *name,
			     struct value *value);

/* Whether all of @text is valid JSON, and whether its outer object has @key. */
enum jsonl_result jsonl_check(const char *text, size_t length, const char *key);

/* For a message about text that is JSONL_INVALID. */
const char *jsonl_fault(const char *text, size_t length);

#endif
