// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the order and uniqueness of the library's IDs between threads, processes
 * and signal handlers, through the order checker. The Makefile builds this file
 * four times: with the library as it ships and with the stand-in for the module,
 * each with and without ThreadSanitizer.
 */
#include <sched.h>
#include <sys/time.h>

#include "../harness/library.h"

/* ThreadSanitizer sees the stand-in's memcpy(), but not the locks around it. */
const char *__tsan_default_suppressions(void)
{
	return "race:random_bytes";
}

#define WORKERS	   3
#define BURST_MAX  300
#define RUN_NS	   (500 * MS)
#define MIN_BURSTS 30

/* What the workers of one test share. */
struct team {
	struct order_checker *checker;
	atomic_int started;
	atomic_long bursts; /* unless @free_running, it says who is next */
	atomic_bool done;
	bool free_running;
	int64_t end_ns;
};

/* Gets IDs by uuid7_next(), a fill of a random size, or a read of @fd. */
static void call_once(struct order_checker *checker, int caller, uint64_t *seed,
		      int fd)
{
	int choice = pick(seed, 32), count = pick_fill_size(seed);
	struct call call = call_begin(checker, caller, HOST_ORDER);
	uuid7_t ids[PICKED_FILL_MAX];
	char line[UUID7_SIZE_ULID];

	if (choice < 4) {
		require(!CALL(uuid7_fill(ids, count)));
		call_end(&call, UUID7_FORMAT_RAW, ids, count);
	} else if (choice == 4 && fd >= 0) {
		require(read(fd, line, sizeof(line)) == sizeof(line));
		call_end(&call, UUID7_FORMAT_ULID, line, 1);
	} else {
		require(!CALL(uuid7_next(ids)));
		call_end(&call, UUID7_FORMAT_RAW, ids, 1);
	}
}

/* One worker, which makes bursts of calls until the time is up. */
static void *work(void *arg)
{
	struct team *team = arg;
	int caller = team->started++, fd;
	uint64_t seed = caller + 1;

	uuid7_open(UUID7_FORMAT_ULID, 0, &fd);
	await(team->started == WORKERS);
	while (!team->done) {
		if (!team->free_running && team->bursts % WORKERS != caller) {
			sched_yield();
			continue;
		}
		for (int calls = 1 + pick(&seed, BURST_MAX); calls; calls--)
			call_once(team->checker, caller, &seed, fd);
		if ((++team->bursts >= MIN_BURSTS &&
		     mono_ns() > team->end_ns) ||
		    checker_is_filling(team->checker, caller))
			team->done = true;
	}
	return NULL;
}

/* Runs the workers all at once if @free_running, and otherwise in turn. */
static void run(enum workers workers, bool free_running)
{
	struct team *team = map_shared(sizeof(*team));

	team->checker = checker_new();
	team->free_running = free_running;
	team->end_ns = mono_ns() + RUN_NS;
	fill_one();
	run_workers(workers, WORKERS, work, team);
	/*
	 * Without the module, two processes that call at the same moment may get
	 * IDs that differ only in their random bits, which the audit ignores.
	 */
	if (workers == THREADS || !free_running || order() == UUID7_ORDER_HOST)
		require(checker_audit(team->checker) >= MIN_BURSTS);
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

/* The handler restarts this timer. A periodic one starves an emulated thread. */
static const struct itimerval soon = { .it_value.tv_usec = 100 };

static __handler void on_alarm(int signal __attribute__((unused)))
{
	static uint64_t seed = 1;
	int saved = errno;

	if (!standin_holds_lock || !standin_holds_lock()) {
		for (int i = 0; i < 3; i++)
			call_once(with_handler, 1, &seed, -1);
		handled++;
	}
	setitimer(ITIMER_REAL, &soon, NULL);
	errno = saved;
}

TEST(signal_handler_against_its_own_thread)
{
	uint64_t seed = 2;

	while (handled < 1000) {
		with_handler = checker_new();
		handle_signal(SIGALRM, on_alarm);
		ASSERT_EQ(0, setitimer(ITIMER_REAL, &soon, NULL));
		while (handled < 1000 && !checker_is_filling(with_handler, 0))
			call_once(with_handler, 0, &seed, -1);
		/* If we only stopped the timer, a pending signal would restart it. */
		signal(SIGALRM, SIG_IGN);
		checker_audit(with_handler);
	}
}

/*
 * Draws from a stream with the flags at @arg. Pauses make its batches go stale,
 * and large fills in between change the turn that the CPU has cached.
 */
static void *draw_stream(void *arg)
{
	struct uuid7_stream *stream = open_stream(*(unsigned int *)arg);
	int64_t end_ns = mono_ns() + RUN_NS;
	uint64_t seed = *(unsigned int *)arg;
	uuid7_t last = NIL, ids[PICKED_FILL_MAX];

	while (mono_ns() < end_ns) {
		last = draw(stream, last, pick(&seed, 20000));
		for (int pauses = (int)pick(&seed, 16) - 12; pauses > 0;
		     pauses--)
			last = draw(stream, last, !usleep(300));
		require(!uuid7_fill(ids, pick_fill_size(&seed)));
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

static atomic_bool stop_stepping;

static void step_clock(int64_t by_ns)
{
	int64_t ns = wall_ns() + by_ns;

	require(!clock_settime(CLOCK_REALTIME,
			       &(struct timespec){ ns / SEC, ns % SEC }));
}

/*
 * Each step ends the window. After a step forward the next one opens at once, while
 * the slots still have the old one cached. After a step back none can open.
 */
static void *keep_stepping(void *unused)
{
	int64_t gained_ns = 0;

	while (!stop_stepping) {
		for (int i = 0; i < 16; i++, gained_ns += 10 * MS) {
			step_clock(10 * MS);
			sleep_ns(300 * US);
		}
		step_clock(-SEC);
		sleep_ns(2 * MS);
		step_clock(SEC);
	}
	step_clock(-gained_ns);
	return unused;
}

/* The library must not go on using what it has cached of a window that ended. */
TEST(threads_keep_order_while_the_clock_is_stepped)
{
	pthread_t stepper;

	/* Under a short hold, a slow guest would refresh the cache anyway. */
	NEED(reload_module(LONG_HOLD), "a guest");
	stepper = start_thread(keep_stepping, NULL);
	run(THREADS, true);
	run(THREADS, false);
	stop_stepping = true;
	EXPECT_EQ(0, pthread_join(stepper, NULL));
}

/* This test comes last, because it leaves the module without windows. */
TEST(requests_alone_keep_order)
{
	NEED(reload_module("windows=0"), "a guest");
	run(THREADS, false);
	run(THREADS, true);
	run(PROCESSES, false);
}

TEST_HARNESS_MAIN
