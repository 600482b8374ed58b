/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* JSON over HTTP, to the operator's endpoints and nowhere else. */
#ifndef LEASE_HTTP_H
#define LEASE_HTTP_H

#include <json-c/json.h>

#include "config.h"

struct http_reply {
	long status;
	uint64_t date_ms; /* 0 without a Date header */
	const char *text; /* the body; it lasts until the next request */
	/* NULL if the body is not JSON; the caller's to free */
	struct json_object *json;
};

bool http_open(const struct config *config, char why[WHY_SIZE]);

/* Returns NULL, or why no reply came; that text lasts until the next call. */
const char *http_post(const char *url, const char *body,
		      struct http_reply *reply);

#endif
