/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The two sources of 128-bit IDs: the module, and the fallback in the process. */
#ifndef UUID7_BACKEND_H
#define UUID7_BACKEND_H

#include <uuid7.h>

#pragma GCC visibility push(hidden)

/*
 * For each, prepare() comes first, and is harmless to repeat or to race. Then
 * next() is uuid7_next(), and leaves errno alone, and fill() is uuid7_fill().
 */
int uuid7_module_prepare(void);
int uuid7_module_next(uuid7_t *id);
int uuid7_module_fill(uuid7_t *ids, size_t count);

void uuid7_fallback_prepare(void);
int uuid7_fallback_next(uuid7_t *id);
int uuid7_fallback_fill(uuid7_t *ids, size_t count);

/* Returns a UUID7_ORDER_*. */
unsigned int uuid7_fallback_order(void);

#pragma GCC visibility pop

#endif /* UUID7_BACKEND_H */
