/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The agent keeps the kernel's grant a term ahead of ID time. A renewal has
 * three steps, and the agent may die or be paused before any of them:
 *
 *	PHASE_LOAD	read the node's record, and plan the range after it
 *	PHASE_SAVE	move the record to the end of that range
 *	PHASE_GRANT	only then give the range to the kernel
 */
#ifndef LEASE_AGENT_H
#define LEASE_AGENT_H

#include "store.h"

enum phase {
	PHASE_LOAD,
	PHASE_SAVE,
	PHASE_GRANT,
};

struct agent {
	const struct store_ops *ops;
	struct store store;
	enum phase phase;
	struct lease lease;
	struct uuid7_grant granted; /* our last; all zero before the first */
	bool ready; /* a grant of ours has reached a whole term ahead */
	bool shut_out; /* a device cgroup denies this process the device */

	/* On the boot clock. */
	uint64_t renew_at_ms, retry_at_ms, remind_at_ms;
	uint64_t backoff_ms; /* 0 unless the last renewal failed */
	uint64_t nonce; /* the kernel's, when last seen */
	char said[32]; /* the start of the last failure logged, or "" */
};

/* Opens the store. Like agent_step(), it logs why it did not return DONE. */
enum outcome agent_start(struct agent *agent, const struct config *config,
			 const struct holder *self);

/* Take one step, if one is due. Call again after *@wait_ms, unless STOPPED. */
enum outcome agent_step(struct agent *agent, uint64_t *wait_ms);

/* plan.c: check the kernel's grant against the settings, before any load. */
enum outcome plan_check_kernel(struct store *store,
			       const struct uuid7_info *info);

/* plan.c: choose the range to ask for, after a load. */
enum outcome plan_range(struct agent *agent);

/* report.c: log a failure and the state of the grant, unless just logged. */
void report_failure(struct agent *agent, enum outcome outcome);

/* report.c: log @grant unless routine. Call before setting @agent->granted. */
void report_grant(struct agent *agent, const struct uuid7_grant *grant);

#endif
