// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What the agent logs. A routine renewal logs nothing. The line for a failure
 * gives the node, how long IDs will go on, the cause and the remedy. While the
 * failure lasts, that line is repeated once a minute.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/times.h"
#include "agent.h"
#include "host.h"

#define LOG_AGAIN_MS 60000
#define STATE_SIZE   96

enum outcome explain(struct store *store, enum outcome outcome,
		     const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(store->why, sizeof(store->why), format, arguments);
	va_end(arguments);
	return outcome;
}

/*
 * Describes the kernel's grant in @text. Returns a letter for its state, so
 * that the caller can tell when the state has changed: none, plain, expired or
 * leased.
 */
static char describe_grant(const struct agent *agent, char text[STATE_SIZE])
{
	uint64_t node = agent->store.config->node;
	char duration[DURATION_TEXT_SIZE];
	struct uuid7_info info;
	bool expired;

	/* Ask the kernel afresh: several timeouts may have passed. */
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
	format_duration(duration,
			expired ? info.snowflake_ms - info.grant.until_ms :
				  info.grant.until_ms - info.snowflake_ms);
	snprintf(text, STATE_SIZE, "node %" PRIu64 ": grant %s %s%s", node,
		 expired ? "expired" : "ends in", duration,
		 expired ? " ago" : "");
	return expired ? 'e' : 'l';
}

void report_failure(struct agent *agent, enum outcome outcome)
{
	char state[STATE_SIZE], summary[sizeof(agent->last_failure)];
	uint64_t now = host_boot_ms();

	/* Compare only how the reason starts, because its figures change. */
	snprintf(summary, sizeof(summary), "%c%.18s",
		 describe_grant(agent, state), agent->store.why);
	if (outcome != STOPPED && !strcmp(summary, agent->last_failure) &&
	    now < agent->log_again_at_ms)
		return;
	memcpy(agent->last_failure, summary, sizeof(summary));
	agent->log_again_at_ms = now + LOG_AGAIN_MS;
	host_log("%s; %s", state, agent->store.why);
}

void report_grant(struct agent *agent, const struct uuid7_grant *grant)
{
	const struct uuid7_grant *last = &agent->granted;
	char layout[LAYOUT_TEXT_SIZE], time[TIME_TEXT_SIZE];
	char lead[DURATION_TEXT_SIZE] = "";
	const struct lease *lease = &agent->lease;

	if (lease->unrecorded_until_ms)
		host_log(
			"node %" PRIu64
			": the record did not cover a grant until %s, and now does; if the store was restored or emptied, see RECOVERY in uuid7-lease(8)",
			lease->node,
			format_time(time,
				    time_from_ms(lease->unrecorded_until_ms),
				    0));
	if (last->until_ms && last->node != grant->node)
		host_log("node %" PRIu64
			 ": lost to another host; moving to node %" PRIu64,
			 (uint64_t)last->node, lease->node);
	else if (last->until_ms == grant->from_ms &&
		 last->nonce == grant->nonce && !*agent->last_failure)
		return;

	*agent->last_failure = '\0';
	if (grant->from_ms > lease->clock_ms &&
	    grant->from_ms != lease->info.grant.until_ms)
		format_duration(lead, grant->from_ms - lease->clock_ms);
	host_log("node %" PRIu64 ": leased, layout %s%s%s", lease->node,
		 format_layout(layout, &grant->layout),
		 *lead ? "; ID time is ahead of the clock by " : "", lead);
}
