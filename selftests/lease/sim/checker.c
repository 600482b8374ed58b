// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Checks that no ID is issued twice in a schedule, and that no two grants of a
 * node overlap. An overlap could produce a duplicate, so it is a finding even
 * if no duplicate happened to be drawn.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "sim.h"

#define SLOTS_PER_HOST	4096
#define GRANTS_PER_HOST 1024

struct range {
	uint64_t node, from_ms, until_ms;
};

static uint64_t ids[MAX_NODES * SLOTS_PER_HOST];
static struct range ranges[MAX_NODES * GRANTS_PER_HOST];
static size_t slots, nr_ids, nr_ranges;

void found(enum finding finding)
{
	world.findings |= 1U << finding;
}

void checker_reset(unsigned int hosts)
{
	slots = uuid7_min(hosts + 2, MAX_NODES) * SLOTS_PER_HOST;
	memset(ids, 0, slots * sizeof(*ids));
	nr_ids = 0;
	nr_ranges = 0;
}

void checker_add_id(uint64_t id)
{
	size_t slot = (id * 0x9e3779b97f4a7c15 >> 32) * slots >> 32;

	if (++nr_ids == slots)
		errx(EXIT_FAILURE, "too many IDs for the checker");
	while (ids[slot] && ids[slot] != id)
		slot = (slot + 1) % slots;
	if (ids[slot])
		found(DUPLICATE);
	ids[slot] = id;
	world.events[IDS]++;
}

void checker_add_grant(const struct uuid7_grant *grant)
{
	if (nr_ranges == sizeof(ranges) / sizeof(*ranges))
		errx(EXIT_FAILURE, "too many grants for the checker");
	ranges[nr_ranges++] = (struct range){ grant->node, grant->from_ms,
					      grant->until_ms };
	world.events[GRANTS]++;
}

static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->node != b->node)
		return a->node < b->node ? -1 : 1;
	return (a->from_ms > b->from_ms) - (a->from_ms < b->from_ms);
}

void checker_finish(void)
{
	qsort(ranges, nr_ranges, sizeof(*ranges), compare);
	for (size_t i = 1; i < nr_ranges; i++)
		if (ranges[i].node == ranges[i - 1].node &&
		    ranges[i].from_ms < ranges[i - 1].until_ms)
			found(OVERLAP);
}
