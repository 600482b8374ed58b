/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts of durations, in buckets at most 1/32 of their value wide. */
#ifndef BENCH_HISTOGRAM_H
#define BENCH_HISTOGRAM_H

#include <stdint.h>

#define HISTOGRAM_STEP_BITS 5
#define HISTOGRAM_BUCKETS \
	((64 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS)

struct histogram {
	uint64_t total;
	uint64_t counts[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t ns);
void histogram_merge(struct histogram *sum, const struct histogram *part);

/* The top of the bucket at or below which @share of the durations lie. */
uint64_t histogram_quantile(const struct histogram *histogram, double share);

#endif
