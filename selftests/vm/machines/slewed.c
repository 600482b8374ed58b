// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The load in a guest that slew.py stalls: slewed SECONDS
 *
 * The main thread flips the clock's rate by 8% while two others take IDs, and
 * check each against the newest that either had before the call. It prints how
 * many IDs there were, how many fell, and how often the wall clock itself did.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timex.h>
#include <time.h>

#include <uuid7.h>

#include "core/id.h"

#define FLIP_NS 50000

static _Atomic uint64_t newest_turn;
static atomic_ulong ids, inversions, falls;
static atomic_bool stop;

static uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void *take_ids(void *unused)
{
	uint64_t wall_ns = 0;
	unsigned long made;

	for (made = 0; !stop; made++) {
		uint64_t before = newest_turn, earlier_ns = wall_ns, turn;
		uuid7_t id;

		if (uuid7_next(&id))
			errx(1, "no ID");
		turn = uuid7_id_turn(id.bytes);
		if (turn < before)
			inversions++;
		while (before < turn && !atomic_compare_exchange_weak(
						&newest_turn, &before, turn))
			;
		wall_ns = clock_ns(CLOCK_REALTIME);
		if (wall_ns < earlier_ns)
			falls++;
	}
	ids += made;
	return unused;
}

static void set_tick(long us)
{
	struct timex rate = { .modes = ADJ_TICK, .tick = us };

	if (adjtimex(&rate) < 0)
		err(1, "adjtimex");
}

int main(int argc, char **argv)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC_RAW), end;
	pthread_t threads[2];

	if (argc != 2 || !getenv("UUID7_GUEST"))
		errx(2, "usage, in a guest: slewed SECONDS");
	end = now + strtoull(argv[1], NULL, 10) * 1000000000;
	for (int i = 0; i < 2; i++)
		if (pthread_create(&threads[i], NULL, take_ids, NULL))
			errx(1, "no thread");
	for (int flip = 0; now < end; flip++) {
		uint64_t next = now + FLIP_NS;

		set_tick(flip % 2 ? 10833 : 10000);
		while ((now = clock_ns(CLOCK_MONOTONIC_RAW)) < next)
			;
	}
	set_tick(10000);
	stop = true;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	printf("%lu %lu %lu\n", ids, inversions, falls);
	return 0;
}
