// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The paths that "make bench" adds to uuid7-bench: Boost, and a logger. */
#include <errno.h>

#include "../path.h"
#include "boost.h"
#include "logger.h"

static int boost_open(struct source *source)
{
	source->state = boost_new();
	return source->state ? 0 : -ENOPKG;
}

static long boost_run(struct source *source, uint8_t *to, size_t calls)
{
	boost_generate(source->state, to, calls);
	return calls;
}

static void boost_close(struct source *source)
{
	boost_delete(source->state);
}

const struct path extra_paths[] = {
	{
		.name = "boost",
		.summary = "Boost.UUID's time_generator_v7, one a thread",
		.formats = FORMATS_RAW,
		.open = boost_open,
		.run = boost_run,
		.close = boost_close,
	},
	{
		.name = "log-next",
		.summary = "JSON log lines with IDs from uuid7_next()",
		.formats = FORMATS_RAW,
		.order = ORDER_HOST,
		.open = logger_open_next,
		.run = logger_run_next,
		.close = logger_close,
	},
	{
		.name = "log-boost",
		.summary = "JSON log lines with IDs from Boost",
		.formats = FORMATS_RAW,
		.open = logger_open_boost,
		.run = logger_run_boost,
		.close = logger_close,
	},
	{
		.name = "log-none",
		.summary = "JSON log lines with the same ID in each",
		.formats = FORMATS_RAW,
		.open = logger_open,
		.run = logger_run_none,
		.close = logger_close,
	},
	{},
};
