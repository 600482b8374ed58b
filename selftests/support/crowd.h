/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A crowd of callers that keeps the module busy while a test does something to
 * it. Each gets IDs in its own way, in bursts of random length, on a CPU that
 * changes now and then, and enters them in one ledger. A caller that finds a
 * promise broken dies, and takes the test with it.
 */
#ifndef UUID7_SELFTESTS_CROWD_H
#define UUID7_SELFTESTS_CROWD_H

#include <pthread.h>

#include "ledger.h"

/* Who takes part. Those whom the host cannot serve stay away. */
#define CROWD_HOST_ORDER (1 << 0) /* FILL, read, io_uring, prefetches */
#define CROWD_FILE_ORDER (1 << 1) /* two callers on one open file */
#define CROWD_SNOWFLAKES (1 << 2) /* one that blocks, one that polls */
#define CROWD_WRITERS \
	(1 << 3) /* two in windows, by the vDSO and by the counter */
#define CROWD_ALL \
	(CROWD_HOST_ORDER | CROWD_FILE_ORDER | CROWD_SNOWFLAKES | CROWD_WRITERS)
/* Callers are threads, not processes. */
#define CROWD_THREADS	 (1 << 4)
/* The test, not the caller, chooses the CPU. */
#define CROWD_UNPINNED	 (1 << 5)
/* Snowflakes may be refused because the grant has run out. */
#define CROWD_MAY_EXPIRE (1 << 6)

/* The ledger's accounts from this one up are the test's own. */
#define CROWD_MAX 10

struct caller {
	struct crowd *crowd;
	const struct role *role;
	int account;
	uint64_t seed;
	pid_t pid;
	pthread_t thread;
	atomic_uint calls;
	atomic_uint window_ids;
};

struct crowd {
	struct ledger *ledger;
	unsigned int flags;
	int shared_fd;
	atomic_bool stop;
	int size;
	struct caller callers[CROWD_MAX];
};

/* Returns once every caller is at work, the writers in windows if any open. */
struct crowd *crowd_start(unsigned int flags);
/* Waits until each caller has begun and finished @calls more calls. */
void crowd_run(struct crowd *crowd, unsigned int calls);
/*
 * Waits until each writer has made @ids more IDs in windows. Returns false if
 * the module reports that none can open, and dies if none does all the same.
 */
bool crowd_run_in_windows(struct crowd *crowd, unsigned int ids);
/* Lets each make a few more calls, ends them, and audits the ledger. */
uint64_t crowd_stop(struct crowd *crowd);

#endif /* UUID7_SELFTESTS_CROWD_H */
