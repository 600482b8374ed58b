// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The paths through libuuid7. The library makes raw IDs, so the time for any
 * other format includes a call to its formatter.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <uuid7.h>

#include "path.h"

static bool module_offers_windows(void)
{
	struct uuid7_info info = {};
	int fd;

	if (uuid7_open(UUID7_FORMAT_RAW, 0, &fd))
		return false;
	ioctl(fd, UUID7_IOC_INFO, &info);
	close(fd);
	return UUID7_WINDOW_STATE(info.features) == UUID7_WINDOWS_ON;
}

/* Makes the library choose its back end, and notes what that one promises. */
static int backend_open(struct source *source)
{
	unsigned int order;
	int err = uuid7_order(&order);

	if (err)
		return err;
	if (order == UUID7_ORDER_HOST) {
		source->via = "ioctl";
		source->windows = module_offers_windows();
	} else {
		source->via = "fallback";
		source->order = order == UUID7_ORDER_CLOCK ? ORDER_CLOCK :
							     ORDER_PROCESS;
	}
	return 0;
}

static inline int one_id(struct uuid7_stream *stream, uuid7_t *id)
{
	return stream ? uuid7_stream_next(stream, id) : uuid7_next(id);
}

/*
 * Takes IDs one at a time, from @stream or with NULL from uuid7_next(). It is
 * inlined so that the test of @stream is not a part of the timed loop.
 */
static inline __attribute__((always_inline)) long
run_singly(const struct source *source, struct uuid7_stream *stream,
	   uint8_t *to, size_t calls)
{
	uuid7_t id, *ids = (uuid7_t *)to;
	int err = 0;

	if (source->format == UUID7_FORMAT_RAW) {
		for (size_t i = 0; i < calls && !err; i++)
			err = one_id(stream, &ids[i]);
		return err ? err : (long)calls;
	}
	for (size_t i = 0; i < calls && !err; i++, to += source->size) {
		err = one_id(stream, &id);
		if (!err)
			err = uuid7_format(&id, source->format, (char *)to,
					   source->size);
	}
	return err ? err : (long)calls;
}

static long next_run(struct source *source, uint8_t *to, size_t calls)
{
	return run_singly(source, NULL, to, calls);
}

static int fill_open(struct source *source)
{
	if (source->format != UUID7_FORMAT_RAW) {
		source->state = calloc(source->batch, sizeof(uuid7_t));
		if (!source->state)
			return -ENOMEM;
	}
	return backend_open(source);
}

static long fill_run(struct source *source, uint8_t *to, size_t calls)
{
	size_t batch = source->batch, bytes = batch * source->size;
	uuid7_t *raw = source->state;
	int err = 0;

	for (size_t i = 0; i < calls && !err; i++, to += bytes) {
		err = uuid7_fill(raw ? raw : (uuid7_t *)to, batch);
		if (raw && !err)
			err = uuid7_format_lines(raw, batch, source->format,
						 (char *)to, bytes);
	}
	return err ? err : (long)(calls * batch);
}

static int stream_open_with(struct source *source, unsigned int flags)
{
	static const char *const names[] = {
		[UUID7_TRANSPORT_SQPOLL] = "sqpoll",
		[UUID7_TRANSPORT_URING] = "io_uring",
		[UUID7_TRANSPORT_IOCTL] = "ioctl",
		[UUID7_TRANSPORT_PROCESS] = "fallback",
	};
	struct uuid7_stream *stream;
	unsigned int transport;
	int err = uuid7_stream_open(&stream, flags);

	if (!err)
		err = uuid7_stream_transport(stream, &transport, NULL);
	if (err)
		return err;
	source->state = stream;
	source->via = names[transport];
	return 0;
}

static int stream_open(struct source *source)
{
	return stream_open_with(source, 0);
}

static int stream_open_sqpoll(struct source *source)
{
	return stream_open_with(source, UUID7_STREAM_SQPOLL);
}

static int stream_open_ioctl(struct source *source)
{
	return stream_open_with(source, UUID7_STREAM_NO_URING);
}

static long stream_run(struct source *source, uint8_t *to, size_t calls)
{
	/* This tells the compiler that the loop never calls uuid7_next(). */
	if (!source->state)
		return -EBADF;
	return run_singly(source, source->state, to, calls);
}

/* Takes one ID, so that a host without a grant skips the case. */
static int snowflake_open(struct source *source)
{
	uint64_t id;

	source->via = "ioctl";
	return uuid7_snowflake(&id, 1, -1);
}

static long snowflake_run(struct source *source, uint8_t *to, size_t calls)
{
	uint64_t *ids = (uint64_t *)to;
	int err = 0;

	for (size_t i = 0; i < calls && !err; i++, ids += source->batch)
		err = uuid7_snowflake(ids, source->batch, -1);
	return err ? err : (long)(calls * source->batch);
}

const struct path library_paths[] = {
	{ "next", "uuid7_next()", FORMATS_128, ORDER_HOST, 0, backend_open,
	  next_run },
	{ "fill", "uuid7_fill()", FORMATS_128, ORDER_HOST, PATH_BATCHES,
	  fill_open, fill_run },
	{ "stream", "uuid7_stream_next(), through liburing", FORMATS_128,
	  ORDER_CALLER, 0, stream_open, stream_run },
	{ "stream-sqpoll", "a stream with UUID7_STREAM_SQPOLL", FORMATS_128,
	  ORDER_CALLER, PATH_WORKS_AHEAD, stream_open_sqpoll, stream_run },
	{ "stream-ioctl", "a stream with UUID7_STREAM_NO_URING", FORMATS_128,
	  ORDER_CALLER, 0, stream_open_ioctl, stream_run },
	{ "snowflake", "uuid7_snowflake()", 1U << UUID7_FORMAT_U64, ORDER_HOST,
	  PATH_BATCHES, snowflake_open, snowflake_run },
	{},
};
