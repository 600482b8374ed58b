// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A pass takes IDs in chunks and checks the order of every one. A quarter of
 * its duration comes first, unmeasured, to let batches grow and caches fill.
 */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "host.h"
#include "pass.h"

/* A chunk grows until it fills the buffer or takes this long. */
#define CHUNK_NS 1000000

#define BURST_MAX    16
#define BATON_SPINS  2000
#define BATON_RETIRE (~0U)

static long take(struct worker *worker, size_t calls)
{
	long ids = worker->crew->c.path->run(&worker->source, worker->buffer,
					     calls);

	return ids ? ids : -EIO;
}

static void check(struct worker *worker, long ids)
{
	worker->checked += ids;
	worker->disorder += order_check(&worker->source, &worker->last,
					worker->buffer, ids);
}

/* Returns the calls in a chunk, or a negative errno. */
static long warm_up(struct worker *worker)
{
	struct crew *crew = worker->crew;
	uint64_t start = crew_start(crew), now = start;
	size_t calls = 1;

	if (!start)
		return -ECANCELED;
	do {
		uint64_t before = now;
		long ids = take(worker, calls);

		if (ids < 0)
			return ids;
		check(worker, ids);
		now = clock_ns();
		if (now - before < CHUNK_NS &&
		    2 * calls * crew->c.batch <= CHUNK_IDS)
			calls *= 2;
	} while (now - start < crew->duration_ns / 4);
	return calls;
}

/*
 * The check is off the clock only where nothing gains from the pause: no other
 * worker, no polling thread, no time unit that refills.
 */
static bool may_pause(const struct crew *crew)
{
	return crew->size == 1 && !crew->c.path->works_ahead &&
	       !format_is_snowflake(crew->c.format);
}

static int run_chunks(struct worker *worker, size_t calls)
{
	bool pause = may_pause(worker->crew);
	uint64_t start = clock_ns(), resumed = start, now;

	do {
		long ids = take(worker, calls);

		if (ids < 0)
			return ids;
		now = clock_ns();
		worker->ids += ids;
		worker->ns += now - resumed;
		check(worker, ids);
		resumed = pause ? clock_ns() : now;
	} while (now - start < worker->crew->duration_ns);
	return 0;
}

int pass_rate(struct worker *worker)
{
	long calls = warm_up(worker);
	uint64_t start = clock_ns();
	uint64_t ran = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	int err = calls < 0 ? calls : run_chunks(worker, calls);

	ran = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - ran;
	worker->on_cpu = (double)ran / (clock_ns() - start);
	return err;
}

int pass_syscalls(struct worker *worker)
{
	int fd = syscalls_open(), err;
	int64_t before, after;
	long calls;

	calls = warm_up(worker);
	before = syscalls_read(fd);
	err = calls < 0 ? calls : before < 0 ? 0 : run_chunks(worker, calls);
	after = syscalls_read(fd);
	worker->syscalls = before < 0 || after < 0 ? -1 : after - before - 1;
	if (fd >= 0)
		close(fd);
	return err;
}

int pass_latency(struct worker *worker)
{
	long ids = warm_up(worker);
	uint64_t start = clock_ns(), now;

	if (ids < 0)
		return ids;
	do {
		uint64_t before = clock_ns();

		ids = take(worker, 1);
		now = clock_ns();
		if (ids < 0)
			return ids;
		histogram_add(&worker->latency, now - before);
		check(worker, ids);
	} while (now - start < worker->crew->duration_ns);
	return 0;
}

/* Spins first: a hand-off through the scheduler is too slow to show much. */
static bool baton_await(const struct worker *worker)
{
	struct crew *crew = worker->crew;

	for (unsigned int spins = 0; !crew->error; spins++) {
		unsigned int holder = crew->baton.holder;

		if (holder == worker->index || holder == BATON_RETIRE)
			return holder != BATON_RETIRE;
		if (spins >= BATON_SPINS)
			sched_yield();
	}
	return false;
}

/*
 * Workers take turns. Each takes a burst, whose first ID should sort after the
 * last of the burst before. Random lengths leave prefetched IDs lying about.
 */
int pass_handoff(struct worker *worker)
{
	struct crew *crew = worker->crew;
	struct baton *baton = &crew->baton;
	unsigned int next = (worker->index + 1) % crew->size;
	unsigned int most = crew->c.batch * BURST_MAX <= CHUNK_IDS ? BURST_MAX :
								     1;
	uint64_t end = crew_start(crew) + crew->duration_ns;
	unsigned int seed = worker->index;

	for (uint64_t turn = 0; baton_await(worker); turn++) {
		long ids = take(worker, 1 + rand_r(&seed) % most);

		if (ids < 0)
			return ids;
		if (turn || worker->index) {
			baton->handoffs++;
			baton->inversions += order_check(&worker->source,
							 &baton->last,
							 worker->buffer, 1);
		}
		check(worker, ids);
		baton->last = worker->last;
		/* The clock is read seldom, to keep hand-offs close together. */
		if (turn % 8 == 7 && clock_ns() > end)
			next = BATON_RETIRE;
		baton->holder = next;
	}
	return 0;
}
