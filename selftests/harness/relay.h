/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A relay. Two workers, each on a CPU of its own, take turns at calling the
 * library, and pass a baton through shared memory. That is the quickest way in
 * which one program can tell another that its call has returned. Most calls are
 * to uuid7_next(), and the rest are fills of random sizes. A worker dies if its
 * IDs do not sort after the other's.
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

/*
 * Spins until it is time for @leg. After a while it sleeps: the other worker may
 * have lost its CPU, and on a busy host our spinning would keep it from running.
 */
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

/* One worker, which makes every second call. */
static inline void *run_leg(void *arg)
{
	struct relay *relay = arg;
	long leg = relay->started++, in_windows = 0;
	uuid7_t ours[PICKED_FILL_MAX];
	uint64_t seed = leg + 1;

	pin(leg);
	for (; leg < relay->handoffs; leg += 2) {
		size_t fill_size = pick(&seed, 8) ? 0 : pick_fill_size(&seed);
		size_t count = MAX(fill_size, 1);
		uuid7_t theirs;

		await_baton(relay, leg);
		if (relay->before_call)
			relay->before_call(leg);
		theirs = relay->last;
		require(!CALL(fill_size ? uuid7_fill(ours, fill_size) :
					  uuid7_next(ours)));
		/* Hand over before checking, or the delay would hide a race. */
		relay->last = ours[count - 1];
		relay->baton = leg + 1;
		if (relay->sleepers)
			syscall(SYS_futex, &relay->baton, FUTEX_WAKE, 1);
		in_windows += is_from_window(rising(theirs, ours, count));
	}
	relay->in_windows += in_windows;
	return NULL;
}

/*
 * Makes @handoffs calls, and returns how many of them a window served. One worker
 * makes calls 0, 2, 4 and so on. @before_call, if set, runs before each call.
 */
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
