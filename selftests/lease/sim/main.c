// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: simulate SMALL LARGE [FIRST]
 *
 * Runs SMALL schedules with a few hosts and LARGE schedules with 1,024 hosts,
 * on consecutive seeds from FIRST. It then prints how often each event and each
 * finding occurred. A run of just one schedule also shows the agents' log.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../../tools/common/number.h"
#include "sim.h"

static const char *const finding_names[FINDINGS] = {
	"duplicate", "overlap", "poisoned", "stoppage", "stuck",
};

static const char *const event_names[EVENTS] = {
	"grants",      "ids",	       "kills",		"pauses",
	"reloads",     "power_cuts",   "cuts_in_write", "full_disks",
	"clock_steps", "forks",	       "copied_disks",	"operator_acts",
	"partitions",  "lost_replies", "late_writes",	"lost_races",
	"takeovers",
};

static uint64_t counts[FINDINGS], first_seeds[FINDINGS];

static void run(uint64_t seed, bool etcd, unsigned int hosts)
{
	unsigned int findings = run_schedule(seed, etcd, hosts);

	for (int i = 0; i < FINDINGS; i++)
		if (findings & 1U << i && !counts[i]++)
			first_seeds[i] = seed;
}

int main(int argc, char **argv)
{
	uint64_t small, large, first = 1;

	if (argc < 3 || argc > 4 || parse_u64(argv[1], &small) ||
	    parse_u64(argv[2], &large) ||
	    (argv[3] && parse_u64(argv[3], &first)))
		errx(2, "usage: simulate SMALL LARGE [FIRST]");
	world.verbose = small + large == 1;

	/* A third are one host with a state file; the rest, fleets of 2 to 6. */
	for (uint64_t seed = first; seed < first + small; seed++)
		run(seed, seed % 3, seed % 3 ? 2 + seed % 5 : 1);
	for (uint64_t seed = first; seed < first + large; seed++)
		run(seed, true, MAX_NODES);

	for (int i = 0; i < EVENTS; i++)
		printf("event %s %" PRIu64 "\n", event_names[i],
		       world.events[i]);
	for (int i = 0; i < FINDINGS; i++)
		if (counts[i])
			printf("finding %s %" PRIu64 " first at seed %" PRIu64
			       "\n",
			       finding_names[i], counts[i], first_seeds[i]);
	return 0;
}
