// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The store that keeps the records in etcd, for a fleet of hosts. The key
 * PREFIX/fleet holds the layout, and PREFIX/nodes/N holds the record of each
 * node that was ever used.
 *
 * No key is tied to one of etcd's own leases, which would delete it. A record
 * must outlive its holder, because the next holder starts from it.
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
/* The Date header, which gives etcd's time, is in whole seconds. */
#define DATE_STEP_MS	      1000

/*
 * The fleet's record and one node's record, as one transaction read them. A
 * revision of 0 means that the key does not exist.
 */
struct view {
	struct etcd_reader reader; /* must be first: visit() casts it back */
	const struct store *store;
	const struct lease *lease;
	char fleet_key[ETCD_KEY_SIZE], node_key[ETCD_KEY_SIZE];

	struct fleet_record fleet;
	uint64_t fleet_revision;
	bool fleet_damaged;

	struct node_record node;
	uint64_t node_revision;
	enum node_status status;
};

static enum outcome fleet_open(struct store *store)
{
	return etcd_open(store->config, store->why) ? STOPPED : DONE;
}

/* Decodes one key that etcd_read() found into the view. */
static void visit(struct etcd_reader *reader, const char *key,
		  const char *value, uint64_t revision)
{
	struct view *view = (struct view *)reader;

	if (!strcmp(key, view->fleet_key)) {
		view->fleet_revision = revision;
		view->fleet_damaged = !fleet_decode(value, &view->fleet);
	} else if (!strcmp(key, view->node_key)) {
		view->node_revision = revision;
		view->status = node_status_of(view->store, &view->lease->info,
					      view->lease->node, value,
					      reader->now_ms, &view->node);
	}
}

static enum outcome report_damaged(struct store *store, const char *key)
{
	return explain(
		store, STOPPED,
		"%s in etcd is damaged, or from another version of uuid7-lease; check the prefix, then see RECOVERY in uuid7-lease(8)",
		key);
}

/* Turns the result of etcd_swap() into an outcome. */
static enum outcome swap_outcome(int err)
{
	if (err == -ESTALE)
		return RACED;
	return err ? FAILED : DONE;
}

/*
 * Checks the fleet's record against our settings. Writes the record if we are
 * the first host, or if our --not-before is later than the one that it has.
 */
static enum outcome sync_fleet_record(struct store *store, struct view *view)
{
	const struct config *config = store->config;
	char text[RECORD_SIZE], layout[LAYOUT_TEXT_SIZE];
	struct fleet_record *fleet = &view->fleet;

	if (view->fleet_damaged)
		return report_damaged(store, view->fleet_key);
	if (!view->fleet_revision)
		fleet->layout = config->layout;
	else if (!layout_equal(&fleet->layout, &config->layout))
		return explain(
			store, STOPPED,
			"the fleet under %s uses layout %s; set that layout, or start another fleet with --prefix",
			config->prefix, format_layout(layout, &fleet->layout));
	else if (config->not_before_ms <= fleet->not_before_ms)
		return DONE;

	/* A mistyped time would bind every host, and could not be taken back. */
	if (config->not_before_ms > view->reader.now_ms + config->max_skew_ms)
		return explain(
			store, STOPPED,
			"--not-before is too far ahead of etcd's clock; if it is meant, raise --max-skew");
	fleet->not_before_ms = config->not_before_ms;
	fleet_encode(fleet, text);
	return swap_outcome(etcd_swap(view->fleet_key, view->fleet_revision,
				      text, store->why));
}

/*
 * Reads the fleet's record and that of @node into @view and @lease. The caller
 * must still ask may_take() whether the node is available.
 */
static enum outcome read_node(struct store *store, struct lease *lease,
			      uint64_t node, struct view *view)
{
	const struct etcd_range keys[] = { { view->fleet_key, NULL },
					   { view->node_key, NULL } };
	enum outcome outcome;

	*view = (struct view){
		.reader.visit = visit,
		.store = store,
		.lease = lease,
		.status = NODE_UNUSED,
	};
	lease->node = node;
	snprintf(view->fleet_key, ETCD_KEY_SIZE, "%sfleet",
		 store->config->prefix);
	node_key(view->node_key, store->config, node);
	if (etcd_read(keys, 2, &view->reader, store->why))
		return FAILED;
	outcome = sync_fleet_record(store, view);

	store->revision = view->node_revision;
	lease->record_ms = view->node.until_ms;
	lease->not_before_ms = view->fleet.not_before_ms;
	lease->reference_ms = view->reader.now_ms;
	return outcome;
}

static bool may_take(const struct view *view)
{
	return view->status != NODE_HELD && view->status != NODE_DAMAGED;
}

/* Loads the record of the node that the settings name. */
static enum outcome load_fixed(struct store *store, struct lease *lease)
{
	char wait[DURATION_TEXT_SIZE];
	struct view view;
	enum outcome outcome = read_node(store, lease, store->config->node,
					 &view);

	if (outcome != DONE || may_take(&view))
		return outcome;
	if (view.status == NODE_DAMAGED)
		return report_damaged(store, view.node_key);
	format_duration(wait, view.node.held_until_ms - view.reader.now_ms);
	return explain(
		store, FAILED,
		"the node is held by %s, and is free in %s if that host stops; give each host its own node, or leave out --node",
		view.node.holder.host, wait);
}

/* Loads the record of a node that this host may take, preferring its own. */
static enum outcome load_any(struct store *store, struct lease *lease)
{
	const struct uuid7_grant *grant = &lease->info.grant;
	bool has_node = layout_equal(&grant->layout, &store->config->layout);
	bool wrote_elsewhere = store->sent_until_ms &&
			       (!has_node || store->sent_node != grant->node);
	enum outcome outcome;
	struct view view;
	uint64_t node;

	/*
	 * Try the kernel's node, then the one that we last wrote to. If there
	 * is neither, node 0 is read only to check the fleet's layout before
	 * the search.
	 */
	if (has_node || !wrote_elsewhere) {
		outcome = read_node(store, lease, has_node ? grant->node : 0,
				    &view);
		if (outcome != DONE || (has_node && may_take(&view)))
			return outcome;
	}
	if (wrote_elsewhere) {
		outcome = read_node(store, lease, store->sent_node, &view);
		if (outcome != DONE || may_take(&view))
			return outcome;
	}

	outcome = node_choose(store, &lease->info, &node);
	if (outcome == DONE)
		outcome = read_node(store, lease, node, &view);
	return outcome == DONE && !may_take(&view) ? RACED : outcome;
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
		.held_until_ms = lease->reference_ms + DATE_STEP_MS +
				 ABANDONED_AFTER_TERMS * store->config->term_ms,
		.holder = store->self,
	};
	char key[ETCD_KEY_SIZE], text[RECORD_SIZE];
	int err;

	node_key(key, store->config, lease->node);
	node_encode(&record, text);
	err = etcd_swap(key, store->revision, text, store->why);
	/*
	 * Remember the write even if it failed, because etcd may have applied it
	 * anyway. is_ours() would otherwise take it for the write of a VM clone.
	 */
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
	return swap_outcome(err);
}

const struct store_ops fleet_ops = {
	.open = fleet_open,
	.load = fleet_load,
	.save = fleet_save,
};
