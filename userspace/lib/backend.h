/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The two sources of 128-bit IDs: the module, and the fallback in the process. */
#ifndef UUID7_BACKEND_H
#define UUID7_BACKEND_H

#include <uuid7.h>

#pragma GCC visibility push(hidden)

/**
 * struct uuid7_backend_ops - a back end
 * @id: its UUID7_BACKEND_*
 * @prepare: makes it ready for the others; harmless to repeat or to race
 * @next: uuid7_next(), which leaves errno alone
 * @fill: uuid7_fill(), for at least one ID
 * @order: returns a UUID7_ORDER_*
 */
struct uuid7_backend_ops {
	unsigned int id;
	int (*prepare)(void);
	int (*next)(uuid7_t *id);
	int (*fill)(uuid7_t *ids, size_t count);
	unsigned int (*order)(void);
};

extern const struct uuid7_backend_ops uuid7_host_backend;
extern const struct uuid7_backend_ops uuid7_local_backend;

#pragma GCC visibility pop

#endif /* UUID7_BACKEND_H */
