/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The replies of etcd's JSON gateway to /v3/kv/txn. */
#ifndef LEASE_REPLY_H
#define LEASE_REPLY_H

#include <json-c/json.h>

#include "etcd.h"

/* Visit the keys of @count ranges. False if this is no such reply. */
bool reply_read(const struct json_object *reply, unsigned int count,
		struct etcd_reader *reader);

/* 0 if the write was made, -ESTALE if not, -EPROTO if this is no such reply. */
int reply_swap(const struct json_object *reply);

/* The words of an error, or NULL. */
const char *reply_message(const struct json_object *reply);

#endif
