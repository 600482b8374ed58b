// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Implements the agent's host.h for the simulated machine world.current.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "../../../tools/lease/host.h"
#include "sim.h"

struct world world;

/* Returns a random number below @limit, from a SplitMix64 generator. */
uint64_t below(uint64_t limit)
{
	uint64_t z = world.random += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return (z ^ z >> 31) % limit;
}

struct uuid7_clock machine_clock(const struct machine *machine)
{
	return (struct uuid7_clock){
		.wall_ms = world.now + machine->clock_error_ms,
		.boot_ns = (world.now - machine->booted) * UUID7_NS_PER_MS,
	};
}

/* Takes every ID of the present time unit, so that any reuse of it shows. */
void machine_draw(struct machine *machine)
{
	struct uuid7_clock clock = machine_clock(machine);
	struct uuid7_flake_range range;
	struct uuid7_unit unit;

	if (uuid7_flake_unit(&machine->flake, &clock, &unit) || !unit.left)
		return;
	range = uuid7_flake_take(&machine->flake, &unit, unit.left);
	for (uint32_t i = 0; i < range.nr; i++)
		checker_add_id(range.first + i * range.step);
}

int device_info(struct uuid7_info *info)
{
	struct uuid7_clock clock = machine_clock(world.current);

	*info = (struct uuid7_info){ .vm_forks = world.current->vm_forks };
	uuid7_flake_info(&world.current->flake, &clock, info);
	return 0;
}

int device_grant(const struct uuid7_grant *grant)
{
	struct uuid7_clock clock = machine_clock(world.current);
	int err = uuid7_flake_grant(&world.current->flake, grant, &clock);

	if (!err)
		checker_add_grant(grant);
	return err;
}

uint64_t host_boot_ms(void)
{
	return world.now - world.current->booted;
}

bool host_clock_synced(void)
{
	return false;
}

uint64_t host_random(uint64_t limit)
{
	return below(limit);
}

void host_log(const char *format, ...)
{
	va_list arguments;

	if (!world.verbose)
		return;
	printf("# %" PRIu64 " %s: ", world.now, world.current->self.host);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}
