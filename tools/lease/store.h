/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The interface between the agent and its two stores: a state file (file.c) and
 * etcd (fleet.c).
 *
 * For each node, a store keeps the ID time up to which that node has been
 * granted. That time is the node's record. load() reads it. save() moves it
 * forward, durably, and only if nobody else has moved it since the load. The
 * range between the old record and the new one then belongs to the caller
 * alone.
 */
#ifndef LEASE_STORE_H
#define LEASE_STORE_H

#include "config.h"
#include "record.h"

/* How a step ended, and what the agent does next. */
enum outcome {
	DONE,
	RACED, /* somebody else was first: try again, and log nothing */
	FAILED, /* the cause may go away: log it, and try again */
	STOPPED, /* an operator must act: log why, and exit */
};

/* One renewal. The steps fill it in from top to bottom. */
struct lease {
	/* From the kernel. */
	struct uuid7_info info;
	uint64_t clock_ms; /* the wall clock */

	/* From load(). */
	uint64_t node;
	uint64_t record_ms; /* 0 if the node has no record */
	uint64_t not_before_ms; /* the range may not start before this */
	uint64_t reference_ms; /* the time by etcd or by NTP, or 0 if unknown */

	/* From plan_range(): the range to save, and then to grant. */
	uint64_t from_ms, until_ms;
	/* The end of an earlier grant that the record fails to cover, or 0. */
	uint64_t unrecorded_until_ms;
};

struct store {
	const struct config *config;
	struct holder self;
	bool init, force; /* from @config; each is cleared once it is used */
	char why[WHY_SIZE]; /* the reason for the last failure */

	/* Only the etcd store uses the rest. */
	uint64_t revision; /* of the record that load() read */
	/* The node that we last wrote, and the furthest we may have moved it. */
	uint64_t sent_node, sent_until_ms;
	/*
	 * The last write that etcd refused. If the request was sent twice, the
	 * first copy may have been applied all the same.
	 */
	uint64_t refused_node, refused_until_ms;
};

struct store_ops {
	enum outcome (*open)(struct store *store);
	enum outcome (*load)(struct store *store, struct lease *lease);
	enum outcome (*save)(struct store *store, const struct lease *lease);
};

extern const struct store_ops file_ops, fleet_ops;

/*
 * In report.c. Formats the reason for a failure into @store->why, and returns
 * @outcome.
 */
enum outcome explain(struct store *store, enum outcome outcome,
		     const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Whether the kernel has a grant. Without one, the layout's unit is 0. */
static inline bool has_grant(const struct uuid7_info *info)
{
	return info->grant.layout.unit_ms;
}

static inline uint64_t later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
