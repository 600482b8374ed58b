/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The nodes' keys in etcd, and which node a host may take. */
#ifndef LEASE_NODES_H
#define LEASE_NODES_H

#include "etcd.h"
#include "store.h"

enum node_status {
	NODE_UNUSED, /* it has no record */
	NODE_OURS, /* this host wrote its record */
	NODE_ABANDONED, /* its holder has stopped renewing */
	NODE_HELD, /* another host is renewing it */
	NODE_DAMAGED, /* its record cannot be read */
};

/* Writes the name of @node's key in etcd. */
void node_key(char key[ETCD_KEY_SIZE], const struct config *config,
	      uint64_t node);

/*
 * Decodes @value into @record, and returns the status of @node at @now_ms by
 * etcd's clock.
 */
enum node_status node_status_of(const struct store *store,
				const struct uuid7_info *info, uint64_t node,
				const char *value, uint64_t now_ms,
				struct node_record *record);

/*
 * Reads every record, and picks a node: our own if there is one, or else an
 * unused one, or else an abandoned one.
 */
enum outcome node_choose(struct store *store, const struct uuid7_info *info,
			 uint64_t *node);

#endif
