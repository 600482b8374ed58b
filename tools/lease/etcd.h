/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The two things that the agent needs of etcd: linearizable reads, and
 * compare-and-swap. Keys and values are strings. Each call returns 0, or a
 * negative errno with the reason in @why.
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
	/* Called for each key, in order. A binary or overlong value is "". */
	void (*visit)(struct etcd_reader *reader, const char *key,
		      const char *value, uint64_t revision);
	uint64_t now_ms; /* the server's clock; set before any visit */
	bool more; /* a range had more than ETCD_PAGE keys */
};

int etcd_open(const struct config *settings, char why[WHY_SIZE]);

/* Reads @count ranges in one transaction, and passes each key to @reader. */
int etcd_read(const struct etcd_range *ranges, unsigned int count,
	      struct etcd_reader *reader, char why[WHY_SIZE]);

/*
 * Writes @value to @key if the key is still at @revision, and returns -ESTALE
 * if it is not. A key that does not exist is at revision 0.
 *
 * An error never proves that the write was not made. The request may still
 * arrive later. Or libcurl or a proxy may have sent it twice, so that the first
 * copy succeeded and -ESTALE is the answer to the second.
 */
int etcd_swap(const char *key, uint64_t revision, const char *value,
	      char why[WHY_SIZE]);

#endif
