/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A Snowflake generator on a simulated clock, for queue.c and snowflake.c.
 */
#ifndef CORE_FLAKE_H
#define CORE_FLAKE_H

#include "core/queue.h"

#define NONCE	 7
#define EPOCH_MS 1288834974657ULL
#define NOW_MS	 1700000000000ULL

static struct uuid7_flake flake;
static struct uuid7_clock now;

static inline void pass_ns(__u64 ns)
{
	now.boot_ns += ns;
	ns += now.wall_ns;
	now.wall_ms += ns / UUID7_NS_PER_MS;
	now.wall_ns = ns % UUID7_NS_PER_MS;
}

static inline void pass_ms(__u64 ms)
{
	pass_ns(ms * UUID7_NS_PER_MS);
}

/* Starts a generator a second before NOW_MS; returns a grant that suits it. */
static inline struct uuid7_grant start(void)
{
	now = (struct uuid7_clock){ .wall_ms = NOW_MS - 1000 };
	uuid7_flake_init(&flake, NONCE, &now);
	pass_ms(1000);
	return (struct uuid7_grant){ .layout = { EPOCH_MS, 1, 41, 10, 12, 0 },
				     .node = 5,
				     .until_ms = UUID7_GRANT_NO_END,
				     .nonce = NONCE };
}

static inline int give(struct uuid7_grant grant)
{
	return uuid7_flake_grant(&flake, &grant, &now);
}

#endif /* CORE_FLAKE_H */
