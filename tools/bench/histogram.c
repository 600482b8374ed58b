// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A bucket's number is a small float: an exponent, then five leading bits. */
#include "histogram.h"

#define STEPS (1U << HISTOGRAM_STEP_BITS)

void histogram_add(struct histogram *histogram, uint64_t ns)
{
	int shift = 63 - __builtin_clzll(ns | STEPS) - HISTOGRAM_STEP_BITS;

	histogram->counts[shift * STEPS + (ns >> shift)]++;
	histogram->total++;
}

void histogram_merge(struct histogram *sum, const struct histogram *part)
{
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++)
		sum->counts[i] += part->counts[i];
	sum->total += part->total;
}

uint64_t histogram_quantile(const struct histogram *histogram, double share)
{
	uint64_t seen = 0;
	unsigned int i, shift;

	for (i = 0; i < HISTOGRAM_BUCKETS - 1; i++) {
		seen += histogram->counts[i];
		if (seen >= share * histogram->total)
			break;
	}
	shift = i < STEPS ? 0 : i / STEPS - 1;
	return ((uint64_t)(i - shift * STEPS + 1) << shift) - 1;
}
