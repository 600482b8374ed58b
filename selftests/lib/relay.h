/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A relay: two workers, each on a CPU of its own, take turns through shared
 * memory and make one call a turn. This is the tightest hand-off that there is.
 */
#ifndef UUID7_TEST_LIB_RELAY_H
#define UUID7_TEST_LIB_RELAY_H

#include <sched.h>
#include <stdalign.h>

#include <linux/futex.h>

#include "helpers.h"

struct relay {
	alignas(128) atomic_int baton;
	atomic_int sleepers;
	/* These three belong to whoever has the baton. */
	uuid7_t last;
	long inverted;
	long in_windows;

	alignas(128) long handoffs;
	void (*before_call)(long handoff); /* or NULL */
	atomic_int started;
};

/* The @nth of the CPUs that this process may use, or -1. */
static inline int allowed_cpu(int nth)
{
	cpu_set_t allowed;

	MUST(!sched_getaffinity(0, sizeof(allowed), &allowed));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && !nth--)
			return cpu;
	return -1;
}

static inline void pin(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	MUST(cpu < 0 || !sched_setaffinity(0, sizeof(only), &only));
}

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
	long leg = relay->started++;

	pin(allowed_cpu(leg));
	for (; leg < relay->handoffs; leg += 2) {
		uuid7_t id;

		await_baton(relay, leg);
		if (relay->before_call)
			relay->before_call(leg);
		id = next();
		relay->inverted += !before(relay->last, id);
		relay->in_windows += is_from_window(id);
		relay->last = id;
		relay->baton = leg + 1;
		if (relay->sleepers)
			syscall(SYS_futex, &relay->baton, FUTEX_WAKE, 1);
	}
	return NULL;
}

enum workers {
	THREADS,
	PROCESSES
};

static inline struct relay *run_relay(enum workers workers, long handoffs,
				      void (*before_call)(long handoff))
{
	struct relay *relay = shared_memory(sizeof(*relay));
	pthread_t threads[2];
	pid_t children[2];

	relay->handoffs = handoffs;
	relay->before_call = before_call;
	for (int i = 0; i < 2; i++) {
		if (workers == THREADS) {
			threads[i] = start_thread(run_leg, relay);
			continue;
		}
		children[i] = fork();
		if (!children[i])
			_exit(run_leg(relay) != NULL);
	}
	for (int i = 0; i < 2; i++)
		MUST(workers == THREADS ? !pthread_join(threads[i], NULL) :
					  succeeds(children[i]));
	dprintf(STDOUT_FILENO,
		"# %ld hand-offs: %ld inverted, %ld in windows\n", handoffs,
		relay->inverted, relay->in_windows);
	return relay;
}

#endif /* UUID7_TEST_LIB_RELAY_H */
