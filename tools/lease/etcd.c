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

static json_t *bytes(const char *text)
{
	char coded[sodium_base64_ENCODED_LEN(RECORD_SIZE, BASE64)];

	return json_string(sodium_bin2base64(coded, sizeof(coded),
					     (const unsigned char *)text,
					     strlen(text), BASE64));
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
	const char *message =
		json_string_value(json_object_get(reply->json, "message"));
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

static int post(const json_t *request, struct http_reply *reply,
		char why[WHY_SIZE])
{
	char url[URL_SIZE + 16], *body = json_dumps(request, JSON_COMPACT);
	const char *error;

	*reply = (struct http_reply){};
	snprintf(url, sizeof(url), "%s/v3/kv/txn", config->endpoints[endpoint]);
	error = body ? http_post(url, body, reply) : "out of memory";
	free(body);
	if (error)
		return blame(why, "is unreachable", error, NULL);
	if (reply->status != 200 || !reply->date_ms)
		return blame_reply(why, reply);
	return 0;
}

static json_t *read_request(const struct etcd_range *ranges, unsigned int count)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < count; i++) {
		const char *end = ranges[i].end;

		json_array_append_new(
			list,
			json_pack("{s:{s:o,s:o,s:i}}", "request_range", "key",
				  bytes(ranges[i].key), "range_end",
				  bytes(end ? end : ""), "limit", ETCD_PAGE));
	}
	return json_pack("{s:o}", "success", list);
}

int etcd_read(const struct etcd_range *ranges, unsigned int count,
	      struct etcd_reader *reader, char why[WHY_SIZE])
{
	json_t *request = read_request(ranges, count);
	struct http_reply reply = {};
	int err = -EIO;

	*why = '\0';
	for (unsigned int i = 0; err && i < config->nr_endpoints; i++) {
		json_decref(reply.json);
		err = post(request, &reply, why);
	}
	reader->now_ms = reply.date_ms;
	if (!err && !reply_read(reply.json, count, reader))
		err = blame_reply(why, &reply);
	json_decref(reply.json);
	json_decref(request);
	return err;
}

int etcd_swap(const char *key, uint64_t revision, const char *value,
	      char why[WHY_SIZE])
{
	struct http_reply reply;
	json_t *request;
	int err;

	request = json_pack("{s:[{s:o,s:s,s:s,s:o}],s:[{s:{s:o,s:o}}]}",
			    "compare", "key", bytes(key), "target", "MOD",
			    "result", "EQUAL", "mod_revision",
			    json_sprintf("%" PRIu64, revision), "success",
			    "request_put", "key", bytes(key), "value",
			    bytes(value));
	*why = '\0';
	err = post(request, &reply, why);
	if (!err)
		err = reply_swap(reply.json);
	if (err == -EPROTO)
		err = blame_reply(why, &reply);
	json_decref(reply.json);
	json_decref(request);
	return err;
}
