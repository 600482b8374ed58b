// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Chooses the range of ID time that a renewal asks for.
 *
 * The range starts at the node's record, whatever the clock says. That rule
 * alone keeps a node's grants from overlapping. The clock decides only where
 * the range ends, and where the very first one starts. Because a record never
 * moves back, the agent writes none while the clock is implausible.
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

static enum outcome refuse_clock(struct store *store, uint64_t by_ms,
				 const char *how)
{
	char by[DURATION_TEXT_SIZE];

	return explain(
		store, FAILED,
		"the clock is implausible, %s %s, so no record is written; set the wrong clock, or raise --max-skew",
		format_duration(by, by_ms), how);
}

/*
 * Fails the renewal if the wall clock is implausible. The clock is plausible if
 * it is at most --max-skew past the record, or else close to the reference time
 * from etcd or NTP.
 *
 * A clock that is behind cannot push a record too far. It is refused only if
 * the node has no record yet, because it would then choose where the first
 * range starts.
 */
static enum outcome check_clock(struct store *store, const struct lease *lease)
{
	uint64_t skew = store->config->max_skew_ms, clock = lease->clock_ms;
	uint64_t record = lease->record_ms, reference = lease->reference_ms;

	if (record && clock <= record + skew)
		return DONE;
	if (record && !reference)
		return refuse_clock(store, clock - record,
				    "past the record and not synchronised");
	if (reference && clock > reference + skew)
		return refuse_clock(store, clock - reference,
				    "ahead of etcd's");
	if (!record && reference > clock + skew)
		return refuse_clock(store, reference - clock, "behind etcd's");
	return DONE;
}

/* Returns the end of @grant if it is a leased grant of @node, or else 0. */
static uint64_t known_end(const struct uuid7_grant *grant,
			  const struct config *config, uint64_t node)
{
	if (!layout_equal(&grant->layout, &config->layout) ||
	    grant->node != node || grant->until_ms == UUID7_GRANT_NO_END)
		return 0;
	return grant->until_ms;
}

/*
 * Fails the renewal if the kernel would refuse the range, or if --not-before
 * looks like a mistake. Moving the record for such a range could not be undone.
 */
static enum outcome check_range(struct store *store, const struct lease *lease)
{
	const struct config *config = store->config;
	uint64_t start = later(lease->from_ms, lease->info.snowflake_ms);

	if (start < config->layout.epoch_ms)
		return explain(store, FAILED, "%s", uuid7_strerror(EDOM));
	if (start >= (uint64_t)layout_end_ms(&config->layout))
		return explain(store, FAILED, "%s", uuid7_strerror(EOVERFLOW));
	if (config->not_before_ms >
	    later(lease->record_ms,
		  later(lease->clock_ms, lease->reference_ms) +
			  config->max_skew_ms))
		return explain(
			store, STOPPED,
			"--not-before is too far ahead of the clock; if it is meant, raise --max-skew");
	return DONE;
}

/*
 * Keeps a wrong ID time out of the record.
 *
 * A module that was loaded while the clock was fast holds ID time at that wrong
 * time, until a new grant replaces its last one. If ID time is past both the
 * clock and the end of the grant, then no ID can have carried it, so it is safe
 * to plan from the later of those two. The range then starts a millisecond
 * late, so that the kernel takes it for a new grant and resets ID time. It
 * would take a range that starts at the old end for an extension.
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
	uint64_t min_length;

	if (outcome != DONE)
		return outcome;
	/*
	 * If the store was restored from a backup, a grant that we or the kernel
	 * remember may end after the record. Start after that grant as well.
	 */
	known = later(known, current);
	lease->from_ms = later(lease->record_ms, known);
	if (!lease->from_ms)
		lease->from_ms = lease->clock_ms;
	lease->from_ms = later(lease->from_ms, lease->not_before_ms);
	lease->unrecorded_until_ms = known > lease->record_ms ? known : 0;
	drop_unused_lead(lease);

	/*
	 * If the range does not continue the kernel's grant, ID time will jump
	 * to its start. Ask for only a tenth of a term beyond that start now,
	 * and for the rest once the kernel has the grant. Otherwise each lost
	 * reply or crash would push the record a whole term further.
	 */
	min_length = lease->from_ms == current ? 0 : config->term_ms / 10;
	lease->until_ms = later(lease->info.snowflake_ms + config->term_ms,
				lease->from_ms + min_length);
	return check_range(&agent->store, lease);
}
