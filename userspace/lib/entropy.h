/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The library's two outside sources of random bits: the kernel and the CPU. */
#ifndef UUID7_ENTROPY_H
#define UUID7_ENTROPY_H

#include "base.h"

#pragma GCC visibility push(hidden)

/* Fills @buffer from getrandom(), which waits until the kernel's CSPRNG is ready. */
int uuid7_getrandom(void *buffer, size_t size);

/* Finds out whether the CPU has a generator. Until then, every draw fails. */
void uuid7_cpu_random_prepare(void);

/* Returns a number from the CPU's generator, or 0 if it has none or that failed. */
uint64_t uuid7_cpu_random(void);

#pragma GCC visibility pop

#endif /* UUID7_ENTROPY_H */
