/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The system calls that reach the module. This and ring.h are the library's
 * whole contact with it. Results are the kernel's, or a negative errno.
 */
#ifndef UUID7_NODE_H
#define UUID7_NODE_H

#include <linux/uuid7.h>

#pragma GCC visibility push(hidden)

enum uuid7_node {
	UUID7_NODE_IDS,
	UUID7_NODE_SNOWFLAKE,
	UUID7_NODES
};

static inline enum uuid7_node uuid7_node_of(unsigned int format)
{
	return format >= UUID7_FORMAT_U64 ? UUID7_NODE_SNOWFLAKE :
					    UUID7_NODE_IDS;
}

int uuid7_node_open(enum uuid7_node node);

/* 0 if the node exists. Needs no free descriptor. */
int uuid7_node_exists(enum uuid7_node node);

int uuid7_node_ioctl(int fd, unsigned int command, void *arg);

/* Waits until @fd is readable, a signal comes or the time is up. */
int uuid7_node_poll(int fd, long long timeout_ns);

/* The status page, or NULL. */
const struct uuid7_status_page *uuid7_node_map(int fd);
void uuid7_node_unmap(const struct uuid7_status_page *page);

#pragma GCC visibility pop

#endif /* UUID7_NODE_H */
