// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A program that mixed.py builds against each release of the library.
 *
 *   caller FOLDER NUMBER CALLERS
 *
 * It is one of CALLERS copies that run at once, and that share an order checker in
 * FOLDER. Each calls uuid7_next() and makes fills of random sizes, and dies if an ID
 * is out of order. At the end it prints struct tally and its run time as JSON.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uuid7.h>

#include "../../harness/checker.h"

#define BURSTS 1500

/* Shared by all callers. */
struct progress {
	atomic_int finished; /* those that have made BURSTS bursts */
	atomic_int left; /* those that have stopped */
};

struct tally {
	long fills;
	long large_fills; /* of more than WINDOW_FILL_MAX IDs */
	long nexts_in_windows;
	long fills_in_windows;
	long syscalls; /* inside the library */
};

static void call_once(struct order_checker *checker, int caller, uint64_t *seed,
		      struct tally *tally)
{
	static uuid7_t ids[PICKED_FILL_MAX];
	bool is_fill = !pick(seed, 32);
	int count = is_fill ? pick_fill_size(seed) : 1;
	struct call call = call_begin(checker, caller, HOST_ORDER);
	struct id id;

	require(!(is_fill ? uuid7_fill(ids, count) : uuid7_next(ids)));
	call_end(&call, UUID7_FORMAT_RAW, ids, count);
	decode(UUID7_FORMAT_RAW, ids, &id);
	tally->fills += is_fill;
	tally->large_fills += count > WINDOW_FILL_MAX;
	if (is_fill)
		tally->fills_in_windows += id.count < UUID7_WRITERS;
	else
		tally->nexts_in_windows += id.count < UUID7_WRITERS;
}

static struct tally keep_order(int caller, int callers)
{
	struct progress *progress = map_file("progress", sizeof(*progress));
	struct order_checker *checker = checker_open("checker");
	uint64_t seed = caller + 1;
	struct tally tally = {};

	/* Each goes on until the slowest is done, so that they all overlap. */
	for (int bursts = 1; progress->finished < callers; bursts++) {
		syscalls();
		for (int left = 1 + pick(&seed, 64); left; left--)
			call_once(checker, caller, &seed, &tally);
		tally.syscalls += syscalls();
		progress->finished += bursts == BURSTS;
		if (!pick(&seed, 4))
			sleep_ns(pick(&seed, 400) * US);
		if (checker_is_filling(checker, caller))
			sleep_ns(10 * MS);
	}
	if (++progress->left == callers)
		checker_audit(checker);
	return tally;
}

int main(int argc, char **argv)
{
	int64_t start = mono_ns();
	struct tally tally;

	require(!uuid7_init(UUID7_REQUIRE_DEVICE));
	require(argc == 4 && !chdir(argv[1]));
	tally = keep_order(atoi(argv[2]), atoi(argv[3]));
	printf("{\"fills\": %ld, \"large_fills\": %ld, \"nexts_in_windows\": %ld, ",
	       tally.fills, tally.large_fills, tally.nexts_in_windows);
	printf("\"fills_in_windows\": %ld, \"syscalls\": %ld, \"seconds\": %.1f}\n",
	       tally.fills_in_windows, tally.syscalls,
	       (double)(mono_ns() - start) / SEC);
	return 0;
}
