// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The load in a guest whose clock skew.py has clamped.
 *
 * Two threads on different CPUs take turns. In some rounds each makes an ID,
 * which must sort after the other's. In the others each only reads the clock, to
 * show that the second reading can equal the first. The program runs until that
 * has happened often, and prints its counts of hand-offs, inversions and ties.
 */
#include <stdio.h>
#include <stdlib.h>

#include <uuid7.h>

#include "../../harness/base.h"

#define STEPS_PER_ROUND 4
#define STEPS_PER_SWAP	200
#define TIES_WANTED	500
#define TIME_LIMIT	(40 * SEC)

/* A thread owns the other variables while @step has its parity. */
static atomic_ulong step;
static atomic_bool stop;
static unsigned long hand_offs, inversions, ties;

static void make_id(void)
{
	static uuid7_t last;
	uuid7_t id;

	require(!uuid7_next(&id));
	hand_offs++;
	inversions += memcmp(&id, &last, sizeof(id)) <= 0;
	last = id;
}

static void read_clock(void)
{
	static int64_t first_ns, last_ns;
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC_RAW);

	first_ns = first_ns ?: now_ns;
	ties += now_ns == last_ns;
	last_ns = now_ns;
	stop = ties >= TIES_WANTED || now_ns - first_ns > TIME_LIMIT;
}

/* It spins, because a CPU that goes to sleep reads the clock and so moves it. */
static void *take_turns(void *arg)
{
	unsigned long mine = (uintptr_t)arg;

	for (;; mine += 2) {
		/*
		 * Two IDs with the same time sort by their writers' numbers, so
		 * each thread must have its share of the CPU that lags.
		 */
		if (mine % STEPS_PER_SWAP < 2)
			pin(mine + mine / STEPS_PER_SWAP);
		while (step != mine && !stop)
			;
		if (stop)
			return NULL;
		if (mine / STEPS_PER_ROUND % 2)
			read_clock();
		else
			make_id();
		step++;
	}
}

int main(void)
{
	pthread_t other = start_thread(take_turns, (void *)1);

	take_turns(NULL);
	require(!pthread_join(other, NULL));
	printf("%lu %lu %lu\n", hand_offs, inversions, ties);
	return 0;
}
