// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A program written against the release's library, for mixed.py.
 *
 *   caller order FOLDER ACCOUNT CALLERS
 *	Takes IDs beside other callers, who all share a ledger in FOLDER and die
 *	at an ID that is out of order. Prints how many came from a window.
 *   caller alone | interrupted | slow
 *	Prints how many system calls that pattern of uuid7_next() takes.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <uuid7.h>

#include "../support/ledger.h"

#define BURSTS	   1500
#define TRACEPOINT "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"

struct progress {
	atomic_int finished, left;
};

/* Returns how many of the IDs have a count that belongs to writers. */
static int make_burst(struct ledger *ledger, int account, uint64_t *seed)
{
	int from_windows = 0;

	for (int left = 1 + pick(seed, 64); left; left--) {
		struct call call = call_begin(ledger, account, HOST_ORDER);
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

static long keep_order(int account, int callers)
{
	struct progress *progress = map_file("progress", sizeof(*progress));
	struct ledger *ledger = ledger_open("ledger");
	uint64_t seed = account + 1;
	long from_windows = 0;

	/* Each goes on until the slowest is done, so that they all overlap. */
	for (int bursts = 1; progress->finished < callers; bursts++) {
		from_windows += make_burst(ledger, account, &seed);
		progress->finished += bursts == BURSTS;
		if (!pick(&seed, 4))
			sleep_ns(pick(&seed, 400) * US);
		if (ledger_is_filling(ledger, account))
			sleep_ns(10 * MS);
	}
	if (++progress->left == callers)
		ledger_audit(ledger);
	return from_windows;
}

static long count_system_calls(const char *pattern)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(event),
		.config = get_number(TRACEPOINT, ""),
	};
	bool interrupted = !strcmp(pattern, "interrupted");
	bool slow = !strcmp(pattern, "slow");
	int calls = slow ? 100 : interrupted ? 5000 : 200000;
	int fd = open_device(DEV_UUID7, O_RDONLY), counter;
	uint64_t count;
	uuid7_t id;

	require(!uuid7_next(&id));
	counter = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
	require(counter >= 0);
	for (int i = 0; i < calls; i++) {
		if (interrupted)
			next_id(fd, 0);
		if (slow)
			sleep_ns(5 * MS);
		require(!uuid7_next(&id));
	}
	require(read(counter, &count, sizeof(count)) == sizeof(count));
	/* Less those that the loop and the reading made themselves. */
	return count - (interrupted || slow ? calls : 0) - 1;
}

int main(int argc, char **argv)
{
	require(!uuid7_init(UUID7_REQUIRE_DEVICE));
	if (argc == 2) {
		printf("%ld\n", count_system_calls(argv[1]));
		return 0;
	}
	require(argc == 5 && !chdir(argv[2]));
	printf("%ld\n", keep_order(atoi(argv[3]), atoi(argv[4])));
	return 0;
}
