// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Which range to ask for. It starts at the record, whatever the clock says:
 * that alone keeps a node's grants disjoint. The clock decides only where the
 * range ends. A record never moves back, so an implausible clock writes none.
 */
#include <errno.h>
#include <inttypes.h>

#include "../common/layout.h"
#include "../common/times.h"
#include "agent.h"
#include "host.h"

enum outcome plan_check_kernel(struct store *store,
			       const struct uuid7_info *info)
{
	const struct config *config = store->config;
	char layout[LAYOUT_TEXT_SIZE];

	if (!has_grant(info) || store->force)
		return DONE;
	if (layout_equal(&info->grant.layout, &config->layout) &&
	    (config->node == ANY_NODE || config->node == info->grant.node))
		return DONE;
	return explain(
		store, STOPPED,
		"this host is issuing IDs as node %" PRIu64
		" of layout %s; correct the settings, or if the change is meant, run uuid7-lease --force --once",
		(uint64_t)info->grant.node,
		format_layout(layout, &info->grant.layout));
}

static enum outcome distrust(struct store *store, uint64_t by_ms,
			     const char *how)
{
	char by[DURATION_TEXT_SIZE];

	return explain(
		store, FAILED,
		"the clock is implausible, %s %s, so no record is written; set the wrong clock, or raise --max-skew",
		format_duration(by, by_ms), how);
}

/*
 * The clock must be near the record, or else near a second source of time. A
 * slow clock cannot move a record too far, so it is refused only when it would
 * choose where a node's first record starts.
 */
static enum outcome check_clock(struct store *store, const struct lease *lease)
{
	uint64_t skew = store->config->max_skew_ms, clock = lease->clock_ms;
	uint64_t record = lease->record_ms, witness = lease->witness_ms;

	if (record && clock <= record + skew)
		return DONE;
	if (record && !witness)
		return distrust(store, clock - record,
				"past the record and not synchronised");
	if (witness && clock > witness + skew)
		return distrust(store, clock - witness, "ahead of etcd's");
	if (!record && witness > clock + skew)
		return distrust(store, witness - clock, "behind etcd's");
	return DONE;
}

/* Where an earlier grant of the lease's node ended, if @grant is one. */
static uint64_t known_end(const struct uuid7_grant *grant,
			  const struct config *config, uint64_t node)
{
	if (!layout_equal(&grant->layout, &config->layout) ||
	    grant->node != node || grant->until_ms == UUID7_GRANT_NO_END)
		return 0;
	return grant->until_ms;
}

/* Do not move the record for a range that the kernel would refuse. */
static enum outcome check_range(struct store *store, const struct lease *lease)
{
	const struct config *config = store->config;
	uint64_t start = later(lease->from_ms, lease->info.snowflake_ms);

	if (start < config->layout.epoch_ms)
		return explain(store, FAILED, "%s", uuid7_strerror(EDOM));
	if (start >= (uint64_t)layout_end_ms(&config->layout))
		return explain(store, FAILED, "%s", uuid7_strerror(EOVERFLOW));
	if (config->not_before_ms >
	    later(lease->record_ms, later(lease->clock_ms, lease->witness_ms) +
					    config->max_skew_ms))
		return explain(
			store, STOPPED,
			"--not-before is too far ahead of the clock; if it is meant, raise --max-skew");
	return DONE;
}

/*
 * A module that was loaded while the clock was fast keeps ID time at that wrong
 * time, until a new grant replaces its last one. If ID time is past both the
 * clock and the end of the grant, no ID can have carried it, so it must not
 * reach the record. The range then starts a millisecond late, which makes the
 * kernel take it as a new grant and not as an extension.
 */
static void drop_unused_lead(struct lease *lease)
{
	struct uuid7_info *info = &lease->info;
	uint64_t used = later(info->grant.until_ms, lease->clock_ms);

	if (!has_grant(info) || info->snowflake_ms <= used)
		return;
	info->snowflake_ms = used;
	if (lease->from_ms == info->grant.until_ms)
		lease->from_ms++;
}

enum outcome plan_range(struct agent *agent)
{
	const struct config *config = agent->store.config;
	struct lease *lease = &agent->lease;
	uint64_t current = known_end(&lease->info.grant, config, lease->node);
	uint64_t known = known_end(&agent->granted, config, lease->node);
	enum outcome outcome = check_clock(&agent->store, lease);
	uint64_t least;

	if (outcome != DONE)
		return outcome;
	known = later(known, current);
	lease->from_ms = later(lease->record_ms, known);
	if (!lease->from_ms)
		lease->from_ms = lease->clock_ms;
	lease->from_ms = later(lease->from_ms, lease->not_before_ms);
	lease->behind_ms = known > lease->record_ms ? known : 0;
	drop_unused_lead(lease);

	/*
	 * A range that does not continue the kernel's makes ID time jump to
	 * its start. Ask for a tenth of a term beyond that, and for the
	 * rest once the kernel has it. Otherwise each lost reply or crash
	 * would push the record a whole term further.
	 */
	least = lease->from_ms == current ? 0 : config->term_ms / 10;
	lease->until_ms = later(lease->info.snowflake_ms + config->term_ms,
				lease->from_ms + least);
	return check_range(&agent->store, lease);
}
