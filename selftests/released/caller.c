// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A program written against a release's library, for mixed.py.
 *
 *   caller FOLDER CALLER CALLERS
 *
 * Takes IDs beside other callers, who all share a checker in FOLDER and die at an
 * ID that is out of order. Prints how many have a count that belongs to writers.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uuid7.h>

#include "../support/checker.h"

#define BURSTS 1500

struct progress {
	atomic_int finished, left;
};

static int make_burst(struct order_checker *checker, int caller, uint64_t *seed)
{
	int from_windows = 0;

	for (int left = 1 + pick(seed, 64); left; left--) {
		struct call call = call_begin(checker, caller, HOST_ORDER);
		int count = pick(seed, 64) ? 1 : 3;
		uuid7_t ids[3];
		struct id id;

		require(!(count == 1 ? uuid7_next(ids) :
				       uuid7_fill(ids, count)));
		call_end(&call, UUID7_FORMAT_RAW, ids, count);
		decode(UUID7_FORMAT_RAW, ids, &id);
		from_windows += id.count < UUID7_WRITERS;
	}
	return from_windows;
}

static long keep_order(int caller, int callers)
{
	struct progress *progress = map_file("progress", sizeof(*progress));
	struct order_checker *checker = checker_open("checker");
	uint64_t seed = caller + 1;
	long from_windows = 0;

	/* Each goes on until the slowest is done, so that they all overlap. */
	for (int bursts = 1; progress->finished < callers; bursts++) {
		from_windows += make_burst(checker, caller, &seed);
		progress->finished += bursts == BURSTS;
		if (!pick(&seed, 4))
			sleep_ns(pick(&seed, 400) * US);
		if (checker_is_filling(checker, caller))
			sleep_ns(10 * MS);
	}
	if (++progress->left == callers)
		checker_audit(checker);
	return from_windows;
}

int main(int argc, char **argv)
{
	require(!uuid7_init(UUID7_REQUIRE_DEVICE));
	require(argc == 4 && !chdir(argv[1]));
	printf("%ld\n", keep_order(atoi(argv[2]), atoi(argv[3])));
	return 0;
}
