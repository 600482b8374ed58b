/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The two sources of 128-bit IDs: the module, and the fallback in the process. */
#ifndef UUID7_BACKEND_H
#define UUID7_BACKEND_H

#include <uuid7.h>

#pragma GCC visibility push(hidden)

/*
 * Opens the device and maps its status page. Threads may repeat this or race
 * through it. Returns why the module cannot be used, or 0.
 */
int uuid7_module_prepare(void);

/*
 * Each back end's uuid7_next() and uuid7_fill(). They leave errno alone, and @count
 * is at least 1.
 */
int uuid7_module_next(uuid7_t *id);
int uuid7_module_fill(uuid7_t *ids, size_t count);
int uuid7_fallback_next(uuid7_t *id);
int uuid7_fallback_fill(uuid7_t *ids, size_t count);

/* Returns the UUID7_ORDER_* that the fallback gives on the present clock. */
unsigned int uuid7_fallback_order(void);

#pragma GCC visibility pop

#endif /* UUID7_BACKEND_H */
