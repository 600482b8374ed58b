/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A relay: two workers, each on a CPU of its own, take turns through shared
 * memory and make one call of the library a turn. This is the tightest hand-off
 * that there is. A worker whose ID does not sort after the other's dies.
 */
#ifndef UUID7_SELFTESTS_RELAY_H
#define UUID7_SELFTESTS_RELAY_H

#include <stdalign.h>

#include <linux/futex.h>

#include "library.h"

struct relay {
	alignas(128) atomic_int baton;
	atomic_int sleepers;
	uuid7_t last; /* belongs to whoever has the baton */

	alignas(128) long handoffs;
	void (*before_call)(long handoff); /* or NULL */
	atomic_int started;
	atomic_long in_windows;
};

/* Sleeps if the other has lost its CPU, or a busy host would starve them both. */
static inline void await_baton(struct relay *relay, int leg)
{
	for (long spins = 1; relay->baton != leg; spins++) {
		if (spins % 65536)
			continue;
		relay->sleepers++;
		syscall(SYS_futex, &relay->baton, FUTEX_WAIT, leg - 1, NULL);
		relay->sleepers--;
	}
}

static inline void *run_leg(void *arg)
{
	struct relay *relay = arg;
	long leg = relay->started++, in_windows = 0;

	pin(leg);
	for (; leg < relay->handoffs; leg += 2) {
		uuid7_t theirs, ours;

		await_baton(relay, leg);
		if (relay->before_call)
			relay->before_call(leg);
		theirs = relay->last;
		require(!CALL(uuid7_next(&ours)));
		relay->last = ours;
		relay->baton = leg + 1;
		if (relay->sleepers)
			syscall(SYS_futex, &relay->baton, FUTEX_WAKE, 1);
		in_windows += is_from_window(rising(theirs, &ours, 1));
	}
	relay->in_windows += in_windows;
	return NULL;
}

/* Hand-offs 0, 2, 4 and so on are one worker's. Returns how many had a window. */
static inline long run_relay(enum workers workers, long handoffs,
			     void (*before_call)(long handoff))
{
	struct relay *relay = map_shared(sizeof(*relay));

	relay->handoffs = handoffs;
	relay->before_call = before_call;
	run_workers(workers, 2, run_leg, relay);
	dprintf(STDOUT_FILENO, "# %ld hand-offs, %ld in windows\n", handoffs,
		relay->in_windows);
	return relay->in_windows;
}

#endif /* UUID7_SELFTESTS_RELAY_H */
