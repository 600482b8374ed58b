// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Parses the replies of etcd's JSON gateway.
 *
 * The gateway writes bytes in base64 and 64-bit numbers as strings, and leaves
 * out every field that is false, zero or empty. The reply for "no such key"
 * therefore looks much like any other JSON. To keep a stray web server from
 * passing for an empty etcd, we require every field that etcd always sends.
 */
#include <errno.h>
#include <sodium.h>
#include <string.h>

#include "../common/number.h"
#include "gateway.h"
#include "record.h"

/*
 * Returns the member @name of @object, or NULL if it is absent or of another
 * type. json-c would abort if we used a member as the wrong type.
 */
static json_object *get_member(const json_object *object, const char *name,
			       json_type type)
{
	json_object *member = json_object_object_get(object, name);

	return json_object_is_type(member, type) ? member : NULL;
}

static const char *get_string(const json_object *object, const char *name)
{
	return json_object_get_string(
		get_member(object, name, json_type_string));
}

static bool is_true(const json_object *object, const char *name)
{
	return json_object_get_boolean(
		get_member(object, name, json_type_boolean));
}

static size_t count_items(const json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

static bool get_number(const json_object *object, const char *name,
		       uint64_t *value)
{
	const char *text = get_string(object, name);

	return text && !parse_u64(text, value);
}

/*
 * Decodes the base64 member @name into @text. Gives "" if the member is
 * missing, does not fit, or holds a NUL.
 */
static void get_decoded(const json_object *object, const char *name, char *text,
			size_t size)
{
	const char *coded = get_string(object, name);
	size_t length;

	if (!coded ||
	    sodium_base642bin((unsigned char *)text, size - 1, coded,
			      strlen(coded), NULL, &length, NULL,
			      sodium_base64_VARIANT_ORIGINAL) ||
	    memchr(text, '\0', length))
		length = 0;
	text[length] = '\0';
}

/* Whether @reply has the header that etcd puts on every reply. */
static bool has_header(const json_object *reply)
{
	uint64_t revision;

	return get_number(get_member(reply, "header", json_type_object),
			  "revision", &revision);
}

/* Passes the keys of one range to @reader. Returns false if it is malformed. */
static bool read_range(const json_object *range, struct etcd_reader *reader)
{
	const json_object *pairs = get_member(range, "kvs", json_type_array);

	if (!has_header(range) || pairs != json_object_object_get(range, "kvs"))
		return false;
	reader->more |= is_true(range, "more");
	for (size_t i = 0; i < count_items(pairs); i++) {
		const json_object *pair = json_object_array_get_idx(pairs, i);
		char key[ETCD_KEY_SIZE], value[RECORD_SIZE];
		uint64_t revision;

		if (!get_number(pair, "mod_revision", &revision) || !revision)
			return false;
		get_decoded(pair, "key", key, sizeof(key));
		get_decoded(pair, "value", value, sizeof(value));
		reader->visit(reader, key, value, revision);
	}
	return true;
}

bool reply_read(const json_object *reply, unsigned int count,
		struct etcd_reader *reader)
{
	const json_object *responses = get_member(reply, "responses",
						  json_type_array);

	if (!has_header(reply) || count_items(responses) != count)
		return false;
	reader->more = false;
	for (size_t i = 0; i < count; i++)
		if (!read_range(
			    get_member(json_object_array_get_idx(responses, i),
				       "response_range", json_type_object),
			    reader))
			return false;
	return true;
}

int reply_swap(const json_object *reply)
{
	const json_object *responses = get_member(reply, "responses",
						  json_type_array);

	if (!has_header(reply))
		return -EPROTO;
	if (!is_true(reply, "succeeded"))
		return -ESTALE;
	if (!count_items(responses) ||
	    !get_member(json_object_array_get_idx(responses, 0), "response_put",
			json_type_object))
		return -EPROTO;
	return 0;
}

const char *reply_message(const json_object *reply)
{
	return get_string(reply, "message");
}
