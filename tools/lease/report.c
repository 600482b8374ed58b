// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The log. Routine renewals are silent. A complaint gives the node, how long
 * IDs will go on, the cause and what to do, and is repeated once a minute.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/times.h"
#include "agent.h"
#include "host.h"

#define REMIND_MS  60000
#define STATE_SIZE 96

/* Describe the grant in @text. Returns a letter for its kind of state. */
static char describe(const struct agent *agent, char text[STATE_SIZE])
{
	uint64_t node = agent->store.config->node;
	char span[DURATION_TEXT_SIZE];
	struct uuid7_info info;
	bool expired;

	/* Ask again: the failure may have taken several timeouts. */
	if (device_info(&info) || !has_grant(&info)) {
		if (node == ANY_NODE)
			snprintf(text, STATE_SIZE, "no grant");
		else
			snprintf(text, STATE_SIZE, "node %" PRIu64 ": no grant",
				 node);
		return 'n';
	}
	node = info.grant.node;
	if (info.grant.until_ms == UUID7_GRANT_NO_END) {
		snprintf(text, STATE_SIZE,
			 "node %" PRIu64 ": plain grant, not leased", node);
		return 'p';
	}
	expired = info.snowflake_ms >= info.grant.until_ms;
	format_duration(span, expired ?
				      info.snowflake_ms - info.grant.until_ms :
				      info.grant.until_ms - info.snowflake_ms);
	snprintf(text, STATE_SIZE, "node %" PRIu64 ": grant %s %s%s", node,
		 expired ? "expired" : "ends in", span, expired ? " ago" : "");
	return expired ? 'e' : 'l';
}

void report_failure(struct agent *agent, enum outcome outcome)
{
	char state[STATE_SIZE], gist[sizeof(agent->said)];
	uint64_t now = host_boot_ms();

	/* Compare only the first words, as the figures in a reason change. */
	snprintf(gist, sizeof(gist), "%c%.18s", describe(agent, state),
		 agent->store.why);
	if (outcome != STOPPED && !strcmp(gist, agent->said) &&
	    now < agent->remind_at_ms)
		return;
	memcpy(agent->said, gist, sizeof(gist));
	agent->remind_at_ms = now + REMIND_MS;
	host_say("%s; %s", state, agent->store.why);
}

void report_grant(struct agent *agent, const struct uuid7_grant *grant)
{
	const struct uuid7_grant *last = &agent->granted;
	char layout[LAYOUT_TEXT_SIZE], time[TIME_TEXT_SIZE];
	char lead[DURATION_TEXT_SIZE] = "";
	const struct lease *lease = &agent->lease;

	if (lease->behind_ms)
		host_say(
			"node %" PRIu64
			": the record did not cover a grant until %s, and now does; if the store was restored or emptied, see RECOVERY in uuid7-lease(8)",
			lease->node,
			format_time(time, time_from_ms(lease->behind_ms), 0));
	if (last->until_ms && last->node != grant->node)
		host_say("node %" PRIu64
			 ": lost to another host; moving to node %" PRIu64,
			 (uint64_t)last->node, lease->node);
	else if (last->until_ms == grant->from_ms &&
		 last->nonce == grant->nonce && !*agent->said)
		return;

	*agent->said = '\0';
	if (grant->from_ms > lease->clock_ms &&
	    grant->from_ms != lease->info.grant.until_ms)
		format_duration(lead, grant->from_ms - lease->clock_ms);
	host_say("node %" PRIu64 ": leased, layout %s%s%s", lease->node,
		 format_layout(layout, &grant->layout),
		 *lead ? "; ID time is ahead of the clock by " : "", lead);
}
