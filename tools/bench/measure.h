/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Measures a list of cases, and gives a result for each. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "case.h"

#define ROUNDS_MAX 99

struct settings {
	const char *label;
	unsigned int rounds;
	unsigned int duration_ms;
	bool rate_only;
};

/* A figure that was not measured is negative. */
struct result {
	const struct bench_case *c;
	int error; /* a negative errno, which voids the rest */
	bool skipped; /* the error is that the path is not to be had here */
	const char *via;
	enum order order;
	double rounds_ns[ROUNDS_MAX]; /* for an ID, all workers together */
	double ns; /* their median */
	double rounds_on_cpu[ROUNDS_MAX]; /* of the worker that ran least */
	double on_cpu; /* their median */
	double rounds_call_ns[ROUNDS_MAX]; /* the mean call, in a paced case */
	double call_ns; /* their median */
	uint64_t calls, preempted; /* in those means, and left out of them */
	uint64_t sampled, from_windows; /* as in struct worker */
	double p50_ns, p99_ns, p999_ns; /* for a call */
	double syscalls; /* for a million IDs */
	double memory_kib;
	uint64_t checked, disorder;
	uint64_t handoffs, inversions;
	bool clock_was_set; /* during the run, up to the end of this case */
};

/* Fills a zeroed result for each case. */
void measure(const struct case_list *list, const struct settings *settings,
	     struct result *results);

/* Whether the IDs kept the order that their path promises. */
bool result_in_order(const struct result *result);

/* The share of IDs that were made in windows, or -1 if there were no windows. */
double result_window_share(const struct result *result);

/* Sorts from the shortest to the longest. */
void sort_times(double *times, size_t count);

#endif
