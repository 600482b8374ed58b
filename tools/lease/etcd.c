// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every request is a v3 transaction, posted to the JSON gateway. One endpoint
 * is used until it fails. A read then goes on to the other endpoints. A write
 * does not, because it may already have been made; its caller reads again.
 */
#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "http.h"
#include "reply.h"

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

static json_object *bytes(const char *text)
{
	char coded[sodium_base64_ENCODED_LEN(RECORD_SIZE, BASE64)];

	return json_object_new_string(sodium_bin2base64(
		coded, sizeof(coded), (const unsigned char *)text, strlen(text),
		BASE64));
}

/*
 * Returns @object, which takes over @value. Lack of memory ends the agent, as a
 * transaction without its condition must never be sent.
 */
static json_object *with(json_object *object, const char *name,
			 json_object *value)
{
	if (!object || !value || json_object_object_add(object, name, value))
		abort();
	return object;
}

static json_object *object_of(const char *name, json_object *value)
{
	return with(json_object_new_object(), name, value);
}

static json_object *append(json_object *list, json_object *item)
{
	if (!list || json_object_array_add(list, item))
		abort();
	return list;
}

/* What to do about failures whose own words do not say. */
static const char *advice_for(const char *detail)
{
	static const struct {
		const char *words, *advice;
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
		if (strstr(detail, known[i].words))
			return known[i].advice;
	return "";
}

/* Add this endpoint's failure to @why, and turn to the next endpoint. */
static int blame(char why[WHY_SIZE], const char *what, const char *detail,
		 const char *advice)
{
	size_t used = strlen(why);

	snprintf(why + used, WHY_SIZE - used, "%s %s at %s (%.200s)%s",
		 used ? "," : "etcd", what, config->endpoints[endpoint], detail,
		 advice ? advice : advice_for(detail));
	endpoint = (endpoint + 1) % config->nr_endpoints;
	return -EIO;
}

/*
 * The gateway is a gRPC client of its own server. When that connection fails,
 * it answers 503 in gRPC's words, while etcd's own errors have a prefix. Those
 * words may mention a certificate, but it is the server's and not ours.
 */
static bool gateway_is_shut_out(long status, const char *message)
{
	return status == 503 && is_tls(config->endpoints[endpoint]) &&
	       !strstr(message, "etcdserver:");
}

static int blame_reply(char why[WHY_SIZE], const struct http_reply *reply)
{
	const char *message = reply_message(reply->json);
	size_t length = strcspn(reply->text, "\r\n");
	char detail[200];

	if (message && gateway_is_shut_out(reply->status, message))
		return blame(
			why, "cannot be reached by its own gateway", message,
			"; with --client-cert-auth, the server's certificate needs the clientAuth usage too");
	if (message)
		return blame(why, "refuses", message, NULL);
	if (reply->status == 200 && !reply->date_ms)
		return blame(why, "gives no usable reply", "no Date header",
			     "; a proxy in between must pass it on");
	snprintf(detail, sizeof(detail), "HTTP status %ld%s%.*s", reply->status,
		 length ? ": " : "", (int)length, reply->text);
	return blame(why, "gives no usable reply", detail, NULL);
}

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
		return blame(why, "is unreachable", error, NULL);
	if (reply->status != 200 || !reply->date_ms)
		return blame_reply(why, reply);
	return 0;
}

static json_object *read_request(const struct etcd_range *ranges,
				 unsigned int count)
{
	json_object *list = json_object_new_array();

	for (unsigned int i = 0; i < count; i++) {
		json_object *range = object_of("key", bytes(ranges[i].key));

		with(range, "range_end", bytes(ranges[i].end ?: ""));
		with(range, "limit", json_object_new_int(ETCD_PAGE));
		append(list, object_of("request_range", range));
	}
	return object_of("success", list);
}

static json_object *swap_request(const char *key, uint64_t revision,
				 const char *value)
{
	json_object *test = object_of("key", bytes(key));
	json_object *put = object_of("key", bytes(key)), *request;
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRIu64, revision);
	with(test, "target", json_object_new_string("MOD"));
	with(test, "result", json_object_new_string("EQUAL"));
	with(test, "mod_revision", json_object_new_string(digits));
	put = object_of("request_put", with(put, "value", bytes(value)));
	request = object_of("compare", append(json_object_new_array(), test));
	return with(request, "success", append(json_object_new_array(), put));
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
		err = blame_reply(why, &reply);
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
		err = blame_reply(why, &reply);
	json_object_put(reply.json);
	json_object_put(request);
	return err;
}
