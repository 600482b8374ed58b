// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The paths that use the device directly, where the module does the formatting.
 * A request for Snowflakes may return fewer IDs than it asked for, so each path
 * counts what it got.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#ifndef UUID7_NO_URING
#include <liburing.h>
#endif
#include <uuid7.h>

#include "path.h"

/*
 * Opens the device and reads one record. That shows a refusal before the timing
 * starts, and gives the present width of a decimal Snowflake.
 */
static int device_open(struct source *source)
{
	char record[RECORD_MAX];
	int err = uuid7_open(source->format, 0, &source->fd);
	ssize_t size;

	if (err)
		return err;
	size = read(source->fd, record, source->size);
	if (size <= 0)
		return size ? -errno : -EIO;
	source->size = size;
	return 0;
}

static long ioctl_run(struct source *source, uint8_t *to, size_t calls)
{
	struct uuid7_fill_args args = {
		.count = source->batch,
		.format = source->format,
	};
	long ids = 0;

	while (calls--) {
		int got;

		args.addr = (uintptr_t)(to + ids * source->size);
		got = ioctl(source->fd, UUID7_IOC_FILL, &args);
		if (got < 0)
			return -errno;
		ids += got;
	}
	return ids;
}

/*
 * The size of a read for one batch. The module gives a record only if there is
 * room for the widest one, so the last record gets that much.
 */
static size_t read_size(const struct source *source)
{
	return (source->batch - 1) * source->size +
	       formats[source->format].size;
}

static long read_run(struct source *source, uint8_t *to, size_t calls)
{
	size_t bytes = 0;

	while (calls--) {
		ssize_t got = read(source->fd, to + bytes, read_size(source));

		if (got < 0)
			return -errno;
		bytes += got;
	}
	return bytes / source->size;
}

#ifndef UUID7_NO_URING
static int uring_open(struct source *source)
{
	source->via = "io_uring";
	source->state = malloc(sizeof(struct io_uring));
	if (!source->state)
		return -ENOMEM;
	return device_open(source) ?: io_uring_queue_init(1, source->state, 0);
}

static int uring_read(struct source *source, uint8_t *to)
{
	struct io_uring *ring = source->state;
	struct io_uring_cqe *cqe;
	int ret;

	io_uring_prep_read(io_uring_get_sqe(ring), source->fd, to,
			   read_size(source), 0);
	ret = io_uring_submit_and_wait(ring, 1);
	if (ret >= 0)
		ret = io_uring_wait_cqe(ring, &cqe);
	if (ret < 0)
		return ret;
	ret = cqe->res;
	io_uring_cqe_seen(ring, cqe);
	return ret;
}

static long uring_run(struct source *source, uint8_t *to, size_t calls)
{
	size_t bytes = 0;

	while (calls--) {
		int got = uring_read(source, to + bytes);

		if (got < 0)
			return got;
		bytes += got;
	}
	return bytes / source->size;
}
#endif

const struct path device_paths[] = {
	{ "ioctl", "UUID7_IOC_FILL", FORMATS_ALL, ORDER_HOST, PATH_BATCHES,
	  device_open, ioctl_run },
	{ "read", "read() of the device", FORMATS_ALL, ORDER_HOST, PATH_BATCHES,
	  device_open, read_run },
#ifndef UUID7_NO_URING
	{ "uring", "an io_uring READ on the caller's own ring", FORMATS_ALL,
	  ORDER_HOST, PATH_BATCHES, uring_open, uring_run },
#endif
	{},
};
