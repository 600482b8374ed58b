// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The paths that "make bench" adds to uuid7-bench: peers, and a logger. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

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

/* The system's libuuid may be too old for version 7, so this is the cache's. */
static int libuuid_open(struct source *source)
{
	const char *cache = getenv("UUID7_CACHE");
	char name[PATH_MAX];
	void *library;

	if (!cache)
		return -ENOPKG;
	snprintf(name, sizeof(name), "%s/peers/util-linux/lib/libuuid.so.1",
		 cache);
	library = dlopen(name, RTLD_NOW);
	source->state = library ? dlsym(library, "uuid_generate_time_v7") :
				  NULL;
	return source->state ? 0 : -ENOPKG;
}

static long libuuid_run(struct source *source, uint8_t *to, size_t calls)
{
	void (*generate)(uint8_t id[16]) = source->state;

	for (size_t i = 0; i < calls; i++)
		generate(to + i * UUID7_SIZE_RAW);
	return calls;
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
		.name = "libuuid",
		.summary = "uuid_generate_time_v7()",
		.formats = FORMATS_RAW,
		.open = libuuid_open,
		.run = libuuid_run,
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
