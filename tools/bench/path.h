/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A path is one way to get IDs, such as uuid7_next() or read() on the device.
 *
 * A path's run() makes many requests in a loop of its own. If the benchmark
 * called it once for each ID, the indirect call would be a large part of a time
 * that can be a few nanoseconds.
 */
#ifndef BENCH_PATH_H
#define BENCH_PATH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/uuid7.h>

#define FORMATS_RAW (1U << UUID7_FORMAT_RAW)
#define FORMATS_128                                                       \
	(FORMATS_RAW | 1U << UUID7_FORMAT_TEXT | 1U << UUID7_FORMAT_HEX | \
	 1U << UUID7_FORMAT_ULID)
#define FORMATS_ALL \
	(FORMATS_128 | 1U << UUID7_FORMAT_U64 | 1U << UUID7_FORMAT_DECIMAL)

#define RECORD_MAX UUID7_SIZE_TEXT

/* Among whom IDs are promised to rise. Each includes the ones before it. */
enum order {
	ORDER_NONE,
	ORDER_CALLER,
	ORDER_PROCESS,
	ORDER_CLOCK, /* between processes too, unless the wall clock goes back */
	ORDER_HOST,
};

/* One thread's use of a path. */
struct source {
	unsigned int format;
	size_t batch;
	/* These start from the format and the path; open() may correct them. */
	size_t size;
	enum order order;
	/* What serves the IDs: a constant string, at first the path's name. */
	const char *via;
	/* The module offers windows, and this path may make its IDs in them. */
	bool windows;
	/* For the path to use as it likes. */
	void *state;
	int fd;
};

/* The path takes a batch size. */
#define PATH_BATCHES	 (1U << 0)
/* A thread works for the path between calls, so that time must count too. */
#define PATH_WORKS_AHEAD (1U << 1)

struct path {
	const char *name;
	const char *summary;
	unsigned int formats; /* a bit for each; the lowest is the default */
	enum order order;
	unsigned int flags;
	/* May be NULL. Returns 0 or -errno. The worker exits without closing. */
	int (*open)(struct source *source);
	/*
	 * Makes @calls requests, which may be 0, and stores their records at @to.
	 * Returns the number of IDs, or -errno.
	 */
	long (*run)(struct source *source, uint8_t *to, size_t calls);
};

/* Each table ends with a NULL name. */
extern const struct path library_paths[];
extern const struct path device_paths[];
extern const struct path baseline_paths[];
/* Optional: "make bench" and the tests link programs that define this table. */
extern const struct path extra_paths[];

/* Counts through all four tables as one. Returns NULL after the last path. */
const struct path *path_at(size_t index);

struct format {
	const char *name;
	size_t size;
};

/* Indexed by UUID7_FORMAT_*, and ends with a NULL name. */
extern const struct format formats[];

static inline bool format_is_snowflake(unsigned int format)
{
	return !(FORMATS_128 & 1U << format);
}

#endif
