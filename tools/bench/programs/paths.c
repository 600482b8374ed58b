// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The paths that "make bench" adds to uuid7-bench: peers, and the bare core. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <sodium.h>

#include "core/encode.h"
#include "core/reserve.h"
#include "../path.h"
#include "boost.h"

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

/* The module's work for a batch, without the kernel around it. */
struct core {
	struct uuid7_word newest;
	struct uuid7_lane lane;
	struct {
		uint8_t key[crypto_stream_chacha20_KEYBYTES];
		uint32_t reserve;
	} seed;
	uint8_t random[UUID7_RUN_MAX * UUID7_RANDOM_BYTES + UUID7_RANDOM_SLACK];
};

static int core_open(struct source *source)
{
	struct core *core = sodium_init() < 0 ? NULL : calloc(1, sizeof(*core));

	if (!core)
		return -ENOMEM;
	randombytes_buf(&core->seed, sizeof(core->seed));
	source->state = core;
	return 0;
}

static void core_chunk(struct core *core, uint8_t *to, unsigned int format,
		       size_t count)
{
	static const uint64_t nonces[] = { 0, 1 };
	struct uuid7_request request = { .count = count };
	struct timespec now;

	/* A new key for each chunk, in place of get_random_bytes(). */
	crypto_stream_chacha20((uint8_t *)&core->seed, sizeof(core->seed),
			       (const uint8_t *)&nonces[0], core->seed.key);
	crypto_stream_chacha20(core->random, count * UUID7_RANDOM_BYTES,
			       (const uint8_t *)&nonces[1], core->seed.key);
	clock_gettime(CLOCK_REALTIME, &now);
	request.now = uuid7_turn_at(now.tv_sec, now.tv_nsec);
	request.random = core->seed.reserve;
	uuid7_encode(to, format,
		     uuid7_reserve(&core->newest, &core->lane, &request),
		     core->random);
}

static long core_run(struct source *source, uint8_t *to, size_t calls)
{
	for (size_t i = 0; i < calls; i++) {
		for (size_t count, left = source->batch; left; left -= count) {
			count = uuid7_min(left, UUID7_RUN_MAX);
			core_chunk(source->state, to, source->format, count);
			to += count * source->size;
		}
	}
	return calls * source->batch;
}

static void core_close(struct source *source)
{
	free(source->state);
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
		.name = "core",
		.summary = "module/core with libsodium's ChaCha20, no kernel",
		.formats = FORMATS_128,
		.order = ORDER_CALLER,
		.batches = true,
		.open = core_open,
		.run = core_run,
		.close = core_close,
	},
	{},
};
