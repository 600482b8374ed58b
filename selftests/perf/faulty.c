// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Paths for testing uuid7-bench itself. Their IDs are plain counters. "sound"
 * keeps the host order that it promises. The others break their promise, fail,
 * or run at an unsteady speed, and the benchmark has to report it.
 */
#include <endian.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../../tools/bench/host.h"
#include "../../tools/bench/path.h"

/* Two counters that all workers share: of IDs, and of rounds of "unsteady". */
static _Atomic uint64_t *shared;

static void __attribute__((constructor)) share_counter(void)
{
	shared = mmap(NULL, 2 * sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		abort();
}

/* Writes a record that sorts as @number does. */
static void put(const struct source *source, uint8_t *to, uint64_t number)
{
	if (source->format != UUID7_FORMAT_U64)
		number = htobe64(number);
	memset(to, 0, source->size);
	memcpy(to + source->size - sizeof(number), &number, sizeof(number));
}

static long sound_run(struct source *source, uint8_t *to, size_t calls)
{
	size_t count = calls * source->batch;

	for (size_t i = 0; i < count; i++)
		put(source, to + i * source->size, ++*shared);
	return count;
}

/* One repeat, in the middle of the first request. */
static long repeat_run(struct source *source, uint8_t *to, size_t calls)
{
	long count = sound_run(source, to, calls);
	uint8_t *middle = to + source->batch / 2 * source->size;

	if (!source->fd++)
		memcpy(middle + source->size, middle, source->size);
	return count;
}

/* Rises within each chunk, and starts again with the next. */
static long restart_run(struct source *source, uint8_t *to, size_t calls)
{
	for (size_t i = 0; i < calls; i++)
		put(source, to + i * source->size, i + 1);
	return calls;
}

/* Rises within each process, but each has a counter of its own. */
static long private_run(struct source *source, uint8_t *to, size_t calls)
{
	static _Atomic uint64_t count;
	static uint64_t base;

	if (!base)
		base = ++*shared << 32;
	for (size_t i = 0; i < calls; i++)
		put(source, to + i * source->size, base + ++count);
	return calls;
}

/* Each chunk starts after the last one's start, but before its end. */
static long overlap_run(struct source *source, uint8_t *to, size_t calls)
{
	long count = sound_run(source, to, calls);

	*shared -= count - 1;
	return count;
}

static long error_run(struct source *source, uint8_t *to, size_t calls)
{
	return source->fd++ ? -EIO : sound_run(source, to, calls);
}

/* The worker of every second round takes 100 times as long over an ID. */
static int unsteady_open(struct source *source)
{
	source->fd = shared[1]++ % 2 ? 200000 : 2000;
	return 0;
}

static long unsteady_run(struct source *source, uint8_t *to, size_t calls)
{
	uint64_t end = clock_ns() + calls * source->fd;

	while (clock_ns() < end)
		;
	return sound_run(source, to, calls);
}

static int by_clock_open(struct source *source)
{
	source->order = ORDER_CLOCK;
	return 0;
}

/* Only one worker dies; the others must not wait for it for ever. */
static int die_open(struct source *source __attribute__((unused)))
{
	if (!(*shared)++)
		_Exit(1);
	return 0;
}

#define FAULTY(word, body, ...)                                      \
	{                                                            \
		.name = word, .summary = "", .formats = FORMATS_ALL, \
		.order = ORDER_HOST, .run = body, __VA_ARGS__        \
	}

const struct path extra_paths[] = {
	FAULTY("sound", sound_run, .flags = PATH_BATCHES),
	FAULTY("repeat", repeat_run, .flags = PATH_BATCHES),
	FAULTY("restart", restart_run),
	FAULTY("private", private_run),
	FAULTY("by-clock", private_run, .open = by_clock_open),
	FAULTY("unsteady", unsteady_run, .open = unsteady_open),
	FAULTY("overlap", overlap_run, .flags = PATH_BATCHES),
	FAULTY("error", error_run),
	FAULTY("die", sound_run, .open = die_open),
	{},
};
