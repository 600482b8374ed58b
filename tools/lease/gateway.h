/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How etcd.c talks to etcd's JSON gateway: http.c posts a request, and reply.c
 * parses the answer to a transaction.
 */
#ifndef LEASE_GATEWAY_H
#define LEASE_GATEWAY_H

#include <json-c/json.h>

#include "etcd.h"

struct http_reply {
	long status;
	uint64_t date_ms; /* the server's time, or 0 without a Date header */
	const char *text; /* the body, which lasts until the next request */
	/* The parsed body, or NULL if it is not JSON. The caller frees it. */
	struct json_object *json;
};

/* Sets up libcurl with the certificates and the timeout of @config. */
bool http_open(const struct config *config, char why[WHY_SIZE]);

/*
 * Posts @body to @url. Returns NULL if a reply came, whatever its status.
 * Otherwise returns the cause, as text that lasts until the next call.
 */
const char *http_post(const char *url, const char *body,
		      struct http_reply *reply);

/*
 * Passes the keys in the reply to a read of @count ranges to @reader. Returns
 * false if @reply is not such a reply.
 */
bool reply_read(const struct json_object *reply, unsigned int count,
		struct etcd_reader *reader);

/*
 * Parses the reply to a compare-and-swap. Returns 0 if the write was made,
 * -ESTALE if it was not, or -EPROTO if @reply is not such a reply.
 */
int reply_swap(const struct json_object *reply);

/* Returns the message of an error reply, or NULL if @reply has none. */
const char *reply_message(const struct json_object *reply);

#endif
