// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "wall_clock.h"

/* So many readings without a tie show that one takes longer than a step. */
#define READS_MIN 32

/* A clock worth waiting for takes STEPS_MIN steps in READS_MAX readings. */
#define READS_MAX 256
#define STEPS_MIN 4

enum uuid7_grain uuid7_wall_grain(void)
{
	uint64_t last = clock_ns(CLOCK_REALTIME);
	int steps = 0;

	for (int reads = 1; reads <= READS_MAX; reads++) {
		uint64_t now = clock_ns(CLOCK_REALTIME);

		steps += now != last;
		last = now;
		if (reads >= READS_MIN && steps >= STEPS_MIN)
			return steps == reads ? UUID7_GRAIN_FINE :
						UUID7_GRAIN_TIES;
	}
	return UUID7_GRAIN_COARSE;
}

void uuid7_wall_await_step(uint64_t turn)
{
	for (int reads = 0; reads < READS_MAX; reads++)
		if (uuid7_wall_turn() != turn)
			return;
}
