/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A store keeps, for a node, the ID time up to which grants have been made.
 * That time is the node's record. load() reads it. save() moves it forward,
 * durably, and only if nobody else has moved it since. The range between the
 * old record and the new then belongs to the caller alone.
 */
#ifndef LEASE_STORE_H
#define LEASE_STORE_H

#include "config.h"
#include "record.h"

enum outcome {
	DONE,
	RACED, /* somebody else was first: try again, and say nothing */
	FAILED, /* the cause may go away: say why, and try again */
	STOPPED, /* say why, and leave the rest to an operator */
};

/* One renewal, as it is filled in. */
struct lease {
	/* From the kernel. */
	struct uuid7_info info;
	uint64_t clock_ms;

	/* From load(). */
	uint64_t node;
	uint64_t record_ms; /* 0 if the node has no record */
	uint64_t not_before_ms;
	uint64_t witness_ms; /* the time by etcd or by NTP, or 0 */

	/* For save(). */
	uint64_t from_ms, until_ms;
	uint64_t behind_ms; /* the end of a known grant past the record, or 0 */
};

struct store {
	const struct config *config;
	struct holder self;
	bool init, force; /* as in @config, until each has done its work */
	char why[WHY_SIZE];

	/* The rest is for etcd. */
	uint64_t revision; /* of the record that load() read */
	/* The furthest that our writes may have moved a record. */
	uint64_t sent_node, sent_until_ms;
	/* The last write that etcd refused, whose first copy it may have made. */
	uint64_t refused_node, refused_until_ms;
};

struct store_ops {
	enum outcome (*open)(struct store *store);
	enum outcome (*load)(struct store *store, struct lease *lease);
	enum outcome (*save)(struct store *store, const struct lease *lease);
};

extern const struct store_ops file_ops, fleet_ops;

/* Set @store->why, and return @outcome. */
enum outcome explain(struct store *store, enum outcome outcome,
		     const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Whether the kernel has a grant of any kind; a layout's unit is never 0. */
static inline bool has_grant(const struct uuid7_info *info)
{
	return info->grant.layout.unit_ms;
}

static inline uint64_t later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
