/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Times one worker's calls singly, and keeps what their mean needs. */
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

#include "path.h"

struct stopwatch {
	/* What to time. Its user sets these, and zeroes the rest. */
	const struct path *path;
	struct source *source;
	uint8_t *to;
	uint64_t pause; /* between calls; all times are in cycles */
	bool asleep; /* for that pause */

	uint64_t calls, sum;
	uint64_t preempted; /* calls that are in no sum */
	uint64_t last_end;
	/* The rest is private. */
	uint64_t slow, empty_calls, empty_sum, empty_least;
	int64_t off_cpu_ns;
	long sleeps;
};

void stopwatch_start(struct stopwatch *watch);

/* Makes one request of the path, and returns what its run() does. */
long stopwatch_call(struct stopwatch *watch);

/* The time of all counted calls, each less the time of an empty call. */
double stopwatch_net_ns(const struct stopwatch *watch);

#endif
