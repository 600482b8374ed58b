/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The fleet's keys in etcd, and which node a host may take. */
#ifndef LEASE_NODES_H
#define LEASE_NODES_H

#include "etcd.h"
#include "store.h"

enum standing {
	NODE_UNUSED, /* it has no record */
	NODE_OURS,
	NODE_ABANDONED, /* its holder has stopped renewing */
	NODE_HELD,
	NODE_DAMAGED,
};

void node_key(char key[ETCD_KEY_SIZE], const struct config *config,
	      uint64_t node);

/* Decode @value into @record, and judge it at etcd's time @now_ms. */
enum standing node_standing(const struct store *store,
			    const struct uuid7_info *info, uint64_t node,
			    const char *value, uint64_t now_ms,
			    struct node_record *record);

/* Read every record. Prefer our own node, then an unused, then an abandoned one. */
enum outcome node_choose(struct store *store, const struct uuid7_info *info,
			 uint64_t *node);

#endif
