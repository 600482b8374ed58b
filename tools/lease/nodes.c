// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Chooses a node for a host whose settings name none.
 *
 * The uniqueness of IDs does not depend on this choice. If two hosts both took
 * one node for their own, compare-and-swap would still give them ranges that do
 * not overlap. They would only push each other's ID time ahead.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/number.h"
#include "host.h"
#include "nodes.h"

/*
 * A node picked uniformly at random among the @count candidates seen so far.
 * The pick is random so that hosts that start together seldom want the same
 * node.
 */
struct choice {
	uint64_t count, node;
};

/* The state of a pass over every node's record, in node order. */
struct scan {
	struct etcd_reader reader; /* must be first: visit() casts it back */
	const struct store *store;
	const struct uuid7_info *info;
	uint64_t next; /* every lower node has been seen */
	struct choice choices[NODE_DAMAGED + 1]; /* by enum node_status */
};

/*
 * Returns the width to which node numbers are padded in keys. With one width,
 * etcd's order of keys is the order of nodes.
 */
static int node_digits(const struct config *config)
{
	int digits = 1;

	for (uint64_t n = layout_max_node(&config->layout); n >= 10; n /= 10)
		digits++;
	return digits;
}

void node_key(char key[ETCD_KEY_SIZE], const struct config *config,
	      uint64_t node)
{
	char number[24];

	snprintf(number, sizeof(number), "%020" PRIu64, node);
	snprintf(key, ETCD_KEY_SIZE, "%snodes/%s", config->prefix,
		 number + 20 - node_digits(config));
}

/* Undoes node_key(). Returns false if @key is not a node's key. */
static bool node_of_key(const char *key, const struct config *config,
			uint64_t *node)
{
	size_t skip = strlen(config->prefix) + strlen("nodes/");

	return strlen(key) == skip + node_digits(config) &&
	       !parse_u64(key + skip, node) &&
	       *node <= layout_max_node(&config->layout);
}

/*
 * Whether this host wrote @record.
 *
 * Clones of a VM have the same identity, so a matching holder is enough only
 * for an agent that has written nothing yet. After that, the record must also
 * be one that we sent, or one that this kernel was granted. Any other record
 * with our identity was written by a clone.
 */
static bool is_ours(const struct store *store, const struct uuid7_info *info,
		    uint64_t node, const struct node_record *record)
{
	if (strcmp(record->holder.id, store->self.id))
		return false;
	if (!store->sent_until_ms)
		return true;
	if (node == store->sent_node &&
	    record->until_ms <= store->sent_until_ms)
		return true;
	if (node == store->refused_node &&
	    record->until_ms == store->refused_until_ms)
		return true;
	return node == info->grant.node &&
	       record->until_ms == info->grant.until_ms;
}

enum node_status node_status_of(const struct store *store,
				const struct uuid7_info *info, uint64_t node,
				const char *value, uint64_t now_ms,
				struct node_record *record)
{
	if (!node_decode(value, record))
		return NODE_DAMAGED;
	if (is_ours(store, info, node, record))
		return NODE_OURS;
	return now_ms > record->held_until_ms ? NODE_ABANDONED : NODE_HELD;
}

/* Adds the @count nodes from @first on to @choice, by reservoir sampling. */
static void add_candidates(struct choice *choice, uint64_t first,
			   uint64_t count)
{
	uint64_t pick;

	if (!count)
		return;
	choice->count += count;
	pick = host_random(choice->count);
	if (pick < count)
		choice->node = first + pick;
}

/*
 * Counts one record as a candidate. The nodes between it and the previous
 * record have no key, so they are unused.
 */
static void visit(struct etcd_reader *reader, const char *key,
		  const char *value, uint64_t revision)
{
	struct scan *scan = (struct scan *)reader;
	struct node_record record;
	enum node_status status;
	uint64_t node;

	(void)revision;
	if (!node_of_key(key, scan->store->config, &node) || node < scan->next)
		return;
	add_candidates(&scan->choices[NODE_UNUSED], scan->next,
		       node - scan->next);
	scan->next = node + 1;
	status = node_status_of(scan->store, scan->info, node, value,
				reader->now_ms, &record);
	if (status != NODE_HELD)
		add_candidates(&scan->choices[status], node, 1);
}

/*
 * Scans every record, one page at a time so that memory use does not grow with
 * the fleet.
 */
static enum outcome read_all(struct store *store, struct scan *scan)
{
	const struct config *config = store->config;
	uint64_t last = layout_max_node(&config->layout);
	char key[ETCD_KEY_SIZE], end[ETCD_KEY_SIZE];
	struct etcd_range range = { key, end };

	/* The colon sorts just after the digits. */
	snprintf(end, sizeof(end), "%snodes/:", config->prefix);
	do {
		uint64_t first = scan->next;

		node_key(key, config, first);
		if (etcd_read(&range, 1, &scan->reader, store->why))
			return FAILED;
		if (scan->reader.more && scan->next == first)
			return explain(
				store, STOPPED,
				"%snodes/ in etcd is full of other keys; choose another prefix",
				config->prefix);
	} while (scan->reader.more && scan->next <= last);
	add_candidates(&scan->choices[NODE_UNUSED], scan->next,
		       last + 1 - scan->next);
	return DONE;
}

enum outcome node_choose(struct store *store, const struct uuid7_info *info,
			 uint64_t *node)
{
	/* Abandoned nodes come last, as their holders may only be rebooting. */
	static const enum node_status preference[] = { NODE_OURS, NODE_UNUSED,
						       NODE_ABANDONED };
	struct scan scan = {
		.reader.visit = visit,
		.store = store,
		.info = info,
	};
	enum outcome outcome = read_all(store, &scan);

	if (outcome != DONE)
		return outcome;
	for (size_t i = 0; i < sizeof(preference) / sizeof(*preference); i++) {
		if (scan.choices[preference[i]].count) {
			*node = scan.choices[preference[i]].node;
			return DONE;
		}
	}
	return explain(
		store, FAILED,
		"all %" PRIu64
		" nodes under %s are taken; waiting for a holder to go; retire a host, or use a layout with more nodes",
		layout_max_node(&store->config->layout) + 1,
		store->config->prefix);
}
