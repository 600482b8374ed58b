// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The stopwatch and the histogram that stopwatch.h declares.
 *
 * The mean of a call must include the rare call that enters the kernel, so the
 * stopwatch cannot simply drop the slowest calls. But one time slice given to
 * another task outweighs thousands of calls. So a slow call is left out only if
 * the kernel's accounts show that the thread was preempted for most of it. A
 * call that went to sleep of its own accord always counts.
 */
#include <sys/resource.h>

#include "stopwatch.h"

#define SLOW_NS 100000

/*
 * An empty call asks the path for no ID, and so measures the stopwatch's own
 * cost. One follows every EMPTY_EVERY real calls.
 */
#define EMPTY_EVERY 8
/* An empty call that takes this many times the quickest was interrupted. */
#define EMPTY_LIMIT 8

/*
 * Reads the cycle counter into @count, and returns the clock at the same
 * moment. It keeps the closest of several pairs, as any one may be interrupted.
 */
static uint64_t read_both(uint64_t *count)
{
	uint64_t closest = UINT64_MAX, best_ns = 0;

	for (int try = 0; try < 8; try++) {
		uint64_t before = cycles(), ns = clock_ns();
		uint64_t apart = cycles() - before;

		if (apart < closest) {
			closest = apart;
			*count = before;
			best_ns = ns;
		}
	}
	return best_ns;
}

double cycles_per_ns(void)
{
	static double rate;
	uint64_t first = 0, last = 0, start, ns;

	if (rate)
		return rate;
	start = read_both(&first);
	do
		ns = read_both(&last) - start;
	while (ns < 2 * NS_PER_MS);
	rate = (double)(last - first) / ns;
	return rate;
}

/*
 * Returns the cycles that @calls requests take. It is never inlined, so that an
 * empty call runs the same instructions as a real one.
 */
static __attribute__((noinline)) uint64_t time_calls(struct stopwatch *watch,
						     size_t calls, long *ids)
{
	const struct path *path = watch->path;
	struct source *source = watch->source;
	uint8_t *to = watch->to;
	uint64_t start = cycles();
	long got = path->run(source, to, calls);
	uint64_t end = cycles();

	*ids = got;
	watch->last_end = end;
	return end - start;
}

static void time_empty_call(struct stopwatch *watch)
{
	long ids;
	uint64_t took = time_calls(watch, 0, &ids);

	if (took < watch->empty_least)
		watch->empty_least = took;
	/* A counter may be so coarse that the quickest took no time. */
	if (took <= (watch->empty_least + 1) * EMPTY_LIMIT) {
		watch->empty_calls++;
		watch->empty_sum += took;
	}
}

/*
 * Returns the cycles for which the thread had no CPU since the last call, or 0
 * if it went to sleep by itself in that time, other than for its pause.
 */
static double preempted_for(struct stopwatch *watch)
{
	int64_t before_ns = watch->off_cpu_ns;
	long sleeps = watch->sleeps;
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	watch->sleeps = usage.ru_nvcsw;
	watch->off_cpu_ns = clock_ns() - clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	if (watch->sleeps > sleeps + watch->asleep)
		return 0;
	return (watch->off_cpu_ns - before_ns) * cycles_per_ns();
}

void stopwatch_start(struct stopwatch *watch)
{
	watch->slow = SLOW_NS * cycles_per_ns();
	watch->empty_least = UINT64_MAX;
	for (int try = 0; try < 16; try++)
		time_empty_call(watch);
	watch->empty_calls = 0;
	watch->empty_sum = 0;
	preempted_for(watch);
	watch->last_end = cycles();
}

long stopwatch_call(struct stopwatch *watch)
{
	uint64_t before = watch->last_end, took, apart;
	double lost = 0;
	long ids;

	/*
	 * A pause leaves the benchmark's own code and data cold, which would
	 * add the same time to every path and pull all ratios towards 1. This
	 * warms them, and leaves cold what the path calls.
	 */
	if (watch->pause) {
		time_calls(watch, 0, &ids);
		*(volatile uint8_t *)watch->to = 0;
	}
	took = time_calls(watch, 1, &ids);
	apart = watch->last_end - before;
	if (watch->calls % EMPTY_EVERY == 0)
		time_empty_call(watch);
	/* Ask after a slow pause too, or a later call would get the blame. */
	if (watch->asleep)
		lost = preempted_for(watch) - (apart - took);
	else if (apart > watch->pause + watch->slow)
		lost = preempted_for(watch);
	if (took > watch->slow && 2 * lost > took) {
		watch->preempted++;
	} else {
		watch->sum += took;
		watch->calls++;
	}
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

#define STEPS (1U << HISTOGRAM_STEP_BITS)

/* A bucket's number is a small float: an exponent, then five leading bits. */
void histogram_add(struct histogram *histogram, uint64_t ns)
{
	int shift = 63 - __builtin_clzll(ns | STEPS) - HISTOGRAM_STEP_BITS;

	histogram->counts[shift * STEPS + (ns >> shift)]++;
	histogram->total++;
}

void histogram_merge(struct histogram *sum, const struct histogram *part)
{
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++)
		sum->counts[i] += part->counts[i];
	sum->total += part->total;
}

uint64_t histogram_quantile(const struct histogram *histogram, double share)
{
	uint64_t seen = 0;
	unsigned int i, shift;

	for (i = 0; i < HISTOGRAM_BUCKETS - 1; i++) {
		seen += histogram->counts[i];
		if (seen >= share * histogram->total)
			break;
	}
	shift = i < STEPS ? 0 : i / STEPS - 1;
	return ((uint64_t)(i - shift * STEPS + 1) << shift) - 1;
}
