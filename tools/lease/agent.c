// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * When to renew, and the order of the steps. A range is granted to the kernel
 * only straight after the store has confirmed the save that won it. A range
 * whose save is unconfirmed, or that an earlier run won, is never used, because
 * a clone of this VM may have been granted it.
 */
#include <errno.h>
#include <string.h>

#include "../common/layout.h"
#include "agent.h"
#include "host.h"

#define RENEWALS_PER_TERM 3
#define MAX_POLL_MS	  1000
#define MIN_BACKOFF_MS	  50
#define MAX_BACKOFF_MS	  10000

static uint64_t sooner(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static const char *device_strerror(int err)
{
	if (err == -ENOENT)
		return "not there; load the module with modprobe uuid7";
	if (err == -EACCES)
		return "the agent needs root, to open it for writing";
	if (err == -EPERM)
		return "denied, as by a device cgroup; a reload of the module can change its number";
	return uuid7_strerror(-err);
}

static enum outcome ask_kernel(struct agent *agent)
{
	struct lease *lease = &agent->lease;
	int err;

	*lease = (struct lease){};
	err = device_info(&lease->info);
	agent->shut_out = err == -EPERM;
	if (err)
		return explain(&agent->store, FAILED, DEVICE_PATH ": %s",
			       device_strerror(err));
	/* Both times come from one call, so no clock step can come between. */
	lease->clock_ms = lease->info.snowflake_ms -
			  lease->info.snowflake_lead_ms;
	return DONE;
}

enum outcome agent_start(struct agent *agent, const struct config *config,
			 const struct holder *self)
{
	enum outcome outcome;

	*agent = (struct agent){
		.ops = config->nr_endpoints ? &fleet_ops : &file_ops,
		.store.config = config,
		.store.self = *self,
		.store.init = config->init,
		.store.force = config->force,
	};
	outcome = ask_kernel(agent);
	if (outcome == DONE)
		outcome = agent->ops->open(&agent->store);
	if (outcome != DONE)
		report_failure(agent, outcome);
	return outcome;
}

static bool runs_short(const struct agent *agent, uint64_t until_ms,
		       uint64_t id_time_ms)
{
	uint64_t term = agent->store.config->term_ms;

	return until_ms < id_time_ms + term - term / RENEWALS_PER_TERM;
}

static bool is_due(struct agent *agent)
{
	const struct uuid7_info *info = &agent->lease.info;
	uint64_t now = host_boot_ms();

	/* A new nonce means a reload or a VM fork: skip any back-off. */
	if (agent->nonce != info->grant.nonce) {
		agent->nonce = info->grant.nonce;
		return true;
	}
	if (agent->backoff_ms)
		return now >= agent->retry_at_ms;
	/* Renew even if ID time stands still, or others would take the node. */
	return now >= agent->renew_at_ms ||
	       info->grant.until_ms == UUID7_GRANT_NO_END ||
	       runs_short(agent, info->grant.until_ms, info->snowflake_ms);
}

static enum outcome load(struct agent *agent)
{
	enum outcome outcome = ask_kernel(agent);

	if (outcome != DONE || !is_due(agent))
		return outcome;
	outcome = plan_check_kernel(&agent->store, &agent->lease.info);
	if (outcome == DONE)
		outcome = agent->ops->load(&agent->store, &agent->lease);
	if (outcome == DONE)
		outcome = plan_range(agent);
	if (outcome == DONE)
		agent->phase = PHASE_SAVE;
	return outcome;
}

static enum outcome save(struct agent *agent)
{
	enum outcome outcome = agent->ops->save(&agent->store, &agent->lease);

	agent->phase = outcome == DONE ? PHASE_GRANT : PHASE_LOAD;
	return outcome;
}

static enum outcome tell_kernel(struct agent *agent,
				const struct uuid7_grant *grant)
{
	/* An empty range was saved only to keep the node. It needs no grant. */
	int err = grant->from_ms < grant->until_ms ? device_grant(grant) : 0;

	if (err == -ESTALE)
		return RACED;
	if (err)
		return explain(&agent->store, err == -EPERM ? STOPPED : FAILED,
			       "the kernel refuses the grant: %s",
			       uuid7_strerror(-err));
	return DONE;
}

static enum outcome grant(struct agent *agent)
{
	const struct config *config = agent->store.config;
	const struct lease *lease = &agent->lease;
	const struct uuid7_grant *old = &lease->info.grant;
	struct uuid7_grant new = {
		.layout = config->layout,
		.node = lease->node,
		.from_ms = lease->from_ms,
		.until_ms = lease->until_ms,
		.nonce = old->nonce,
	};
	uint64_t id_time_ms = lease->info.snowflake_ms;
	enum outcome outcome;

	/* plan_check_kernel() has refused any change that is not allowed. */
	if (old->node != new.node || !layout_equal(&old->layout, &new.layout))
		new.flags = UUID7_GRANT_FORCE;
	agent->phase = PHASE_LOAD;
	outcome = tell_kernel(agent, &new);
	if (outcome != DONE)
		return outcome;

	report_grant(agent, &new);
	agent->granted = new;
	agent->store.force = false;
	agent->backoff_ms = 0;
	if (old->until_ms != new.from_ms || new.flags)
		id_time_ms = later(id_time_ms, new.from_ms);
	agent->renew_at_ms = 0;
	if (!runs_short(agent, new.until_ms, id_time_ms)) {
		agent->ready = true;
		agent->renew_at_ms = host_boot_ms() +
				     config->term_ms / RENEWALS_PER_TERM;
	}
	return DONE;
}

/* With jitter, so that a fleet does not return to etcd all at once. */
static void back_off(struct agent *agent)
{
	uint64_t most = sooner(agent->store.config->term_ms / 6,
			       MAX_BACKOFF_MS);
	uint64_t half;

	agent->backoff_ms = sooner(later(2 * agent->backoff_ms, MIN_BACKOFF_MS),
				   most);
	half = agent->backoff_ms / 2;
	agent->retry_at_ms = host_boot_ms() + half + host_random(half + 1);
}

static uint64_t next_wait(const struct agent *agent)
{
	uint64_t poll = sooner(agent->store.config->term_ms / 10, MAX_POLL_MS);
	uint64_t due = agent->backoff_ms ? agent->retry_at_ms :
					   agent->renew_at_ms;
	uint64_t now = host_boot_ms();

	if (agent->phase != PHASE_LOAD || due <= now)
		return 0;
	return sooner(due - now, poll);
}

enum outcome agent_step(struct agent *agent, uint64_t *wait_ms)
{
	static enum outcome (*const steps[])(struct agent *) = {
		[PHASE_LOAD] = load,
		[PHASE_SAVE] = save,
		[PHASE_GRANT] = grant,
	};
	enum outcome outcome = steps[agent->phase](agent);

	if (outcome == FAILED || outcome == STOPPED)
		report_failure(agent, outcome);
	if (outcome != DONE)
		back_off(agent);
	*wait_ms = next_wait(agent);
	return outcome;
}
