// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * json-c parses the whole line. It keeps integers exact up to 2^64, takes bytes that
 * are not UTF-8 and Python's NaN, and tells where a value ends.
 */
#include <json-c/json_visit.h>
#include <locale.h>

#include "../formats/text.h"
#include "../output.h"
#include "jsonl.h"

#define MAX_DEPTH 512
/* How many keys of one name are tried, when the whole line cannot tell. */
#define MAX_TRIES 16

/* What json-c makes of every larger integer. */
#define SATURATED "18446744073709551615"

static json_tokener *parser;

static json_object *parse(const char *text, size_t length, int flags)
{
	if (!parser) {
		/* json-c copies the locale for each parse, and this one costs nothing. */
		uselocale(newlocale(LC_ALL_MASK, "C", NULL));
		parser = json_tokener_new_ex(MAX_DEPTH);
	}
	if (!parser)
		die("out of memory");
	json_tokener_reset(parser);
	json_tokener_set_flags(parser, flags);
	return json_tokener_parse_ex(parser, text, length);
}

static json_object *parse_whole(const char *text, size_t length, int flags)
{
	json_object *object = parse(text, length, flags);

	if (json_tokener_get_parse_end(parser) == length)
		return object;
	json_object_put(object);
	return NULL;
}

json_object *jsonl_parse(const char *text, size_t length, const char **rest)
{
	json_object *object;

	if (!rest)
		return parse_whole(text, length, 0);
	object = parse(text, length, 0);
	*rest = text + (object ? json_tokener_get_parse_end(parser) : length);
	return object;
}

bool jsonl_is_unfinished(const char *text, size_t length)
{
	json_object_put(parse(text, length, 0));
	return json_tokener_get_error(parser) == json_tokener_continue;
}

static void take_value(json_object *member, struct value *value)
{
	const char *number;

	switch (json_object_get_type(member)) {
	case json_type_string:
		value_set(value, json_object_get_string(member),
			  json_object_get_string_len(member));
		break;
	case json_type_int:
	case json_type_double:
		number = json_object_get_string(member) ?: "";
		value_set(value, number, strlen(number));
		break;
	default:
		value->length = 0;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each dot of the name. */
bool jsonl_member(json_object *object, const char *name, struct value *value)
{
	if (!json_object_is_type(object, json_type_object))
		return false;
	json_object_object_foreach(object, key, member) {
		size_t length = strlen(key);

		if (strncmp(name, key, length))
			continue;
		if (!name[length]) {
			take_value(member, value);
			return true;
		}
		if (name[length] == '.' &&
		    jsonl_member(member, name + length + 1, value))
			return true;
	}
	return false;
}

/* Where the value of the next key that ends in @leaf starts, or NULL. */
static const char *next_value(const char *text, const char *end,
			      const char *leaf)
{
	while ((text = find_word(text, end, leaf))) {
		const char *at = text++ + strlen(leaf);

		if (at == end || *at != '"')
			continue;
		at = skip_blanks(at + 1, end);
		if (at < end && *at == ':')
			return skip_blanks(at + 1, end);
	}
	return NULL;
}

struct key_count {
	const char *leaf;
	int count;
};

static int discount_key(json_object *member, int flags, json_object *parent,
			const char *key, size_t *index, void *context)
{
	struct key_count *keys = context;
	size_t length = strlen(keys->leaf);

	(void)member, (void)parent, (void)index;
	if (key && flags != JSON_C_VISIT_SECOND && strlen(key) >= length)
		keys->count -= !strcmp(strchr(key, '\0') - length, keys->leaf);
	return JSON_C_VISIT_RETURN_CONTINUE;
}

/* Of two keys with one name, json-c keeps only the last. */
static bool lost_a_key(json_object *object, const char *text, const char *end,
		       const char *leaf)
{
	struct key_count keys = { .leaf = leaf };

	while ((text = next_value(text, end, leaf)))
		keys.count++;
	if (keys.count < 2)
		return false;
	json_c_visit(object, 0, discount_key, &keys);
	return keys.count > 0;
}

/* Parse as if all objects were closed at @end. Each level takes a byte of @name. */
static json_object *parse_start(const char *text, const char *end,
				const char *name)
{
	json_object *object = parse(text, end - text, 0);

	while (*name++ &&
	       json_tokener_get_error(parser) == json_tokener_continue)
		object = json_tokener_parse_ex(parser, "}", 1);
	return object;
}

static bool is_saturated(const struct value *value)
{
	return value->length == strlen(SATURATED) &&
	       !memcmp(value->text, SATURATED, value->length);
}

/* Parse only up to each key that might be the one, until it is. */
static bool find_first(const char *text, const char *end, const char *name,
		       const char *leaf, struct value *value)
{
	const char *start = text;
	bool found = false;

	for (int i = 0;
	     !found && i < MAX_TRIES && (start = next_value(start, end, leaf));
	     i++) {
		const char *cut = start;
		json_object *object;

		while (cut < end && *cut != ',' && *cut != '}')
			cut++;
		object = parse_start(text, cut, name);
		found = jsonl_member(object, name, value);
		if (found && is_saturated(value))
			value_set(value, start, cut - start);
		json_object_put(object);
	}
	return found;
}

enum jsonl_result jsonl_find(const char *text, size_t length, const char *name,
			     struct value *value, const char **rest)
{
	const char *dot = strrchr(name, '.'),
		   *leaf = dot && dot[1] ? dot + 1 : name;
	json_object *object = jsonl_parse(text, length, rest);
	enum jsonl_result otherwise = object ? JSONL_ABSENT : JSONL_INVALID;
	bool found = jsonl_member(object, name, value);

	if (!object || (found && is_saturated(value)) ||
	    lost_a_key(object, text, *rest, leaf))
		found |= find_first(text, *rest, name, leaf, value);
	json_object_put(object);
	return found ? JSONL_FOUND : otherwise;
}

enum jsonl_result jsonl_check(const char *text, size_t length, const char *key)
{
	json_object *object = parse_whole(text, length, JSON_TOKENER_STRICT);
	enum jsonl_result result = JSONL_INVALID;

	/* Even its strict mode takes a key in single quotes, as Python prints one. */
	if (json_object_is_type(object, json_type_object) &&
	    *skip_blanks(text + 1, text + length) != '\'')
		result = json_object_object_get_ex(object, key, NULL) ?
				 JSONL_FOUND :
				 JSONL_ABSENT;
	json_object_put(object);
	return result;
}

const char *jsonl_fault(const char *text, size_t length)
{
	if (length > 2 && memchr(text, '\r', length - 2))
		return "not a JSON object; if lines end in CR, pass them through tr '\\r' '\\n'";
	return "not a JSON object";
}
