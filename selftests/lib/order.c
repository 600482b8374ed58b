// SPDX-License-Identifier: GPL-2.0-only
/*
 * Order and uniqueness between workers that watch each other through shared
 * memory. Built against the module or the fallback, against the stand-in, and
 * with ThreadSanitizer.
 *
 * Each worker posts its newest ID after a call. Whatever was posted before a
 * call must sort before that call's IDs. Strict turns of one ID each would keep
 * batches from forming, so workers draw in bursts of random length.
 */
#include <sched.h>
#include <stdalign.h>
#include <sys/time.h>

#include "helpers.h"

/* It sees the stand-in's memcpy(), but not the locks around it. */
const char *__tsan_default_suppressions(void)
{
	return "race:random_bytes";
}

#define WORKERS	   3
#define BURST_MAX  300
#define WORKER_IDS (1 << 18)
#define RUN_US	   500000
#define MIN_BURSTS 30

/* An ID without its random bits, in 64: good for six days from the start. */
static uint64_t first_turn;

struct worker {
	alignas(128) _Atomic uint64_t posted;
	alignas(128) struct board *board;
	unsigned int seed;
	int fd;
	size_t count;
	uint64_t keys[WORKER_IDS];
};

struct board {
	atomic_long baton; /* counts bursts */
	atomic_bool done;
	bool free_running;
	uint64_t end_us;
	struct worker workers[WORKERS];
};

static uint64_t key_of(uuid7_t id)
{
	uint64_t count = uuid7_load_be64(id.bytes + 8) >> UUID7_RANDOM_BITS;

	return (uuid7_id_turn(id.bytes) - first_turn) << UUID7_COUNT_BITS |
	       (count & (UUID7_TURN_COUNTS - 1));
}

static uint64_t newest_posted(struct board *board)
{
	uint64_t newest = 0;

	for (int i = 0; i < WORKERS; i++)
		newest = uuid7_max(newest, board->workers[i].posted);
	return newest;
}

/* Mostly uuid7_next(), now and then a fill or a read of the node. */
static void call_once(struct worker *self, int kind)
{
	uint64_t floor = newest_posted(self->board);
	char line[UUID7_SIZE_ULID];
	size_t count = 1;
	uuid7_t ids[5];

	if (kind == 0) {
		count = ARRAY_SIZE(ids);
		MUST(!uuid7_fill(ids, count));
	} else if (kind == 1 && self->fd >= 0) {
		MUST(read(self->fd, line, sizeof(line)) == sizeof(line));
		MUST(!uuid7_parse(line, sizeof(line), ids));
	} else {
		ids[0] = next();
	}
	for (size_t i = 0; i < count; i++) {
		MUST(key_of(ids[i]) > floor);
		floor = key_of(ids[i]);
		if (self->count < WORKER_IDS)
			self->keys[self->count++] = floor;
	}
	self->posted = floor;
}

static void *work(void *arg)
{
	struct worker *self = arg;
	struct board *board = self->board;

	uuid7_open(UUID7_FORMAT_ULID, 0, &self->fd);
	while (!board->done) {
		int calls = rand_r(&self->seed) % BURST_MAX + 1;

		if (!board->free_running &&
		    board->baton % WORKERS != self - board->workers) {
			sched_yield();
			continue;
		}
		call_once(self, rand_r(&self->seed) % 8);
		while (--calls)
			call_once(self, 2);
		if (++board->baton >= MIN_BURSTS &&
		    clock_us(CLOCK_MONOTONIC) > board->end_us)
			board->done = true;
	}
	return NULL;
}

/* Each worker's keys rise, so a merge finds any that two of them share. */
static bool all_differ(const struct board *board)
{
	size_t at[WORKERS] = { 0 };
	uint64_t last = 0;

	for (;;) {
		uint64_t lowest = UINT64_MAX;
		int from = -1;

		for (int i = 0; i < WORKERS; i++) {
			const struct worker *worker = &board->workers[i];

			if (at[i] < worker->count &&
			    worker->keys[at[i]] < lowest) {
				lowest = worker->keys[at[i]];
				from = i;
			}
		}
		if (from < 0 || lowest == last)
			return from < 0 && last;
		last = lowest;
		at[from]++;
	}
}

static bool run_processes(struct board *board)
{
	bool passed = true;
	int status;

	for (int i = 0; i < WORKERS; i++) {
		pid_t child = fork();

		MUST(child >= 0);
		if (!child)
			_exit(work(&board->workers[i]) != NULL);
	}
	while (wait(&status) > 0) {
		passed = passed && !status;
		board->done = true;
	}
	return passed;
}

static void run_threads(struct board *board)
{
	pthread_t threads[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		threads[i] = start_thread(work, &board->workers[i]);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
}

static bool run(bool processes, bool free_running)
{
	struct board *board = shared_memory(sizeof(*board));

	first_turn = uuid7_id_turn(fill_one().bytes);
	board->free_running = free_running;
	board->end_us = clock_us(CLOCK_MONOTONIC) + RUN_US;
	for (int i = 0; i < WORKERS; i++) {
		board->workers[i].board = board;
		board->workers[i].seed = i + first_turn;
	}
	if (!processes)
		run_threads(board);
	else if (!run_processes(board))
		return false;
	return all_differ(board);
}

static bool orders_processes(void)
{
	unsigned int order;

	return !uuid7_order(&order) && order != UUID7_ORDER_PROCESS;
}

TEST(threads_running_free)
{
	EXPECT_TRUE(run(false, true));
}

TEST(processes_running_free)
{
	NEED(orders_processes(), "the module or a fine clock");
	EXPECT_TRUE(run(true, true));
}

static _Atomic uint64_t posted_by_main, posted_by_handler;
static _Atomic uint64_t handler_keys[3];
static atomic_long handled;

/* One shot at a time: under emulation a periodic timer starves the thread. */
static const struct itimerval soon = { .it_value.tv_usec = 100 };

static __handler void on_alarm(int signal __attribute__((unused)))
{
	uint64_t floor = uuid7_max(posted_by_main, posted_by_handler);
	int saved = errno;

	if (standin_holds_lock && standin_holds_lock()) {
		setitimer(ITIMER_REAL, &soon, NULL);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(handler_keys); i++) {
		uint64_t key = key_of(handled % 16 ? next() : fill_one());

		MUST(key > floor);
		floor = key;
		handler_keys[i] = key;
	}
	posted_by_handler = floor;
	handled++;
	setitimer(ITIMER_REAL, &soon, NULL);
	errno = saved;
}

TEST(signal_handler_against_its_own_thread)
{
	first_turn = uuid7_id_turn(fill_one().bytes);
	handle(SIGALRM, on_alarm);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &soon, NULL));
	while (handled < 1000) {
		uint64_t floor = uuid7_max(posted_by_main, posted_by_handler);
		uint64_t key = key_of(next());

		MUST(key > floor);
		for (size_t i = 0; i < ARRAY_SIZE(handler_keys); i++)
			MUST(key != handler_keys[i]);
		posted_by_main = key;
	}
	signal(SIGALRM, SIG_IGN);
}

/* A pause lets the batch expire, and a fill takes the CPU's turn away. */
static void *draw_stream(void *arg)
{
	struct uuid7_stream *stream = open_stream(*(unsigned int *)arg);
	uint64_t end_us = clock_us(CLOCK_MONOTONIC) + RUN_US;
	unsigned int seed = end_us;
	uuid7_t last = { 0 };

	while (clock_us(CLOCK_MONOTONIC) < end_us) {
		last = draw(stream, last, rand_r(&seed) % 20000);
		for (int pauses = rand_r(&seed) % 16 - 12; pauses > 0; pauses--)
			last = draw(stream, last, !usleep(300));
		fill_one();
	}
	uuid7_stream_close(stream);
	return NULL;
}

TEST(streams_rise_side_by_side)
{
	unsigned int flags[] = { 0, UUID7_STREAM_SQPOLL,
				 UUID7_STREAM_NO_URING };
	pthread_t threads[ARRAY_SIZE(flags)];

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		threads[i] = start_thread(draw_stream, &flags[i]);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		EXPECT_EQ(0, pthread_join(threads[i], NULL));
}

/*
 * A hand-off on a loaded host outlasts the usual hold, and the timer would then
 * hide a missing check of the turn. These come last, as they change the module.
 */
TEST(threads_in_turn)
{
	reload_module(LONG_HOLD);
	EXPECT_TRUE(run(false, false));
}

TEST(batches_alone_keep_order)
{
	NEED(reload_module(BATCHES_ONLY), "a guest");
	EXPECT_TRUE(run(false, false));
	EXPECT_TRUE(run(false, true));
	EXPECT_TRUE(run(true, false));
}

TEST(processes_in_turn)
{
	reload_module(LONG_HOLD);
	NEED(orders_processes(), "the module or a fine clock");
	EXPECT_TRUE(run(true, false));
}

TEST_HARNESS_MAIN
