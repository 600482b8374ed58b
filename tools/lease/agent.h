/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The lease agent keeps the kernel supplied with Snowflake grants. A grant lets
 * the kernel issue one node's IDs for a range of "ID time", which is the time
 * that the IDs carry. The agent keeps the end of the grant one term ahead of ID
 * time. docs/snowflakes.md describes this from the operator's side.
 *
 * A renewal has three steps. The agent may die or be paused before any of them,
 * and no ID may repeat because of that:
 *
 *	PHASE_LOAD	read the node's record, and plan the range after it
 *	PHASE_SAVE	move the record to the end of that range
 *	PHASE_GRANT	only then give the range to the kernel
 *
 * If the kernel had the range before the store did, a crash between the two
 * would let the next agent grant the same range again.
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
	enum phase phase; /* the next step */
	struct lease lease; /* the renewal in progress */
	struct uuid7_grant granted; /* our last grant, or all zero */
	bool ready; /* one of our grants has reached a whole term ahead */
	bool device_denied; /* a device cgroup denies this process the device */

	/* These deadlines are on CLOCK_BOOTTIME, which nobody can set. */
	uint64_t renew_at_ms, retry_at_ms, log_again_at_ms;
	uint64_t backoff_ms; /* 0 unless the last renewal failed */
	uint64_t nonce; /* the kernel's nonce when we last looked */
	char last_failure[32]; /* how the last logged failure began, or "" */
};

/* Sets up @agent and opens its store. Logs why if it does not return DONE. */
enum outcome agent_start(struct agent *agent, const struct config *config,
			 const struct holder *self);

/*
 * Takes the next step of a renewal, if one is due, and logs any failure. Unless
 * it returns STOPPED, call it again after *@wait_ms.
 */
enum outcome agent_step(struct agent *agent, uint64_t *wait_ms);

/*
 * In plan.c. Stops the agent if the kernel is issuing IDs under another layout
 * or node than the settings name, unless --force allows that.
 */
enum outcome plan_check_kernel(struct store *store,
			       const struct uuid7_info *info);

/*
 * In plan.c. Chooses the range that @agent->lease will ask for, once the store
 * has loaded the record.
 */
enum outcome plan_range(struct agent *agent);

/*
 * In report.c. Logs the state of the grant and the reason in @agent->store.why,
 * unless the same was logged less than a minute ago.
 */
void report_failure(struct agent *agent, enum outcome outcome);

/*
 * In report.c. Logs @grant unless it is a routine renewal. It compares @grant
 * with @agent->granted, so call it before updating that.
 */
void report_grant(struct agent *agent, const struct uuid7_grant *grant);

#endif
