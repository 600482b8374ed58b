// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A client for etcd. Every request is a v3 transaction, posted to etcd's JSON
 * gateway.
 *
 * The client uses one endpoint until that fails, and then moves to the next. A
 * failed read is repeated on the other endpoints. A failed write is not,
 * because etcd may have applied it; the caller reads the record again instead.
 */
#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gateway.h"
#include "host.h"

#define BASE64 sodium_base64_VARIANT_ORIGINAL

static const struct config *config;
static unsigned int endpoint;

int etcd_open(const struct config *settings, char why[WHY_SIZE])
{
	config = settings;
	/* Spread a fleet's hosts over the members. */
	endpoint = host_random(config->nr_endpoints);
	return http_open(config, why) ? 0 : -EINVAL;
}

/* Returns @text in base64, which is how the gateway takes keys and values. */
static json_object *base64_string(const char *text)
{
	char coded[sodium_base64_ENCODED_LEN(RECORD_SIZE, BASE64)];

	return json_object_new_string(sodium_bin2base64(
		coded, sizeof(coded), (const unsigned char *)text, strlen(text),
		BASE64));
}

/*
 * Adds @value to @object, which takes ownership of it, and returns @object.
 *
 * This aborts if memory runs out. Going on without the member could send a
 * write without its condition, which could overwrite another host's record.
 */
static json_object *add_member(json_object *object, const char *name,
			       json_object *value)
{
	if (!object || !value || json_object_object_add(object, name, value))
		abort();
	return object;
}

static json_object *object_of(const char *name, json_object *value)
{
	return add_member(json_object_new_object(), name, value);
}

static json_object *append(json_object *list, json_object *item)
{
	if (!list || json_object_array_add(list, item))
		abort();
	return list;
}

/* Returns the remedy for an error whose own text gives none, or "". */
static const char *advice_for(const char *detail)
{
	static const struct {
		const char *phrase, *advice;
	} known[] = {
		{ "HTTP status 404",
		  "; give the client port of etcd 3.4 or later, with --enable-grpc-gateway" },
		{ "user name is empty",
		  "; it has auth enabled, and etcd's users and roles are not supported" },
		{ "CommonName of client",
		  "; it has auth enabled, and etcd's users and roles are not supported" },
		{ "alert bad certificate",
		  "; etcd wants a --cert that its --trusted-ca-file has signed" },
		{ "alert certificate required",
		  "; etcd wants a --cert that its --trusted-ca-file has signed" },
	};

	for (size_t i = 0; i < sizeof(known) / sizeof(*known); i++)
		if (strstr(detail, known[i].phrase))
			return known[i].advice;
	return "";
}

/*
 * Appends the current endpoint's failure to @why, moves to the next endpoint,
 * and returns -EIO.
 */
static int endpoint_failed(char why[WHY_SIZE], const char *what,
			   const char *detail, const char *advice)
{
	size_t used = strlen(why);

	snprintf(why + used, WHY_SIZE - used, "%s %s at %s (%.200s)%s",
		 used ? "," : "etcd", what, config->endpoints[endpoint], detail,
		 advice ? advice : advice_for(detail));
	endpoint = (endpoint + 1) % config->nr_endpoints;
	return -EIO;
}

/*
 * Whether an error means that the gateway could not connect to its own server.
 *
 * The gateway is a gRPC client of the etcd that it runs in. When that
 * connection fails, it answers 503 with gRPC's message, whereas etcd's own
 * messages have a prefix. gRPC's message may mention a bad certificate, but
 * that is the server's certificate and not ours.
 */
static bool gateway_cannot_connect(long status, const char *message)
{
	return status == 503 && is_tls(config->endpoints[endpoint]) &&
	       !strstr(message, "etcdserver:");
}

/* Calls endpoint_failed() with the best description of an unusable @reply. */
static int endpoint_gave_bad_reply(char why[WHY_SIZE],
				   const struct http_reply *reply)
{
	const char *message = reply_message(reply->json);
	size_t length = strcspn(reply->text, "\r\n");
	char detail[200];

	if (message && gateway_cannot_connect(reply->status, message))
		return endpoint_failed(
			why, "cannot be reached by its own gateway", message,
			"; with --client-cert-auth, the server's certificate needs the clientAuth usage too");
	if (message)
		return endpoint_failed(why, "refuses", message, NULL);
	if (reply->status == 200 && !reply->date_ms)
		return endpoint_failed(why, "gives no usable reply",
				       "no Date header",
				       "; a proxy in between must pass it on");
	snprintf(detail, sizeof(detail), "HTTP status %ld%s%.*s", reply->status,
		 length ? ": " : "", (int)length, reply->text);
	return endpoint_failed(why, "gives no usable reply", detail, NULL);
}

/* Posts @request to the current endpoint. The caller frees @reply->json. */
static int post(json_object *request, struct http_reply *reply,
		char why[WHY_SIZE])
{
	char url[URL_SIZE + 16];
	const char *body = json_object_to_json_string_ext(
		request, JSON_C_TO_STRING_NOSLASHESCAPE);
	const char *error;

	*reply = (struct http_reply){};
	snprintf(url, sizeof(url), "%s/v3/kv/txn", config->endpoints[endpoint]);
	error = body ? http_post(url, body, reply) : "out of memory";
	if (error)
		return endpoint_failed(why, "is unreachable", error, NULL);
	if (reply->status != 200 || !reply->date_ms)
		return endpoint_gave_bad_reply(why, reply);
	return 0;
}

/* Builds a transaction with no condition, which reads @count ranges. */
static json_object *read_request(const struct etcd_range *ranges,
				 unsigned int count)
{
	json_object *list = json_object_new_array();

	for (unsigned int i = 0; i < count; i++) {
		json_object *range = object_of("key",
					       base64_string(ranges[i].key));

		add_member(range, "range_end",
			   base64_string(ranges[i].end ?: ""));
		add_member(range, "limit", json_object_new_int(ETCD_PAGE));
		append(list, object_of("request_range", range));
	}
	return object_of("success", list);
}

/* Builds a transaction that writes @key only if it is still at @revision. */
static json_object *swap_request(const char *key, uint64_t revision,
				 const char *value)
{
	json_object *test = object_of("key", base64_string(key));
	json_object *put = object_of("key", base64_string(key)), *request;
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRIu64, revision);
	add_member(test, "target", json_object_new_string("MOD"));
	add_member(test, "result", json_object_new_string("EQUAL"));
	add_member(test, "mod_revision", json_object_new_string(digits));
	put = object_of("request_put",
			add_member(put, "value", base64_string(value)));
	request = object_of("compare", append(json_object_new_array(), test));
	return add_member(request, "success",
			  append(json_object_new_array(), put));
}

int etcd_read(const struct etcd_range *ranges, unsigned int count,
	      struct etcd_reader *reader, char why[WHY_SIZE])
{
	json_object *request = read_request(ranges, count);
	struct http_reply reply = {};
	int err = -EIO;

	*why = '\0';
	for (unsigned int i = 0; err && i < config->nr_endpoints; i++) {
		json_object_put(reply.json);
		err = post(request, &reply, why);
	}
	reader->now_ms = reply.date_ms;
	if (!err && !reply_read(reply.json, count, reader))
		err = endpoint_gave_bad_reply(why, &reply);
	json_object_put(reply.json);
	json_object_put(request);
	return err;
}

int etcd_swap(const char *key, uint64_t revision, const char *value,
	      char why[WHY_SIZE])
{
	json_object *request = swap_request(key, revision, value);
	struct http_reply reply;
	int err;

	*why = '\0';
	err = post(request, &reply, why);
	if (!err)
		err = reply_swap(reply.json);
	if (err == -EPROTO)
		err = endpoint_gave_bad_reply(why, &reply);
	json_object_put(reply.json);
	json_object_put(request);
	return err;
}
