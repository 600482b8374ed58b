/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The little that the agent needs of etcd: linearizable reads, and
 * compare-and-swap. Keys and values are strings. Calls return 0, or a negative
 * errno and the reason in @why.
 */
#ifndef LEASE_ETCD_H
#define LEASE_ETCD_H

#include "config.h"

#define ETCD_KEY_SIZE 192
/* The most keys that one range returns. */
#define ETCD_PAGE     512

struct etcd_range {
	const char *key;
	const char *end; /* exclusive; NULL for @key alone */
};

struct etcd_reader {
	/* Called in key order. A value that is not a short string is "". */
	void (*visit)(struct etcd_reader *reader, const char *key,
		      const char *value, uint64_t revision);
	uint64_t now_ms; /* the server's clock; set before any visit */
	bool more; /* a range was cut short */
};

int etcd_open(const struct config *settings, char why[WHY_SIZE]);

int etcd_read(const struct etcd_range *ranges, unsigned int count,
	      struct etcd_reader *reader, char why[WHY_SIZE]);

/*
 * Write @value if @key is at @revision, which is 0 for a key that does not
 * exist. -ESTALE if it is not. No error shows that the write was not made: it
 * may yet arrive, or libcurl or a proxy may have sent it twice, in which case
 * -ESTALE is the answer to the second copy.
 */
int etcd_swap(const char *key, uint64_t revision, const char *value,
	      char why[WHY_SIZE]);

#endif
