// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The records in etcd: PREFIX/fleet for the layout, and PREFIX/nodes/N for
 * each node that was ever used. None is tied to an etcd lease, because a
 * record must outlive its holder: the next one starts from it.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/times.h"
#include "nodes.h"

/* A holder that is silent for this long has missed about six renewals. */
#define ABANDONED_AFTER_TERMS 2
/* etcd tells its time in whole seconds. */
#define DATE_STEP_MS	      1000

/* The fleet's record and one node's, at one instant. */
struct look {
	struct etcd_reader reader; /* first, so that a visit finds the rest */
	const struct store *store;
	const struct lease *lease;
	char fleet_key[ETCD_KEY_SIZE], node_key[ETCD_KEY_SIZE];

	struct fleet_record fleet;
	uint64_t fleet_revision;
	bool fleet_damaged;

	struct node_record node;
	uint64_t node_revision;
	enum standing standing;
};

static enum outcome fleet_open(struct store *store)
{
	return etcd_open(store->config, store->why) ? STOPPED : DONE;
}

static void visit(struct etcd_reader *reader, const char *key,
		  const char *value, uint64_t revision)
{
	struct look *look = (struct look *)reader;

	if (!strcmp(key, look->fleet_key)) {
		look->fleet_revision = revision;
		look->fleet_damaged = !fleet_decode(value, &look->fleet);
	} else if (!strcmp(key, look->node_key)) {
		look->node_revision = revision;
		look->standing = node_standing(look->store, &look->lease->info,
					       look->lease->node, value,
					       reader->now_ms, &look->node);
	}
}

static enum outcome unreadable(struct store *store, const char *key)
{
	return explain(
		store, STOPPED,
		"%s in etcd is damaged, or from another version of uuid7-lease; check the prefix, then see RECOVERY in uuid7-lease(8)",
		key);
}

static enum outcome swapped(int err)
{
	if (err == -ESTALE)
		return RACED;
	return err ? FAILED : DONE;
}

/* Check the fleet's record. Create it if we are first, or raise its floor. */
static enum outcome settle_fleet(struct store *store, struct look *look)
{
	const struct config *config = store->config;
	char text[RECORD_SIZE], layout[LAYOUT_TEXT_SIZE];
	struct fleet_record *fleet = &look->fleet;

	if (look->fleet_damaged)
		return unreadable(store, look->fleet_key);
	if (!look->fleet_revision)
		fleet->layout = config->layout;
	else if (!layout_equal(&fleet->layout, &config->layout))
		return explain(
			store, STOPPED,
			"the fleet under %s uses layout %s; set that layout, or start another fleet with --prefix",
			config->prefix, format_layout(layout, &fleet->layout));
	else if (config->not_before_ms <= fleet->not_before_ms)
		return DONE;

	/* The floor never moves back, so a typo would hit every host for good. */
	if (config->not_before_ms > look->reader.now_ms + config->max_skew_ms)
		return explain(
			store, STOPPED,
			"--not-before is too far ahead of etcd's clock; if it is meant, raise --max-skew");
	fleet->not_before_ms = config->not_before_ms;
	fleet_encode(fleet, text);
	return swapped(etcd_swap(look->fleet_key, look->fleet_revision, text,
				 store->why));
}

/* Fill in @lease for @node, whether or not *@look says that it may be taken. */
static enum outcome look_at(struct store *store, struct lease *lease,
			    uint64_t node, struct look *look)
{
	const struct etcd_range keys[] = { { look->fleet_key, NULL },
					   { look->node_key, NULL } };
	enum outcome outcome;

	*look = (struct look){
		.reader.visit = visit,
		.store = store,
		.lease = lease,
		.standing = NODE_UNUSED,
	};
	lease->node = node;
	snprintf(look->fleet_key, ETCD_KEY_SIZE, "%sfleet",
		 store->config->prefix);
	node_key(look->node_key, store->config, node);
	if (etcd_read(keys, 2, &look->reader, store->why))
		return FAILED;
	outcome = settle_fleet(store, look);

	store->revision = look->node_revision;
	lease->record_ms = look->node.until_ms;
	lease->not_before_ms = look->fleet.not_before_ms;
	lease->witness_ms = look->reader.now_ms;
	return outcome;
}

static bool may_take(const struct look *look)
{
	return look->standing != NODE_HELD && look->standing != NODE_DAMAGED;
}

static enum outcome load_fixed(struct store *store, struct lease *lease)
{
	char wait[DURATION_TEXT_SIZE];
	struct look look;
	enum outcome outcome = look_at(store, lease, store->config->node,
				       &look);

	if (outcome != DONE || may_take(&look))
		return outcome;
	if (look.standing == NODE_DAMAGED)
		return unreadable(store, look.node_key);
	format_duration(wait, look.node.held_until_ms - look.reader.now_ms);
	return explain(
		store, FAILED,
		"the node is held by %s, and is free in %s if that host stops; give each host its own node, or leave out --node",
		look.node.holder.host, wait);
}

static enum outcome load_any(struct store *store, struct lease *lease)
{
	const struct uuid7_grant *grant = &lease->info.grant;
	bool live = layout_equal(&grant->layout, &store->config->layout);
	bool moved = store->sent_until_ms &&
		     (!live || store->sent_node != grant->node);
	enum outcome outcome;
	struct look look;
	uint64_t node;

	/*
	 * Try the kernel's node, then the one that we last wrote to. If there
	 * is neither, node 0 is read only to check the fleet's layout before
	 * the search.
	 */
	if (live || !moved) {
		outcome = look_at(store, lease, live ? grant->node : 0, &look);
		if (outcome != DONE || (live && may_take(&look)))
			return outcome;
	}
	if (moved) {
		outcome = look_at(store, lease, store->sent_node, &look);
		if (outcome != DONE || may_take(&look))
			return outcome;
	}

	outcome = node_choose(store, &lease->info, &node);
	if (outcome == DONE)
		outcome = look_at(store, lease, node, &look);
	return outcome == DONE && !may_take(&look) ? RACED : outcome;
}

static enum outcome fleet_load(struct store *store, struct lease *lease)
{
	return store->config->node == ANY_NODE ? load_any(store, lease) :
						 load_fixed(store, lease);
}

static enum outcome fleet_save(struct store *store, const struct lease *lease)
{
	struct node_record record = {
		.until_ms = lease->until_ms,
		.held_until_ms = lease->witness_ms + DATE_STEP_MS +
				 ABANDONED_AFTER_TERMS * store->config->term_ms,
		.holder = store->self,
	};
	char key[ETCD_KEY_SIZE], text[RECORD_SIZE];
	int err;

	node_key(key, store->config, lease->node);
	node_encode(&record, text);
	err = etcd_swap(key, store->revision, text, store->why);
	/* Unconfirmed writes are noted too, so that is_ours() knows them. */
	if (err == -ESTALE) {
		store->refused_node = lease->node;
		store->refused_until_ms = lease->until_ms;
	} else {
		if (store->sent_node != lease->node)
			store->sent_until_ms = 0;
		store->sent_node = lease->node;
		store->sent_until_ms = later(store->sent_until_ms,
					     lease->until_ms);
	}
	return swapped(err);
}

const struct store_ops fleet_ops = {
	.open = fleet_open,
	.load = fleet_load,
	.save = fleet_save,
};
