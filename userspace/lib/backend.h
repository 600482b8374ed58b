/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The choice between the module and the fallback, and the fallback itself. */
#ifndef UUID7_BACKEND_H
#define UUID7_BACKEND_H

#include <uuid7.h>

#include "sys.h"

#pragma GCC visibility push(hidden)

/*
 * 0 until the choice is made; then a UUID7_BACKEND_*, which is ready for use,
 * or a negative errno if the fallback was chosen and then forbidden.
 */
extern atomic_int uuid7_chosen;

int uuid7_choose(void);

/* Returns a UUID7_BACKEND_* or a negative errno, and leaves errno alone. */
static inline int uuid7_choice(void)
{
	int chosen = load_acquire(&uuid7_chosen);

	return likely(chosen) ? chosen : uuid7_choose();
}

/* Maps the batch of uuid7_next(). */
int uuid7_next_prepare(void);

int uuid7_local_prepare(void);

/* These two leave errno alone. */
int uuid7_local_next(uuid7_t *id);
int uuid7_local_fill(uuid7_t *ids, size_t count);

#pragma GCC visibility pop

#endif /* UUID7_BACKEND_H */
