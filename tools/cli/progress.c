// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The line appears after a second, so short runs never show it. Output to the
 * terminal is progress enough: it wipes the line and starts that second anew.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "../common/times.h"
#include "progress.h"

#define DELAY_MS    1000
#define INTERVAL_MS 200

/* When to draw next; 0 until the wait has begun. */
static int64_t due_ms;
static bool drawn;

void progress_show(uint64_t done, uint64_t total, const char *unit)
{
	struct timespec now;
	int64_t now_ms;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	now_ms = time_to_ms(now);
	if (!due_ms)
		due_ms = now_ms + DELAY_MS;
	if (now_ms < due_ms)
		return;

	drawn = isatty(STDERR_FILENO);
	due_ms = drawn ? now_ms + INTERVAL_MS : INT64_MAX;
	if (drawn && total)
		fprintf(stderr, "\r%" PRIu64 " %s, %.0f%%\033[K", done, unit,
			100.0 * done / total);
	else if (drawn)
		fprintf(stderr, "\r%" PRIu64 " %s\033[K", done, unit);
}

void progress_yield(void)
{
	static int shares_screen = -1;

	if (!due_ms)
		return;
	if (shares_screen < 0)
		shares_screen = isatty(STDOUT_FILENO);
	if (shares_screen)
		progress_clear();
}

void progress_clear(void)
{
	if (drawn)
		fputs("\r\033[K", stderr);
	drawn = false;
	due_ms = 0;
}
