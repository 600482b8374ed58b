// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The paths to compare with on any Linux host. None promises an order. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "path.h"

/* The file stays open between IDs, which is the cheapest way to read it. */
static int proc_open(struct source *source)
{
	source->via = "read";
	source->fd = open("/proc/sys/kernel/random/uuid", O_RDONLY | O_CLOEXEC);
	return source->fd < 0 ? -errno : 0;
}

static long proc_run(struct source *source, uint8_t *to, size_t calls)
{
	for (size_t i = 0; i < calls; i++, to += UUID7_SIZE_TEXT) {
		ssize_t got = pread(source->fd, to, UUID7_SIZE_TEXT, 0);

		if (got != UUID7_SIZE_TEXT)
			return got < 0 ? -errno : -EIO;
	}
	return calls;
}

/* Uses libuuid's version 7, or version 4 if the library is too old for that. */
static int libuuid_open(struct source *source)
{
	void *library = dlopen("libuuid.so.1", RTLD_NOW);

	if (!library)
		return -ENOPKG;
	source->via = "version-7";
	source->state = dlsym(library, "uuid_generate_time_v7");
	if (!source->state) {
		source->via = "version-4";
		source->state = dlsym(library, "uuid_generate_random");
	}
	return source->state ? 0 : -ENOPKG;
}

static long libuuid_run(struct source *source, uint8_t *to, size_t calls)
{
	void (*generate)(uint8_t id[UUID7_SIZE_RAW]) = source->state;

	for (size_t i = 0; i < calls; i++)
		generate(to + i * UUID7_SIZE_RAW);
	return calls;
}

#define FLOOR_RANDOM_BYTES 5

/*
 * The "floor" path does the least work that an ID with 40 random bits needs: it
 * makes 5 bytes of keystream with libsodium, and copies 16 bytes to the caller.
 * What it writes is not an ID.
 */
static int floor_open(struct source *source)
{
	if (sodium_init() < 0)
		return -EIO;
	source->via = "libsodium";
	source->state = calloc(source->batch, UUID7_SIZE_RAW);
	return source->state ? 0 : -ENOMEM;
}

static long floor_run(struct source *source, uint8_t *to, size_t calls)
{
	static const uint8_t key[crypto_stream_chacha20_KEYBYTES];
	size_t batch = source->batch, bytes = batch * UUID7_SIZE_RAW;

	for (uint64_t nonce = 0; nonce < calls; nonce++, to += bytes) {
		crypto_stream_chacha20(source->state,
				       batch * FLOOR_RANDOM_BYTES,
				       (const uint8_t *)&nonce, key);
		memcpy(to, source->state, bytes);
	}
	return calls * batch;
}

const struct path baseline_paths[] = {
	{ "proc", "/proc/sys/kernel/random/uuid, version 4",
	  1U << UUID7_FORMAT_TEXT, ORDER_NONE, 0, proc_open, proc_run },
	{ "libuuid", "the system's libuuid: version 7, or else 4", FORMATS_RAW,
	  ORDER_NONE, 0, libuuid_open, libuuid_run },
	{ "floor", "no IDs: ChaCha20 for 5 bytes, and a copy of 16",
	  FORMATS_RAW, ORDER_NONE, PATH_BATCHES, floor_open, floor_run },
	{},
};
