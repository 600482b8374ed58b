// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 reset" brings IDs back to the clock, after a wrong clock has left them
 * far ahead.
 */
#include <stdlib.h>
#include <string.h>

#include "../../common/times.h"
#include "../admin/device.h"
#include "../output.h"
#include "commands.h"

static int run(const struct args *args)
{
	char lead[DURATION_TEXT_SIZE];
	struct uuid7_info info;
	int error;

	(void)args;
	device_require(UUID7_FORMAT_RAW, &info);
	error = device_administer(DEVICE_UUID7, UUID7_IOC_RESET, NULL);
	if (error)
		die("cannot reset: %s", strerror(error));
	out_printf(
		"IDs were %s ahead, and follow the clock again.\n"
		"If the floor is kept in a file, save it now, or a crash brings the old one back.\n",
		format_duration(lead, info.lead_ns / 1000000));
	return EXIT_SUCCESS;
}

const struct command reset_command = {
	.name = "reset",
	.synopsis = "uuid7 reset",
	.summary =
		"Bring v7s and ULIDs back to the clock, giving up their order",
	.details =
		"Use it after correcting a clock that was far ahead. New IDs then sort before\n"
		"some old ones, and differ from them only by chance. Snowflakes are left\n"
		"alone. It needs root.\n",
	.examples =
		"  sudo uuid7 reset && sudo uuid7 floor --save /var/lib/uuid7/floor\n",
	.run = run,
};
