// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The mean of a call must include the rare call that enters the kernel or
 * refills a batch, so no share of the slowest calls can be cut off. But one
 * time slice given to another task outweighs thousands of calls. So a slow call
 * is left out only if the kernel's accounts show that the thread was preempted
 * for most of it. A call that went to sleep of its own accord always counts.
 */
#include <sys/resource.h>

#include "cycles.h"
#include "stopwatch.h"

#define SLOW_NS 100000

/* An empty call follows every so many real ones, to track the CPU's speed. */
#define EMPTY_EVERY 8
/* One that takes this many times the quickest was interrupted. */
#define EMPTY_LIMIT 8

static long empty_run(struct source *source __attribute__((unused)),
		      uint8_t *to __attribute__((unused)), size_t calls)
{
	return calls;
}

static const struct path empty_path = { .run = empty_run };

/* Real and empty calls both go through this indirect call. */
static inline uint64_t time_call(const struct path *path, struct source *source,
				 uint8_t *to, long *ids, uint64_t *end)
{
	uint64_t start;

	asm("" : "+r"(path));
	start = cycles();
	*ids = path->run(source, to, 1);
	*end = cycles();
	return *end - start;
}

static uint64_t time_empty_call(void)
{
	uint64_t end;
	long ids;

	return time_call(&empty_path, NULL, NULL, &ids, &end);
}

static void add_empty_call(struct stopwatch *watch)
{
	uint64_t took = time_empty_call();

	if (took <= watch->empty_limit) {
		watch->empty_calls++;
		watch->empty_sum += took;
	}
}

/* For how many cycles the thread was preempted since this was last asked. */
static double preempted_for(struct stopwatch *watch)
{
	int64_t before_ns = watch->off_cpu_ns;
	long sleeps = watch->sleeps;
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	watch->sleeps = usage.ru_nvcsw;
	watch->off_cpu_ns = clock_ns() - clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	if (watch->sleeps != sleeps)
		return 0;
	return (watch->off_cpu_ns - before_ns) * cycles_per_ns();
}

void stopwatch_start(struct stopwatch *watch, uint64_t pause)
{
	uint64_t quickest = UINT64_MAX;

	for (int try = 0; try < 16; try++) {
		uint64_t took = time_empty_call();

		if (took < quickest)
			quickest = took;
	}
	*watch = (struct stopwatch){
		.slow = SLOW_NS * cycles_per_ns(),
		.pause = pause,
		/* A counter may be so coarse that the quickest took no time. */
		.empty_limit = (quickest + 1) * EMPTY_LIMIT,
	};
	preempted_for(watch);
	watch->last_end = cycles();
}

long stopwatch_call(struct stopwatch *watch, const struct path *path,
		    struct source *source, uint8_t *to)
{
	uint64_t before = watch->last_end, took;
	double lost = 0;
	long ids;

	took = time_call(path, source, to, &ids, &watch->last_end);
	/* Time lost in a pause is collected too, or a later call would own it. */
	if (watch->last_end - before > watch->pause + watch->slow)
		lost = preempted_for(watch);
	if (took > watch->slow && 2 * lost > took) {
		watch->preempted++;
		return ids;
	}
	watch->sum += took;
	if (watch->calls++ % EMPTY_EVERY == 0)
		add_empty_call(watch);
	return ids;
}

double stopwatch_net_ns(const struct stopwatch *watch)
{
	double net = watch->sum;

	if (watch->empty_calls)
		net -= (double)watch->calls * watch->empty_sum /
		       watch->empty_calls;
	return net > 0 ? net / cycles_per_ns() : 0;
}
