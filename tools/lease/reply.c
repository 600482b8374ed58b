// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The gateway writes bytes in base64 and 64-bit numbers as strings, and leaves
 * out whatever is false, zero or empty. "No such key" therefore looks much
 * like any other JSON, so a reply must have every field that etcd always sends.
 */
#include <errno.h>
#include <sodium.h>
#include <string.h>

#include "../common/number.h"
#include "record.h"
#include "reply.h"

/* NULL if it is absent or of another type, on which json-c would abort. */
static json_object *get(const json_object *object, const char *name,
			json_type type)
{
	json_object *member = json_object_object_get(object, name);

	return json_object_is_type(member, type) ? member : NULL;
}

static const char *get_text(const json_object *object, const char *name)
{
	return json_object_get_string(get(object, name, json_type_string));
}

static bool is_true(const json_object *object, const char *name)
{
	return json_object_get_boolean(get(object, name, json_type_boolean));
}

static size_t count_items(const json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

static bool get_number(const json_object *object, const char *name,
		       uint64_t *value)
{
	const char *text = get_text(object, name);

	return text && !parse_u64(text, value);
}

/* Gives "" unless the bytes are a string that fits. */
static void get_string(const json_object *object, const char *name, char *text,
		       size_t size)
{
	const char *coded = get_text(object, name);
	size_t length;

	if (!coded ||
	    sodium_base642bin((unsigned char *)text, size - 1, coded,
			      strlen(coded), NULL, &length, NULL,
			      sodium_base64_VARIANT_ORIGINAL) ||
	    memchr(text, '\0', length))
		length = 0;
	text[length] = '\0';
}

static bool has_header(const json_object *reply)
{
	uint64_t revision;

	return get_number(get(reply, "header", json_type_object), "revision",
			  &revision);
}

static bool read_range(const json_object *range, struct etcd_reader *reader)
{
	const json_object *pairs = get(range, "kvs", json_type_array);

	if (!has_header(range) || pairs != json_object_object_get(range, "kvs"))
		return false;
	reader->more |= is_true(range, "more");
	for (size_t i = 0; i < count_items(pairs); i++) {
		const json_object *pair = json_object_array_get_idx(pairs, i);
		char key[ETCD_KEY_SIZE], value[RECORD_SIZE];
		uint64_t revision;

		if (!get_number(pair, "mod_revision", &revision) || !revision)
			return false;
		get_string(pair, "key", key, sizeof(key));
		get_string(pair, "value", value, sizeof(value));
		reader->visit(reader, key, value, revision);
	}
	return true;
}

bool reply_read(const json_object *reply, unsigned int count,
		struct etcd_reader *reader)
{
	const json_object *responses = get(reply, "responses", json_type_array);

	if (!has_header(reply) || count_items(responses) != count)
		return false;
	reader->more = false;
	for (size_t i = 0; i < count; i++)
		if (!read_range(get(json_object_array_get_idx(responses, i),
				    "response_range", json_type_object),
				reader))
			return false;
	return true;
}

int reply_swap(const json_object *reply)
{
	const json_object *responses = get(reply, "responses", json_type_array);

	if (!has_header(reply))
		return -EPROTO;
	if (!is_true(reply, "succeeded"))
		return -ESTALE;
	if (!count_items(responses) ||
	    !get(json_object_array_get_idx(responses, 0), "response_put",
		 json_type_object))
		return -EPROTO;
	return 0;
}

const char *reply_message(const json_object *reply)
{
	return get_text(reply, "message");
}
