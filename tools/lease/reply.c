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

static bool get_number(const json_t *object, const char *name, uint64_t *value)
{
	const char *text = json_string_value(json_object_get(object, name));

	return text && !parse_u64(text, value);
}

/* Gives "" unless the bytes are a string that fits. */
static void get_string(const json_t *object, const char *name, char *text,
		       size_t size)
{
	const json_t *field = json_object_get(object, name);
	size_t length;

	if (!json_is_string(field) ||
	    sodium_base642bin((unsigned char *)text, size - 1,
			      json_string_value(field),
			      json_string_length(field), NULL, &length, NULL,
			      sodium_base64_VARIANT_ORIGINAL) ||
	    memchr(text, '\0', length))
		length = 0;
	text[length] = '\0';
}

static bool has_header(const json_t *reply)
{
	uint64_t revision;

	return get_number(json_object_get(reply, "header"), "revision",
			  &revision);
}

static bool read_range(const json_t *range, struct etcd_reader *reader)
{
	const json_t *pairs = json_object_get(range, "kvs"), *pair;
	size_t i;

	if (!has_header(range) || (pairs && !json_is_array(pairs)))
		return false;
	reader->more |= json_is_true(json_object_get(range, "more"));
	json_array_foreach(pairs, i, pair) {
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

bool reply_read(const json_t *reply, unsigned int count,
		struct etcd_reader *reader)
{
	const json_t *responses = json_object_get(reply, "responses"), *item;
	size_t i;

	if (!has_header(reply) || json_array_size(responses) != count)
		return false;
	reader->more = false;
	json_array_foreach(responses, i, item)
		if (!read_range(json_object_get(item, "response_range"),
				reader))
			return false;
	return true;
}

int reply_swap(const json_t *reply)
{
	const json_t *responses = json_object_get(reply, "responses");

	if (!has_header(reply))
		return -EPROTO;
	if (!json_is_true(json_object_get(reply, "succeeded")))
		return -ESTALE;
	return json_object_get(json_array_get(responses, 0), "response_put") ?
		       0 :
		       -EPROTO;
}
