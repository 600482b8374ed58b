// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The native addon: the library's calls, for Node-API. addon.node.d.ts lists
 * them, and index.js checks every number before it passes it here. Threads share
 * no state in this file, so any number of workers may load it.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAPI_VERSION 8
#include <node_api.h>

#include <uuid7.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MAX_ARGS	  3
/* IDs are fetched this many at a time. */
#define CHUNK		  512

/* The library's text for ENOMSG names a C flag, so we have our own. */
#define NOT_V7 "not a version 7 UUID"

#define NAMED(error)             \
	{                        \
		-(error), #error \
	}
static const struct {
	int error;
	const char *name;
} codes[] = {
	NAMED(EACCES),	  NAMED(EAGAIN),       NAMED(EDOM),   NAMED(EINVAL),
	NAMED(EMFILE),	  NAMED(ENFILE),       NAMED(ENODEV), NAMED(ENODATA),
	NAMED(ENOENT),	  NAMED(EKEYEXPIRED),  NAMED(ENOMEM), NAMED(ENOMSG),
	NAMED(ENOSYS),	  NAMED(EOVERFLOW),    NAMED(ENOTTY), NAMED(ENXIO),
	NAMED(ETIMEDOUT), NAMED(EPERM),	       NAMED(ERANGE), NAMED(E2BIG),
	NAMED(EBADMSG),	  NAMED(EKEYREJECTED),
};

static napi_value new_string(napi_env env, const char *text)
{
	napi_value value = NULL;

	napi_create_string_latin1(env, text, NAPI_AUTO_LENGTH, &value);
	return value;
}

static napi_value new_number(napi_env env, int64_t number)
{
	napi_value value = NULL;

	napi_create_int64(env, number, &value);
	return value;
}

static napi_value new_bigint(napi_env env, uint64_t number)
{
	napi_value value = NULL;

	napi_create_bigint_uint64(env, number, &value);
	return value;
}

static napi_value new_id(napi_env env, const uuid7_t *id, unsigned int format)
{
	char text[UUID7_SIZE_TEXT];

	uuid7_format(id, format, text, sizeof(text));
	return new_string(env, text);
}

static napi_value new_array(napi_env env, const napi_value *items, size_t count)
{
	napi_value array = NULL;

	napi_create_array(env, &array);
	for (size_t i = 0; i < count; i++)
		napi_set_element(env, array, i, items[i]);
	return array;
}

/* Makes an Error with a code and a negative errno, as Node's system errors have. */
static napi_value new_error(napi_env env, int error, const char *message)
{
	const char *code = "UNKNOWN";
	napi_value value = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (codes[i].error == error)
			code = codes[i].name;
	napi_create_error(env, new_string(env, code), new_string(env, message),
			  &value);
	napi_set_named_property(env, value, "errno", new_number(env, error));
	return value;
}

static napi_value fail_saying(napi_env env, int error, const char *message)
{
	napi_throw(env, new_error(env, error, message));
	return NULL;
}

/* Throws a negative errno of the library, and returns NULL. */
static napi_value fail(napi_env env, int error)
{
	return fail_saying(env, error,
			   error == -ENOMSG ? NOT_V7 : uuid7_strerror(error));
}

/* Throws what a parser found wrong with a layout or a key. */
static napi_value fail_parsing(napi_env env, int error, const char *what,
			       const char *why)
{
	char message[256];

	snprintf(message, sizeof(message), "invalid %s: %s", what, why);
	return fail_saying(env, error, message);
}

/* The arguments of a call. Those that it did not pass are undefined. */
struct args {
	napi_value at[MAX_ARGS];
};

static struct args get_args(napi_env env, napi_callback_info info)
{
	struct args args = { 0 };
	size_t count = MAX_ARGS;

	napi_get_cb_info(env, info, &count, args.at, NULL, NULL);
	return args;
}

/* Reads a number. NaN, which is the time of an invalid Date, gives -1. */
static int64_t get_number(napi_env env, napi_value value)
{
	double number = -1;

	napi_get_value_double(env, value, &number);
	return number == number ? (int64_t)number : -1;
}

static bool get_bool(napi_env env, napi_value value)
{
	bool flag = false;

	napi_get_value_bool(env, value, &flag);
	return flag;
}

/* Copies a string into @text, which the caller frees. Other types give -EINVAL. */
static int get_text(napi_env env, napi_value value, char **text, size_t *length)
{
	if (napi_get_value_string_utf8(env, value, NULL, 0, length))
		return -EINVAL;
	*text = malloc(*length + 1);
	if (!*text)
		return -ENOMEM;
	napi_get_value_string_utf8(env, value, *text, *length + 1, length);
	return 0;
}

static int get_id(napi_env env, napi_value value, uuid7_t *id)
{
	char buffer[64], *text;
	size_t length;
	int error;

	/*
	 * Most IDs fit the buffer. Node cuts a longer string before a character
	 * that does not fit, so one that was cut may leave up to 4 bytes free.
	 */
	if (napi_get_value_string_utf8(env, value, buffer, sizeof(buffer),
				       &length))
		return -EINVAL;
	if (length < sizeof(buffer) - 4)
		return uuid7_parse(buffer, length, id);

	error = get_text(env, value, &text, &length);
	if (error)
		return error;
	error = uuid7_parse(text, length, id);
	free(text);
	return error;
}

/* Throws, and returns false, unless @value is a layout. */
static bool get_layout(napi_env env, napi_value value,
		       struct uuid7_layout *layout)
{
	const char *why = "it is not a string";
	char *text;
	size_t length;
	int error = get_text(env, value, &text, &length);

	if (!error) {
		error = uuid7_layout_parse(text, length, layout, &why);
		free(text);
	}
	if (error == -EINVAL)
		fail_parsing(env, error, "layout", why);
	else if (error)
		fail(env, error);
	return !error;
}

/* Reads a BigInt. One that is negative or above 64 bits gives -ERANGE. */
static int get_bigint(napi_env env, napi_value value, uint64_t *number)
{
	bool fits = false;

	napi_get_value_bigint_uint64(env, value, number, &fits);
	return fits ? 0 : -ERANGE;
}

static napi_value next(napi_env env, unsigned int format)
{
	uuid7_t id;
	int error = uuid7_next(&id);

	return error ? fail(env, error) : new_id(env, &id, format);
}

static napi_value js_uuid7(napi_env env, napi_callback_info info)
{
	return next(env, UUID7_FORMAT_TEXT);
}

static napi_value js_ulid(napi_env env, napi_callback_info info)
{
	return next(env, UUID7_FORMAT_ULID);
}

/*
 * Appends up to CHUNK new IDs to an array, with one call of its push(). That is
 * much faster than a call of napi_set_element() for each.
 */
static napi_value js_push_ids(napi_env env, napi_callback_info info)
{
	struct args args = get_args(env, info);
	size_t count = get_number(env, args.at[2]);
	char lines[CHUNK][UUID7_SIZE_TEXT];
	napi_value strings[CHUNK], result = NULL;
	uuid7_t ids[CHUNK];
	int error;

	if (count > CHUNK)
		count = CHUNK;
	error = uuid7_fill(ids, count);
	if (error)
		return fail(env, error);
	uuid7_format_lines(ids, count, UUID7_FORMAT_TEXT, lines[0],
			   sizeof(lines));
	for (size_t i = 0; i < count; i++)
		if (napi_create_string_latin1(env, lines[i],
					      UUID7_SIZE_TEXT - 1, &strings[i]))
			return NULL;
	napi_call_function(env, args.at[0], args.at[1], count, strings,
			   &result);
	return result;
}

/* Returns an ID that sorts after the given one, or the ms to wait for one. */
static napi_value js_try_after(napi_env env, napi_callback_info info)
{
	uint64_t wait_ns = 0;
	uuid7_t id;
	int error = get_id(env, get_args(env, info).at[0], &id);

	if (!error)
		error = uuid7_try_after(&id, &id, &wait_ns);
	if (error == -ETIMEDOUT)
		return new_number(env, (wait_ns - 1) / 1000000 + 1);
	return error ? fail(env, error) : new_id(env, &id, UUID7_FORMAT_TEXT);
}

static napi_value js_at(napi_env env, napi_callback_info info)
{
	/* The next ID for the same time must sort after this thread's last. */
	static _Thread_local uuid7_t last;
	struct args args = get_args(env, info);
	uint64_t unix_us = get_number(env, args.at[0]) * 1000 +
			   get_number(env, args.at[1]);
	int error = uuid7_backfill_us(unix_us, &last, &last);

	return error ? fail(env, error) : new_id(env, &last, UUID7_FORMAT_TEXT);
}

/* A request for Snowflakes, which may run on a thread of libuv's pool. */
struct request {
	void *ids;
	size_t count;
	int timeout_ms;
	int result;
	/*
	 * The rest is only for a request that waits. The reference keeps the
	 * garbage collector from freeing @ids while the pool's thread writes it.
	 */
	napi_ref array;
	napi_deferred promise;
	napi_async_work work;
};

static void get_array(napi_env env, napi_value array, struct request *request)
{
	napi_get_typedarray_info(env, array, NULL, &request->count,
				 &request->ids, NULL, NULL);
}

static void run_request(napi_env env, void *data)
{
	struct request *r = data;

	r->result = uuid7_snowflake(r->ids, r->count, r->timeout_ms);
}

/* Resolves the promise, back on the thread that made the request. */
static void end_request(napi_env env, napi_status status, void *data)
{
	struct request *r = data;

	napi_resolve_deferred(env, r->promise, new_number(env, r->result));
	napi_delete_reference(env, r->array);
	napi_delete_async_work(env, r->work);
	free(r);
}

static napi_value js_try_snowflakes(napi_env env, napi_callback_info info)
{
	struct request request = { 0 };

	get_array(env, get_args(env, info).at[0], &request);
	run_request(env, &request);
	return new_number(env, request.result);
}

static napi_value js_wait_for_snowflakes(napi_env env, napi_callback_info info)
{
	struct request *r = calloc(1, sizeof(*r));
	struct args args = get_args(env, info);
	napi_value promise;

	if (!r)
		return fail(env, -ENOMEM);
	get_array(env, args.at[0], r);
	r->timeout_ms = get_number(env, args.at[1]);
	/* These fail only in a worker that is being terminated. */
	if (napi_create_promise(env, &r->promise, &promise) ||
	    napi_create_reference(env, args.at[0], 1, &r->array) ||
	    napi_create_async_work(env, NULL, new_string(env, "libuuid7"),
				   run_request, end_request, r, &r->work) ||
	    napi_queue_async_work(env, r->work)) {
		free(r);
		return NULL;
	}
	return promise;
}

static napi_value js_convert(napi_env env, napi_callback_info info)
{
	struct args args = get_args(env, info);
	bool ulid = get_bool(env, args.at[1]);
	uuid7_t id;
	int error = get_id(env, args.at[0], &id);

	if (error)
		return fail(env, error);
	return new_id(env, &id, ulid ? UUID7_FORMAT_ULID : UUID7_FORMAT_TEXT);
}

static napi_value js_time_ms(napi_env env, napi_callback_info info)
{
	struct args args = get_args(env, info);
	unsigned int flags = get_bool(env, args.at[1]) ? UUID7_ANY_ULID : 0;
	uint64_t ms;
	uuid7_t id;
	int error = get_id(env, args.at[0], &id);

	if (error)
		return fail(env, error);
	error = uuid7_time(&id, flags, &ms);
	if (error)
		return fail_saying(
			env, error,
			NOT_V7
			": for the time of another generator's ULID, pass { anyUlid: true }");
	return new_number(env, ms);
}

static napi_value js_bounds(napi_env env, napi_callback_info info)
{
	struct args args = get_args(env, info);
	int64_t since_ms = get_number(env, args.at[0]);
	int64_t until_ms = get_number(env, args.at[1]);
	unsigned int flags = get_bool(env, args.at[2]) ? UUID7_ANY_ULID : 0;
	uuid7_t lowest, highest;
	napi_value ends[2];
	int error;

	if (since_ms < 0 || until_ms < 0)
		return fail(env, -ERANGE);
	error = uuid7_bounds(since_ms, until_ms, flags, &lowest, &highest);
	if (error)
		return fail(env, error);
	ends[0] = new_id(env, &lowest, UUID7_FORMAT_TEXT);
	ends[1] = new_id(env, &highest, UUID7_FORMAT_TEXT);
	return new_array(env, ends, ARRAY_SIZE(ends));
}

static napi_value js_decode_snowflake(napi_env env, napi_callback_info info)
{
	struct args args = get_args(env, info);
	struct uuid7_snowflake_fields fields;
	struct uuid7_layout layout;
	napi_value items[3];
	uint64_t id;
	int error = get_bigint(env, args.at[0], &id);

	if (!get_layout(env, args.at[1], &layout))
		return NULL;
	if (!error)
		error = uuid7_snowflake_decode(&layout, id, &fields);
	if (error)
		return fail(env, error);
	items[0] = new_number(env, fields.unix_ms);
	items[1] = new_number(env, fields.node);
	items[2] = new_number(env, fields.sequence);
	return new_array(env, items, ARRAY_SIZE(items));
}

static napi_value js_snowflake_bounds(napi_env env, napi_callback_info info)
{
	struct args args = get_args(env, info);
	int64_t since_ms = get_number(env, args.at[0]);
	int64_t until_ms = get_number(env, args.at[1]);
	struct uuid7_layout layout;
	uint64_t lowest, highest;
	napi_value ends[2];
	int error;

	if (!get_layout(env, args.at[2], &layout))
		return NULL;
	if (since_ms < 0 || until_ms < 0)
		return fail(env, -ERANGE);
	error = uuid7_snowflake_bounds(&layout, since_ms, until_ms, &lowest,
				       &highest);
	if (error)
		return fail(env, error);
	ends[0] = new_bigint(env, lowest);
	ends[1] = new_bigint(env, highest);
	return new_array(env, ends, ARRAY_SIZE(ends));
}

/*
 * Reads a key from a Uint8Array into a new ArrayBuffer. The array holds text,
 * unless it has exactly 16 bytes and the second argument allows raw bytes.
 */
static napi_value js_read_key(napi_env env, napi_callback_info info)
{
	struct args args = get_args(env, info);
	uuid7_t any_v7 = { { [6] = 0x70, [8] = 0x80 } };
	const char *why = NULL;
	napi_value buffer;
	void *secret, *key;
	size_t length;
	int error;

	if (napi_get_typedarray_info(env, args.at[0], NULL, &length, &secret,
				     NULL, NULL) ||
	    napi_create_arraybuffer(env, sizeof(struct uuid7_key), &key,
				    &buffer))
		return fail(env, -EINVAL);
	if (get_bool(env, args.at[1]) && length == sizeof(struct uuid7_key)) {
		memcpy(key, secret, length);
		/* Try the key now, so that no later call has to refuse it. */
		error = uuid7_encrypt(key, &any_v7, &any_v7);
		return error ? fail(env, error) : buffer;
	}
	error = uuid7_key_parse(length ? secret : "", length, key, &why);
	return error ? fail_parsing(env, error, "key", why) : buffer;
}

typedef int cipher(const struct uuid7_key *key, const uuid7_t *from,
		   uuid7_t *to);

static napi_value apply_key(napi_env env, napi_callback_info info,
			    cipher *direction)
{
	struct args args = get_args(env, info);
	size_t size = 0;
	uuid7_t id;
	void *key;
	int error = get_id(env, args.at[1], &id);

	napi_get_arraybuffer_info(env, args.at[0], &key, &size);
	if (size != sizeof(struct uuid7_key))
		error = -EKEYREJECTED;
	if (!error)
		error = direction(key, &id, &id);
	return error ? fail(env, error) : new_id(env, &id, UUID7_FORMAT_TEXT);
}

static napi_value js_encrypt(napi_env env, napi_callback_info info)
{
	return apply_key(env, info, uuid7_encrypt);
}

static napi_value js_decrypt(napi_env env, napi_callback_info info)
{
	return apply_key(env, info, uuid7_decrypt);
}

static napi_value js_backend(napi_env env, napi_callback_info info)
{
	unsigned int backend, order;
	napi_value items[4];
	uint64_t lead_ms;
	int reason;
	int error = uuid7_backend(&backend, &reason);

	if (!error)
		error = uuid7_order(&order);
	if (!error)
		error = uuid7_lead(&lead_ms);
	if (error)
		return fail(env, error);
	items[0] = new_number(env, backend);
	items[1] = new_number(env, order);
	items[2] = new_number(env, reason);
	items[3] = new_number(env, lead_ms);
	return new_array(env, items, ARRAY_SIZE(items));
}

static napi_value js_require_device(napi_env env, napi_callback_info info)
{
	int error = uuid7_init(UUID7_REQUIRE_DEVICE);

	return error ? fail(env, error) : NULL;
}

static napi_value js_error(napi_env env, napi_callback_info info)
{
	int error = get_number(env, get_args(env, info).at[0]);

	return new_error(env, error, uuid7_strerror(error));
}

static const napi_property_descriptor functions[] = {
	{ "uuid7", .method = js_uuid7 },
	{ "ulid", .method = js_ulid },
	{ "pushIds", .method = js_push_ids },
	{ "at", .method = js_at },
	{ "tryAfter", .method = js_try_after },
	{ "trySnowflakes", .method = js_try_snowflakes },
	{ "waitForSnowflakes", .method = js_wait_for_snowflakes },
	{ "convert", .method = js_convert },
	{ "timeMs", .method = js_time_ms },
	{ "bounds", .method = js_bounds },
	{ "decodeSnowflake", .method = js_decode_snowflake },
	{ "snowflakeBounds", .method = js_snowflake_bounds },
	{ "readKey", .method = js_read_key },
	{ "encrypt", .method = js_encrypt },
	{ "decrypt", .method = js_decrypt },
	{ "backend", .method = js_backend },
	{ "requireDevice", .method = js_require_device },
	{ "error", .method = js_error },
};

NAPI_MODULE_INIT()
{
	napi_define_properties(env, exports, ARRAY_SIZE(functions), functions);
	return exports;
}
