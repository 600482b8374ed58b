/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A load: several callers that keep the module busy while a test does something
 * to it, such as stepping the clock. Each caller gets IDs in its own way, in
 * bursts of random length, and changes CPU now and then. All of them report to
 * one order checker. A caller that finds a promise broken dies, which fails the
 * test.
 */
#ifndef UUID7_SELFTESTS_LOAD_H
#define UUID7_SELFTESTS_LOAD_H

#include <pthread.h>

#include "checker.h"

/* Which callers to start. Those that this host cannot serve are left out. */
#define LOAD_HOST_ORDER (1 << 0) /* FILL, read, io_uring, prefetches */
#define LOAD_FILE_ORDER (1 << 1) /* two callers on one open file */
#define LOAD_SNOWFLAKES (1 << 2) /* one that blocks, one that polls */
#define LOAD_WRITERS	(1 << 3) /* two that make their own IDs in windows */
#define LOAD_ALL \
	(LOAD_HOST_ORDER | LOAD_FILE_ORDER | LOAD_SNOWFLAKES | LOAD_WRITERS)
/* Callers are threads, not processes. */
#define LOAD_THREADS	(1 << 4)
/* The test, not the caller, chooses the CPU. */
#define LOAD_UNPINNED	(1 << 5)
/* Snowflakes may be refused because the grant has run out. */
#define LOAD_MAY_EXPIRE (1 << 6)

/* The test itself may use the checker's caller numbers from this one up. */
#define LOAD_MAX 10

struct caller {
	struct load *load;
	const struct role *role;
	int number;
	uint64_t seed;
	pid_t pid;
	pthread_t thread;
	atomic_uint calls;
	atomic_uint window_ids; /* how many of its calls a window served */
};

struct load {
	struct order_checker *checker;
	unsigned int flags;
	int shared_fd;
	atomic_bool stop;
	int size;
	struct caller callers[LOAD_MAX];
};

/* Returns once every caller is at work, the writers in windows if any open. */
struct load *load_start(unsigned int flags);
/* Waits until each caller has begun and finished @calls more calls. */
void load_run(struct load *load, unsigned int calls);
/*
 * Waits until each writer has made @ids more calls in windows. Returns false if
 * the module reports that none can open, and dies if none does all the same.
 */
bool load_run_in_windows(struct load *load, unsigned int ids);
/* Ends the callers after a few more calls, and returns checker_audit(). */
uint64_t load_stop(struct load *load);

#endif /* UUID7_SELFTESTS_LOAD_H */
