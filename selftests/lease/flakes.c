// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A program through which the tests watch and control a host's Snowflakes.
 *
 * flakes info	prints the grant and ID time, as JSON
 * flakes draw	prints every ID there is to be had, until it is killed
 *
 * Other commands go to device_control().
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "flakes.h"

#define DRAW_EVERY_US 40000

static int info(void)
{
	struct uuid7_info now;
	int err = device_info(&now);

	if (err)
		return err;
	printf("{\"node\": %llu, \"from_ms\": %llu, \"until_ms\": %llu, \"time_ms\": %llu, \"lead_ms\": %llu, \"error\": %u, \"forks\": %llu}\n",
	       now.grant.node, now.grant.from_ms, now.grant.until_ms,
	       now.snowflake_ms, now.snowflake_lead_ms, now.snowflake_error,
	       now.vm_forks);
	return 0;
}

static int draw(void)
{
	do {
		uint64_t id;

		while (!device_take(&id))
			printf("%llu\n", (unsigned long long)id);
		usleep(DRAW_EVERY_US);
	} while (!fflush(stdout));
	return -1;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	if (!strcmp(argv[1], "info"))
		return !!info();
	if (!strcmp(argv[1], "draw"))
		return !!draw();
	return !!device_control(argv[1], argv[2]);
}
