/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Times one worker's calls singly, and keeps what their mean needs. */
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

#include "path.h"

struct stopwatch {
	/* Sums are in cycles. */
	uint64_t calls, sum;
	uint64_t empty_calls, empty_sum;
	uint64_t preempted; /* calls that are in no sum */
	/* The rest is private. */
	uint64_t slow, pause, empty_limit, last_end;
	int64_t off_cpu_ns;
	long sleeps;
};

/* @pause is how many cycles the worker spends between calls. */
void stopwatch_start(struct stopwatch *watch, uint64_t pause);

/* Makes one request of @path, and returns what its run() does. */
long stopwatch_call(struct stopwatch *watch, const struct path *path,
		    struct source *source, uint8_t *to);

/* The time of all counted calls, each less the time of an empty call. */
double stopwatch_net_ns(const struct stopwatch *watch);

#endif
