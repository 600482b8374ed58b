// SPDX-License-Identifier: GPL-2.0-only
/*
 * Order and uniqueness between workers that watch each other through a
 * checker. Built against the module or the fallback, against the stand-in, and
 * with ThreadSanitizer.
 */
#include <sched.h>
#include <sys/time.h>

#include "../support/library.h"

/* It sees the stand-in's memcpy(), but not the locks around it. */
const char *__tsan_default_suppressions(void)
{
	return "race:random_bytes";
}

#define WORKERS	   3
#define BURST_MAX  300
#define RUN_NS	   (500 * MS)
#define MIN_BURSTS 30

struct board {
	struct order_checker *checker;
	atomic_int started;
	atomic_long baton; /* counts bursts */
	atomic_bool done;
	bool free_running;
	int64_t end_ns;
};

/* Mostly uuid7_next(), now and then a fill or a read of @fd. */
static void call_once(struct order_checker *checker, int caller, int kind,
		      int fd)
{
	struct call call = call_begin(checker, caller, HOST_ORDER);
	char line[UUID7_SIZE_ULID];
	uuid7_t ids[5];

	if (kind == 0) {
		require(!uuid7_fill(ids, ARRAY_SIZE(ids)));
		call_end(&call, UUID7_FORMAT_RAW, ids, ARRAY_SIZE(ids));
	} else if (kind == 1 && fd >= 0) {
		require(read(fd, line, sizeof(line)) == sizeof(line));
		call_end(&call, UUID7_FORMAT_ULID, line, 1);
	} else {
		require(!CALL(uuid7_next(ids)));
		call_end(&call, UUID7_FORMAT_RAW, ids, 1);
	}
}

static void *work(void *arg)
{
	struct board *board = arg;
	int caller = board->started++, fd;
	uint64_t seed = caller + 1;

	uuid7_open(UUID7_FORMAT_ULID, 0, &fd);
	await(board->started == WORKERS);
	while (!board->done) {
		if (!board->free_running && board->baton % WORKERS != caller) {
			sched_yield();
			continue;
		}
		call_once(board->checker, caller, pick(&seed, 8), fd);
		for (int calls = pick(&seed, BURST_MAX); calls; calls--)
			call_once(board->checker, caller, 2, fd);
		if ((++board->baton >= MIN_BURSTS &&
		     mono_ns() > board->end_ns) ||
		    checker_is_filling(board->checker, caller))
			board->done = true;
	}
	return NULL;
}

static void run(enum workers workers, bool free_running)
{
	struct board *board = map_shared(sizeof(*board));

	board->checker = checker_new();
	board->free_running = free_running;
	board->end_ns = mono_ns() + RUN_NS;
	fill_one();
	run_workers(workers, WORKERS, work, board);
	/* Without the module, processes that meet differ only in random bits. */
	if (workers == THREADS || !free_running || order() == UUID7_ORDER_HOST)
		require(checker_audit(board->checker) >= MIN_BURSTS);
}

TEST(threads_running_free)
{
	run(THREADS, true);
}

TEST(processes_running_free)
{
	NEED(order() != UUID7_ORDER_PROCESS, "the module or a fine clock");
	run(PROCESSES, true);
}

static struct order_checker *with_handler;
static atomic_long handled;

/* One shot at a time: under emulation a periodic timer starves the thread. */
static const struct itimerval soon = { .it_value.tv_usec = 100 };

static __handler void on_alarm(int signal __attribute__((unused)))
{
	int saved = errno;

	if (!standin_holds_lock || !standin_holds_lock()) {
		for (int i = 0; i < 3; i++)
			call_once(with_handler, 1, handled % 16, -1);
		handled++;
	}
	setitimer(ITIMER_REAL, &soon, NULL);
	errno = saved;
}

TEST(signal_handler_against_its_own_thread)
{
	while (handled < 1000) {
		with_handler = checker_new();
		handle_signal(SIGALRM, on_alarm);
		ASSERT_EQ(0, setitimer(ITIMER_REAL, &soon, NULL));
		while (handled < 1000 && !checker_is_filling(with_handler, 0))
			call_once(with_handler, 0, 2, -1);
		/* Stopping the timer would not do: a last signal starts it again. */
		signal(SIGALRM, SIG_IGN);
		checker_audit(with_handler);
	}
}

/* A pause lets the batch expire, and a fill takes the CPU's turn away. */
static void *draw_stream(void *arg)
{
	struct uuid7_stream *stream = open_stream(*(unsigned int *)arg);
	int64_t end_ns = mono_ns() + RUN_NS;
	uint64_t seed = *(unsigned int *)arg;
	uuid7_t last = { 0 };

	while (mono_ns() < end_ns) {
		last = draw(stream, last, pick(&seed, 20000));
		for (int pauses = (int)pick(&seed, 16) - 12; pauses > 0;
		     pauses--)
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

TEST(threads_in_turn)
{
	run(THREADS, false);
}

TEST(processes_in_turn)
{
	NEED(order() != UUID7_ORDER_PROCESS, "the module or a fine clock");
	run(PROCESSES, false);
}

/* It comes last, as it changes the module. */
TEST(requests_alone_keep_order)
{
	NEED(reload_module("windows=0"), "a guest");
	run(THREADS, false);
	run(THREADS, true);
	run(PROCESSES, false);
}

TEST_HARNESS_MAIN
