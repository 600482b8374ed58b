// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The agent's state machine: when to renew, and the steps of a renewal.
 *
 * The agent grants a range to the kernel only straight after the store has
 * confirmed the save that won it. It never uses a range whose save went
 * unconfirmed, or that an earlier run won, because a clone of this VM may have
 * been granted that range.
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

/* Starts a fresh @agent->lease from the kernel's grant and clocks. */
static enum outcome read_kernel_state(struct agent *agent)
{
	struct lease *lease = &agent->lease;
	int err;

	*lease = (struct lease){};
	err = device_info(&lease->info);
	agent->device_denied = err == -EPERM;
	if (err)
		return explain(&agent->store, FAILED, DEVICE_PATH ": %s",
			       device_strerror(err));
	/*
	 * Work out the wall clock from the kernel's answer. If we read it
	 * ourselves, a step of the clock could come between the two readings.
	 */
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
	outcome = read_kernel_state(agent);
	if (outcome == DONE)
		outcome = agent->ops->open(&agent->store);
	if (outcome != DONE)
		report_failure(agent, outcome);
	return outcome;
}

/*
 * Whether a grant that ends at @until_ms has less than two thirds of a term
 * left.
 */
static bool is_running_out(const struct agent *agent, uint64_t until_ms,
			   uint64_t id_time_ms)
{
	uint64_t term = agent->store.config->term_ms;

	return until_ms < id_time_ms + term - term / RENEWALS_PER_TERM;
}

/* Whether to start a renewal now. Also records the kernel's current nonce. */
static bool renewal_is_due(struct agent *agent)
{
	const struct uuid7_info *info = &agent->lease.info;
	uint64_t now = host_boot_ms();

	/* After a reload or a VM fork the grant is gone, so renew at once. */
	if (agent->nonce != info->grant.nonce) {
		agent->nonce = info->grant.nonce;
		return true;
	}
	if (agent->backoff_ms)
		return now >= agent->retry_at_ms;
	/*
	 * Renew on schedule even if ID time stands still; otherwise other hosts
	 * would take the node for abandoned. Replace a plain grant at once.
	 */
	return now >= agent->renew_at_ms ||
	       info->grant.until_ms == UUID7_GRANT_NO_END ||
	       is_running_out(agent, info->grant.until_ms, info->snowflake_ms);
}

/*
 * PHASE_LOAD: if a renewal is due, reads the record and plans the next range.
 */
static enum outcome load(struct agent *agent)
{
	enum outcome outcome = read_kernel_state(agent);

	if (outcome != DONE || !renewal_is_due(agent))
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

/* PHASE_SAVE: moves the record. If that fails, the planned range is dropped. */
static enum outcome save(struct agent *agent)
{
	enum outcome outcome = agent->ops->save(&agent->store, &agent->lease);

	agent->phase = outcome == DONE ? PHASE_GRANT : PHASE_LOAD;
	return outcome;
}

/*
 * Gives @grant to the kernel. The kernel refuses it with -ESTALE if its nonce
 * has changed since we read it, which means a reload or a VM fork.
 */
static enum outcome send_grant(struct agent *agent,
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

/*
 * PHASE_GRANT: gives the saved range to the kernel, and schedules the next
 * renewal.
 */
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
	outcome = send_grant(agent, &new);
	if (outcome != DONE)
		return outcome;

	report_grant(agent, &new);
	agent->granted = new;
	agent->store.force = false;
	agent->backoff_ms = 0;
	/*
	 * Unless the range continues the old grant, ID time has jumped to its
	 * start. If that leaves too little of it, renew again at once.
	 */
	if (old->until_ms != new.from_ms || new.flags)
		id_time_ms = later(id_time_ms, new.from_ms);
	agent->renew_at_ms = 0;
	if (!is_running_out(agent, new.until_ms, id_time_ms)) {
		agent->ready = true;
		agent->renew_at_ms = host_boot_ms() +
				     config->term_ms / RENEWALS_PER_TERM;
	}
	return DONE;
}

/*
 * Doubles the wait before the next try, up to a limit. A random part of up to
 * half the wait keeps a whole fleet from returning to etcd at the same moment.
 */
static void back_off(struct agent *agent)
{
	uint64_t limit = sooner(agent->store.config->term_ms / 6,
				MAX_BACKOFF_MS);
	uint64_t half;

	agent->backoff_ms = sooner(later(2 * agent->backoff_ms, MIN_BACKOFF_MS),
				   limit);
	half = agent->backoff_ms / 2;
	agent->retry_at_ms = host_boot_ms() + half + host_random(half + 1);
}

/*
 * Returns how long to sleep before the next step. The agent wakes at least once
 * a second even if no renewal is due, to notice a reload, a VM fork or a step
 * of the clock.
 */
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
