/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Keeping a forked child from using its parent's IDs and keys: they lie in
 * memory that the child finds zero.
 *
 * A signal handler can fork in the middle of a call, and the child then goes on
 * with zeros under its feet. So each process has an incarnation number, which is
 * wiped too. A call reads it first, marks what it stores with it, and starts
 * again if it has changed by the end.
 */
#ifndef UUID7_WIPED_H
#define UUID7_WIPED_H

#include "base.h"

#pragma GCC visibility push(hidden)

extern struct uuid7_process {
	alignas(LARGEST_PAGE) _Atomic uint64_t incarnation;
} uuid7_process;

/*
 * Has a fork wipe these whole pages. Where this fails, as under some sandboxes
 * and emulators, the caller must keep nothing from one call to the next.
 */
int uuid7_wipe_on_fork(void *pages, size_t size);

uint64_t uuid7_incarnate(void);

/* Never 0. For use once uuid7_wipe_on_fork() has succeeded. */
static inline uint64_t uuid7_incarnation(void)
{
	uint64_t incarnation = load_acquire(&uuid7_process.incarnation);

	return likely(incarnation) ? incarnation : uuid7_incarnate();
}

/* The same or 0, read after all that the caller has read so far. */
static inline uint64_t uuid7_incarnation_now(void)
{
	atomic_signal_fence(memory_order_seq_cst);
	return load_relaxed(&uuid7_process.incarnation);
}

#pragma GCC visibility pop

#endif /* UUID7_WIPED_H */
