// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The cycle counter's rate, measured against the clock. */
#include "cycles.h"

#define CALIBRATION_NS (2 * NS_PER_MS)

struct instant {
	uint64_t cycles, ns;
};

/* The closest of several pairs of readings, as any one may be interrupted. */
static struct instant read_both(void)
{
	uint64_t closest = UINT64_MAX;
	struct instant best = {};

	for (int try = 0; try < 8; try++) {
		uint64_t before = cycles(), ns = clock_ns();
		uint64_t apart = cycles() - before;

		if (apart < closest) {
			closest = apart;
			best = (struct instant){ before, ns };
		}
	}
	return best;
}

double cycles_per_ns(void)
{
	static double rate;
	struct instant start, end;

	if (rate)
		return rate;
	start = read_both();
	do
		end = read_both();
	while (end.ns - start.ns < CALIBRATION_NS);
	rate = (double)(end.cycles - start.cycles) / (end.ns - start.ns);
	return rate;
}
