// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Choosing a node. Uniqueness does not depend on the choice: two hosts that
 * both took a node for their own would still get disjoint ranges from
 * compare-and-swap. They would only push each other's ID time ahead.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/number.h"
#include "host.h"
#include "nodes.h"

/*
 * A uniform random choice among the @count nodes offered so far, so that hosts
 * that start together seldom want the same one.
 */
struct draw {
	uint64_t count, node;
};

struct survey {
	struct etcd_reader reader; /* first, so that a visit finds the rest */
	const struct store *store;
	const struct uuid7_info *info;
	uint64_t next; /* every lower node has been seen */
	struct draw draws[NODE_DAMAGED + 1];
};

/* Numbers are padded to one width, which makes key order node order. */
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

static bool key_node(const char *key, const struct config *config,
		     uint64_t *node)
{
	size_t skip = strlen(config->prefix) + strlen("nodes/");

	return strlen(key) == skip + node_digits(config) &&
	       !parse_u64(key + skip, node) &&
	       *node <= layout_max_node(&config->layout);
}

/*
 * Clones of a VM have the same identity, so the holder's name is enough only
 * for an agent that has just started. After that, the record must also be one
 * that we wrote or that this kernel was granted. Any other is a clone's.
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

enum standing node_standing(const struct store *store,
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

static void offer(struct draw *draw, uint64_t first, uint64_t count)
{
	uint64_t pick;

	if (!count)
		return;
	draw->count += count;
	pick = host_random(draw->count);
	if (pick < count)
		draw->node = first + pick;
}

static void visit(struct etcd_reader *reader, const char *key,
		  const char *value, uint64_t revision)
{
	struct survey *survey = (struct survey *)reader;
	struct node_record record;
	enum standing standing;
	uint64_t node;

	(void)revision;
	if (!key_node(key, survey->store->config, &node) || node < survey->next)
		return;
	offer(&survey->draws[NODE_UNUSED], survey->next, node - survey->next);
	survey->next = node + 1;
	standing = node_standing(survey->store, survey->info, node, value,
				 reader->now_ms, &record);
	if (standing != NODE_HELD)
		offer(&survey->draws[standing], node, 1);
}

/* A page at a time, so that memory does not grow with the fleet. */
static enum outcome read_all(struct store *store, struct survey *survey)
{
	const struct config *config = store->config;
	uint64_t last = layout_max_node(&config->layout);
	char key[ETCD_KEY_SIZE], end[ETCD_KEY_SIZE];
	struct etcd_range range = { key, end };

	/* The colon sorts just after the digits. */
	snprintf(end, sizeof(end), "%snodes/:", config->prefix);
	do {
		uint64_t first = survey->next;

		node_key(key, config, first);
		if (etcd_read(&range, 1, &survey->reader, store->why))
			return FAILED;
		if (survey->reader.more && survey->next == first)
			return explain(
				store, STOPPED,
				"%snodes/ in etcd is full of other keys; choose another prefix",
				config->prefix);
	} while (survey->reader.more && survey->next <= last);
	offer(&survey->draws[NODE_UNUSED], survey->next,
	      last + 1 - survey->next);
	return DONE;
}

enum outcome node_choose(struct store *store, const struct uuid7_info *info,
			 uint64_t *node)
{
	/* Abandoned nodes come last, as their holders may only be rebooting. */
	static const enum standing order[] = { NODE_OURS, NODE_UNUSED,
					       NODE_ABANDONED };
	struct survey survey = {
		.reader.visit = visit,
		.store = store,
		.info = info,
	};
	enum outcome outcome = read_all(store, &survey);

	if (outcome != DONE)
		return outcome;
	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++) {
		if (survey.draws[order[i]].count) {
			*node = survey.draws[order[i]].node;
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
