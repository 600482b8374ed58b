/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The replies of etcd's JSON gateway to /v3/kv/txn. */
#ifndef LEASE_REPLY_H
#define LEASE_REPLY_H

#include <jansson.h>

#include "etcd.h"

/* Visit the keys of @count ranges. False if this is no such reply. */
bool reply_read(const json_t *reply, unsigned int count,
		struct etcd_reader *reader);

/* 0 if the write was made, -ESTALE if not, -EPROTO if this is no such reply. */
int reply_swap(const json_t *reply);

#endif
