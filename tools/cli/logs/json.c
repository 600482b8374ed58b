// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reading a line that holds a JSON object. json-c parses the whole line. It keeps
 * integers exact up to 2^64, takes bytes that are not UTF-8 and Python's NaN, and tells
 * where a value ends.
 *
 * Its strict mode is never used, because what that refuses changes with each release.
 * Version 0.18, for one, refuses every letter that is not ASCII.
 */
#include <json-c/json_visit.h>
#include <locale.h>

#include "../formats/text.h"
#include "formats.h"

#define MAX_DEPTH 512
/* How many keys of one name find_first() tries. */
#define MAX_TRIES 16

/* json-c turns every larger integer into this one. */
#define SATURATED "18446744073709551615"

static json_tokener *parser;

static json_object *parse(const char *text, size_t length)
{
	if (!parser) {
		/* json-c copies the locale for each parse, and this one is free to copy. */
		uselocale(newlocale(LC_ALL_MASK, "C", NULL));
		parser = json_tokener_new_ex(MAX_DEPTH);
	}
	if (!parser)
		die("out of memory");
	json_tokener_reset(parser);
	return json_tokener_parse_ex(parser, text, length);
}

json_object *json_line_parse(const char *text, size_t length, const char **rest)
{
	json_object *object = parse(text, length);
	size_t parsed = object ? json_tokener_get_parse_end(parser) : length;

	if (rest)
		*rest = text + parsed;
	if (rest || parsed == length)
		return object;
	json_object_put(object);
	return NULL;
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
bool json_line_member(json_object *object, const char *name,
		      struct value *value)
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
		    json_line_member(member, name + length + 1, value))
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

/*
 * Whether the text has more keys that end in @leaf than the parsed @object has. Of two
 * keys with one name, json-c keeps only the last.
 */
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

/*
 * Parse the text up to @end, as if all open objects were closed there. @name cannot
 * reach more levels deep than it has bytes, which bounds the braces to add.
 */
static json_object *parse_start(const char *text, const char *end,
				const char *name)
{
	json_object *object = parse(text, end - text);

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

/*
 * Find the first member @name where parsing the whole line cannot: the line is cut
 * short, has the key twice, or has an integer above 2^64 there. The line is parsed up
 * to each key that ends in @leaf, until that is the right one.
 */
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
		found = json_line_member(object, name, value);
		if (found && is_saturated(value))
			value_set(value, start, cut - start);
		json_object_put(object);
	}
	return found;
}

enum key_search json_line_find(const char *text, size_t length,
			       const char *name, struct value *value,
			       const char **rest)
{
	const char *dot = strrchr(name, '.'),
		   *leaf = dot && dot[1] ? dot + 1 : name;
	json_object *object = json_line_parse(text, length, rest);
	enum key_search otherwise = object ? KEY_ABSENT : KEY_BAD_JSON;
	bool found = json_line_member(object, name, value);

	if (!object || (found && is_saturated(value)) ||
	    lost_a_key(object, text, *rest, leaf))
		found |= find_first(text, *rest, name, leaf, value);
	json_object_put(object);
	return found ? KEY_FOUND : otherwise;
}

enum key_search json_line_check(const char *text, size_t length,
				const char *key)
{
	const char *end = text + length, *inside;
	enum key_search result = KEY_BAD_JSON;
	json_object *object;

	/* json-c would also take a key in single quotes, as Python prints one. */
	inside = starts_with(text, end, "{") ? skip_blanks(text + 1, end) : end;
	if (inside == end || (*inside != '"' && *inside != '}'))
		return result;
	object = json_line_parse(text, length, NULL);
	if (object)
		result = json_object_object_get_ex(object, key, NULL) ?
				 KEY_FOUND :
				 KEY_ABSENT;
	json_object_put(object);
	return result;
}

const char *json_line_fault(const char *text, size_t length)
{
	if (length > 2 && memchr(text, '\r', length - 2))
		return "not a JSON object; if lines end in CR, pass them through tr '\\r' '\\n'";
	return "not a JSON object";
}

bool json_opens_object(const char *text, const char *end)
{
	if (text == end || *text != '{')
		return false;
	text = skip_blanks(text + 1, end);
	return text < end && *text == '"';
}

const char *json_find_object(const char *text, const char *end)
{
	while ((text = memchr(text, '{', end - text)) &&
	       !json_opens_object(text, end))
		text++;
	return text;
}

static bool is_list_of_ids(const struct selector *selector, const char *text,
			   size_t length)
{
	json_object *list = json_line_parse(text, length, NULL);
	bool all = json_object_is_type(list, json_type_array) &&
		   json_object_array_length(list) > 1;

	for (size_t i = 0; all && i < json_object_array_length(list); i++) {
		const char *item = json_object_get_string(
			json_object_array_get_idx(list, i));

		all = item && selector_accepts(selector, item, strlen(item));
	}
	json_object_put(list);
	return all;
}

/* Whether @text is good JSON as far as it goes, but does not end. */
static bool is_unfinished(const char *text, size_t length)
{
	json_object_put(parse(text, length));
	return json_tokener_get_error(parser) == json_tokener_continue;
}

bool json_opens_document(const struct selector *selector,
			 const struct entry *entry)
{
	const char *end = entry->text + entry->length;
	const char *start = skip_blanks(entry->text, end);

	if (*start != '[' && *start != '{')
		return false;
	if (*start == '[' &&
	    (json_opens_object(skip_blanks(start + 1, end), end) ||
	     is_list_of_ids(selector, start, end - start)))
		return true;
	while (skip_blanks(end - 1, end) == end)
		end--;
	return strchr("{[,", end[-1]) && is_unfinished(start, end - start);
}

/* The line is parsed only if a closing brace in it is followed by an opening one. */
bool json_has_joined_objects(const char *text, const char *end, bool is_first)
{
	const char *at = text, *rest;

	do {
		at = memchr(at, '}', end - at);
		if (!at)
			return false;
		at++;
		/* Below the first line, that is too often an array inside the object. */
		at += is_first && at < end && *at == ',';
	} while (!json_opens_object(skip_blanks(at, end), end));
	json_object_put(json_line_parse(text, end - text, &rest));
	return json_find_object(rest, end);
}
