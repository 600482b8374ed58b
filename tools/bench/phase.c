// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What a worker does in each phase: measuring the rate, system calls or
 * latency, or testing order between workers.
 *
 * A worker takes IDs in chunks, and checks the order of every ID. In a tight
 * loop a chunk is many calls. In a paced case it is one call, with a pause
 * before it. A warm-up of a quarter of the duration comes first, and is not
 * measured.
 */
#include <endian.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include <uuid7.h>

#include "group.h"
#include "syscalls.h"

/* A chunk grows until it fills the buffer or takes this long. */
#define CHUNK_NS 1000000

#define BURST_MAX    16
#define BATON_SPINS  2000
#define BATON_RETIRE (~0U)

static inline uint64_t load(const uint8_t *from)
{
	uint64_t word;

	memcpy(&word, from, sizeof(word));
	return word;
}

/*
 * Whether record @b sorts after @a. Every format but u64 sorts as its bytes do.
 * With several workers the check is a part of the measured time, so the two
 * binary formats avoid a call to memcmp().
 */
static inline bool rises(unsigned int format, size_t size, const uint8_t *a,
			 const uint8_t *b)
{
	if (format == UUID7_FORMAT_U64)
		return load(a) < load(b);
	if (format != UUID7_FORMAT_RAW)
		return memcmp(a, b, size) < 0;
	if (load(a) != load(b))
		return be64toh(load(a)) < be64toh(load(b));
	return be64toh(load(a + 8)) < be64toh(load(b + 8));
}

static inline uint64_t count_falls(unsigned int format, size_t size,
				   const uint8_t *records, size_t count)
{
	uint64_t falls = 0;

	for (; count > 1; count--, records += size)
		falls += !rises(format, size, records, records + size);
	return falls;
}

/*
 * Returns how many of @count records fail to sort after the one before, so a
 * repeat counts too. @count is not 0. Leaves the final record in @last.
 */
static uint64_t order_check(const struct source *source,
			    struct last_record *last, const uint8_t *records,
			    size_t count)
{
	size_t size = source->size;
	uint64_t falls = !rises(source->format, size, last->bytes, records);

	memcpy(last->bytes, records + (count - 1) * size, size);
	if (source->format == UUID7_FORMAT_RAW)
		return falls + count_falls(UUID7_FORMAT_RAW, UUID7_SIZE_RAW,
					   records, count);
	return falls + count_falls(source->format, size, records, count);
}

/* Makes @calls requests. Returns the number of IDs, or a negative errno. */
static long take(struct worker *worker, size_t calls)
{
	long ids = worker->group->c.path->run(&worker->source, worker->buffer,
					      calls);

	return ids ? ids : -EIO;
}

static void pause_once(struct worker *worker)
{
	const struct worker_group *group = worker->group;

	if (group->c.asleep) {
		nanosleep(&(struct timespec){ .tv_nsec = group->c.pause_ns },
			  NULL);
		worker->sleeps++;
	} else {
		cycles_spin(group->pause);
	}
}

static long pause_and_take(struct worker *worker, size_t calls)
{
	pause_once(worker);
	return take(worker, calls);
}

/* Checks that the first @ids records in the buffer go on rising. */
static void check(struct worker *worker, long ids)
{
	worker->checked += ids;
	worker->disorder += order_check(&worker->source, &worker->last,
					worker->buffer, ids);
}

/* Runs the warm-up. Returns the number of calls for a chunk, or -errno. */
static long warm_up(struct worker *worker)
{
	struct worker_group *group = worker->group;
	uint64_t start = group_start(group), now = start;
	size_t calls = 1;

	if (!start)
		return -ECANCELED;
	do {
		uint64_t before = now;
		long ids = pause_and_take(worker, calls);

		if (ids < 0)
			return ids;
		check(worker, ids);
		now = clock_ns();
		if (!group->c.paced && now - before < CHUNK_NS &&
		    2 * calls * group->c.batch <= CHUNK_IDS)
			calls *= 2;
	} while (now - start < group->duration_ns / 4);
	return calls;
}

/*
 * Whether the time spent checking order may be left out. It may not if the path
 * gains from that delay: another worker would run without contention, a polling
 * thread would fill the next batch, and a Snowflake's time unit would pass for
 * free.
 */
static bool may_stop_clock(const struct worker_group *group)
{
	return group->size == 1 && !(group->c.path->flags & PATH_WORKS_AHEAD) &&
	       !format_is_snowflake(group->c.format);
}

/*
 * Notes whether the first ID in the buffer was made in a window. Such an ID has
 * one of the lowest counter values, which the module never uses itself.
 */
static void sample_window(struct worker *worker)
{
	const struct source *source = &worker->source;
	uuid7_t id;

	if (!source->windows)
		return;
	if (source->format == UUID7_FORMAT_RAW)
		memcpy(&id, worker->buffer, sizeof(id));
	else if (uuid7_parse((char *)worker->buffer, source->size - 1, &id))
		return;
	worker->sampled++;
	if (((id.bytes[9] & 0x3f) << 8 | id.bytes[10]) < UUID7_WRITERS)
		worker->from_windows++;
}

/* Takes chunks of @calls requests for the phase's duration, and times each. */
static int run_chunks(struct worker *worker, size_t calls)
{
	bool stop = may_stop_clock(worker->group);
	uint64_t start = clock_ns(), resumed = start, now;

	do {
		long ids = pause_and_take(worker, calls);

		if (ids < 0)
			return ids;
		now = clock_ns();
		worker->ids += ids;
		worker->ns += now - resumed;
		sample_window(worker);
		check(worker, ids);
		resumed = stop ? clock_ns() : now;
	} while (now - start < worker->group->duration_ns);
	return 0;
}

/* Makes single calls for the phase's duration, each timed by the stopwatch. */
static int run_timed_calls(struct worker *worker)
{
	const struct worker_group *group = worker->group;
	struct stopwatch *watch = &worker->watch;
	uint64_t start = clock_ns(), end;

	*watch = (struct stopwatch){ group->c.path, &worker->source,
				     worker->buffer, group->pause,
				     .asleep = group->c.asleep };
	stopwatch_start(watch);
	end = watch->last_end + group->duration_ns * cycles_per_ns();
	do {
		long ids;

		pause_once(worker);
		ids = stopwatch_call(watch);
		if (ids <= 0)
			return ids ? ids : -EIO;
		worker->ids += ids;
		sample_window(worker);
		check(worker, ids);
	} while (watch->last_end < end);
	worker->ns = clock_ns() - start;
	return 0;
}

int phase_rate(struct worker *worker)
{
	long calls = warm_up(worker);
	uint64_t start = clock_ns();
	uint64_t ran = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	int err;

	if (calls < 0)
		return calls;
	err = worker->group->c.paced ? run_timed_calls(worker) :
				       run_chunks(worker, calls);
	ran = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - ran;
	worker->on_cpu = (double)ran / (clock_ns() - start);
	return err;
}

int phase_syscalls(struct worker *worker)
{
	long calls = warm_up(worker);
	int err;

	if (calls < 0)
		return calls;
	worker->sleeps = 0;
	syscalls_begin();
	err = run_chunks(worker, calls);
	syscalls_end();
	return err;
}

int phase_latency(struct worker *worker)
{
	long ids = warm_up(worker);
	uint64_t start = clock_ns(), now;

	if (ids < 0)
		return ids;
	do {
		uint64_t before;

		pause_once(worker);
		before = clock_ns();
		ids = take(worker, 1);
		now = clock_ns();
		if (ids < 0)
			return ids;
		histogram_add(&worker->latency, now - before);
		check(worker, ids);
	} while (now - start < worker->group->duration_ns);
	return 0;
}

/*
 * Counts a hand-off: another worker had got @last before this one asked for the
 * IDs in its buffer, so they should sort after it.
 */
static void check_handoff(struct worker *worker, struct last_record *last)
{
	worker->handoffs++;
	worker->inversions += order_check(&worker->source, last, worker->buffer,
					  1);
}

/*
 * Waits for the baton, and returns false when the phase is over. It spins
 * before it yields, because a hand-off through the scheduler takes so long that
 * even a generator without order would look right.
 */
static bool baton_await(const struct worker *worker)
{
	struct worker_group *group = worker->group;

	for (unsigned int spins = 0; !group->error; spins++) {
		unsigned int holder = group->baton.holder;

		if (holder == worker->index || holder == BATON_RETIRE)
			return holder != BATON_RETIRE;
		if (spins >= BATON_SPINS)
			sched_yield();
	}
	return false;
}

/*
 * Workers alternate. Each takes a burst of IDs, whose first should sort after
 * the last of the burst before. Bursts have random lengths, so that a path that
 * prefetches is caught with unused IDs.
 */
static int take_turns(struct worker *worker)
{
	struct worker_group *group = worker->group;
	struct baton *baton = &group->baton;
	unsigned int next = (worker->index + 1) % group->size;
	unsigned int most = group->c.batch * BURST_MAX <= CHUNK_IDS ?
				    BURST_MAX :
				    1;
	uint64_t end = group_start(group) + group->duration_ns;
	unsigned int seed = worker->index;

	for (uint64_t turn = 0; baton_await(worker); turn++) {
		long ids = take(worker, 1 + rand_r(&seed) % most);

		if (ids < 0)
			return ids;
		if (turn || worker->index)
			check_handoff(worker, &baton->last);
		check(worker, ids);
		baton->last = worker->last;
		/* The clock is read seldom, to keep hand-offs close together. */
		if (turn % 8 == 7 && clock_ns() > end)
			next = BATON_RETIRE;
		baton->holder = next;
	}
	return 0;
}

/*
 * Publishes the worker's newest ID. The fence pairs with the one in
 * read_others_post(): without it, a reader could see a half-written record
 * while @sequence still looks even and unchanged.
 */
static void post_newest(struct worker *worker)
{
	struct post *post = &worker->post;

	post->sequence++;
	atomic_thread_fence(memory_order_release);
	post->record = worker->last;
	post->sequence++;
	worker->group->last_poster = worker;
}

/*
 * Copies the latest post. Fails if it is this worker's, or is being replaced.
 */
static bool read_others_post(const struct worker *worker,
			     struct last_record *record)
{
	const struct worker *poster = worker->group->last_poster;
	unsigned int sequence;

	if (!poster || poster == worker)
		return false;
	sequence = poster->post.sequence;
	*record = poster->post.record;
	atomic_thread_fence(memory_order_acquire);
	return sequence % 2 == 0 && sequence == poster->post.sequence;
}

/*
 * Tests order in a paced case, where all workers run at once and none waits.
 * Each posts its newest ID, and compares its next one with what another had
 * posted before that call began. On a busy machine they go on past the duration
 * until there has been one hand-off.
 */
static int run_side_by_side(struct worker *worker)
{
	struct worker_group *group = worker->group;
	long ids = warm_up(worker);
	uint64_t end = clock_ns() + group->duration_ns;

	if (ids < 0)
		return ids;
	do {
		struct last_record seen;
		bool handed;

		pause_once(worker);
		handed = read_others_post(worker, &seen);
		ids = take(worker, 1);
		if (ids < 0)
			return ids;
		if (handed)
			check_handoff(worker, &seen);
		check(worker, ids);
		post_newest(worker);
		if (handed && !group->handed)
			group->handed = true;
	} while (clock_ns() < end || !(group->handed || group->error));
	return 0;
}

int phase_handoff(struct worker *worker)
{
	return worker->group->c.paced ? run_side_by_side(worker) :
					take_turns(worker);
}
