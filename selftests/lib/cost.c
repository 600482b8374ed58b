// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests what calls cost in system calls, timers and memory. These are counted,
 * so no result depends on the machine's speed. It also tests that the IDs which
 * a stream has prefetched do not grow old.
 */
#include <dirent.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "../harness/library.h"

#define PREFETCHES "/sys/class/misc/uuid7/prefetches"
#define LIMIT_KIB  256

#define BUSY_IDS     400000
#define PER_SECOND   4
#define PER_HOLD     6
/* The number of full batches in BUSY_IDS, and 40 while the batch size grows. */
#define FULL_BATCHES (BUSY_IDS / UUID7_PREFETCH_MAX + 40)

/*
 * Draws BUSY_IDS, and tells whether that took at most @base system calls, plus
 * PER_HOLD for each time that a batch could have expired. That bound holds
 * however slow the machine is. With a long hold_us it is also tight.
 */
static bool costs_at_most(struct uuid7_stream *stream, uint64_t base)
{
	int64_t hold_ns = get_info().hold_us * US, start = mono_ns();
	uint64_t made, holds;

	syscalls();
	draw(stream, NIL, BUSY_IDS);
	made = syscalls();
	holds = (mono_ns() - start) / hold_ns + 1;
	dprintf(STDOUT_FILENO, "# %ju system calls in %ju holds\n",
		(uintmax_t)made, (uintmax_t)holds);
	return made <= base + PER_HOLD * holds;
}

/*
 * Checks that @calls calls, @pause_ns apart, make at most PER_SECOND system
 * calls a second. A window and a writer each last a second, so that bound holds
 * however slow the machine is.
 */
static void check_writer(long calls, int64_t pause_ns, bool asleep)
{
	int64_t start = mono_ns(), made;
	uuid7_t last = NIL;

	syscalls();
	for (long i = 0; i < calls; i++) {
		int64_t until = mono_ns() + pause_ns;

		if (asleep)
			sleep_ns(pause_ns);
		while (mono_ns() < until)
			;
		last = draw(NULL, last, 1);
	}
	made = syscalls() - (asleep ? calls : 0);
	dprintf(STDOUT_FILENO, "# %jd system calls for %ld IDs, %jd us apart\n",
		(intmax_t)made, calls, (intmax_t)(pause_ns / US));
	require(made <= PER_SECOND * ((mono_ns() - start) / SEC + 1));
}

TEST(next_makes_almost_no_system_calls_at_any_rate)
{
	NEED_GUEST();
	NEED_WINDOW();
	check_writer(100000, 0, false);
	check_writer(2000, 100 * US, false);
	check_writer(300, MS, false);
	check_writer(300, MS, true);
}

TEST(busy_stream_makes_few_system_calls_a_hold)
{
	NEED_GUEST();
	EXPECT_TRUE(costs_at_most(open_stream(0), FULL_BATCHES));
}

static void pin_all_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	struct dirent *task;
	cpu_set_t one;

	require(tasks);
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	while ((task = readdir(tasks)))
		require(!sched_setaffinity(strtol(task->d_name, NULL, 10),
					   sizeof(one), &one));
	closedir(tasks);
}

/*
 * Checks that a stream which was busy, and is then called seldom, shrinks its
 * batch until each ID costs one system call and nothing is prefetched.
 */
static void check_slow_caller(struct uuid7_stream *stream)
{
	uuid7_t last = draw(stream, warm(stream), 20000);
	int64_t prefetches;

	for (int i = 0; i < 40; i++)
		last = draw(stream, last, !usleep(5000));
	prefetches = get_number(PREFETCHES, "");
	for (int i = 0; i < 10; i++) {
		usleep(2000);
		syscalls();
		last = draw(stream, last, 1);
		require(syscalls() == 1);
	}
	require(get_number(PREFETCHES, "") == prefetches);
}

TEST(slow_stream_costs_one_call_and_no_timer)
{
	NEED_GUEST();
	check_slow_caller(open_stream(UUID7_STREAM_SQPOLL));
}

TEST(small_fills_make_almost_no_system_calls)
{
	int64_t start = mono_ns();
	uuid7_t last, ids[1024];

	NEED_GUEST();
	NEED_WINDOW();
	last = next();
	syscalls();
	for (size_t count = 1; count <= ARRAY_SIZE(ids); count++) {
		ASSERT_EQ(0, uuid7_fill(ids, count));
		last = rising(last, ids, count);
	}
	EXPECT_LE(syscalls(), PER_SECOND * ((mono_ns() - start) / SEC + 1));
}

TEST(a_large_fill_is_one_call)
{
	static uuid7_t ids[100000];
	uuid7_t last = warm(NULL);

	NEED_GUEST();
	syscalls();
	ASSERT_EQ(0, uuid7_fill(ids, ARRAY_SIZE(ids)));
	EXPECT_EQ(1, syscalls());
	for (size_t i = 0; i < ARRAY_SIZE(ids); last = ids[i++])
		ASSERT_TRUE(before(last, ids[i]));
}

/*
 * Tells whether IDs are fresh after a pause. A timer can be very late now and
 * then, so 15 of 20 tries are enough.
 */
static bool pause_expires_batches(struct uuid7_stream *stream)
{
	int fresh = 0;

	for (int i = 0; i < 20; i++) {
		uint64_t now_ms;

		draw(stream, warm(stream), 1000 + i);
		usleep(20000);
		now_ms = wall_ms();
		fresh += uuid7_id_ms(draw(stream, NIL, 1).bytes) + 1 >= now_ms;
	}
	return fresh >= 15;
}

TEST(next_tells_the_time_of_its_call)
{
	enter_window();
	for (int i = 0; i < 20000; i++) {
		int64_t start = wall_ns(), ns = id_ns(id_of(next()));

		ASSERT_GT(ns, start - US);
		ASSERT_LT(ns, wall_ns() + US);
	}
}

TEST(prefetched_ids_do_not_grow_old)
{
	NEED_GUEST();
	EXPECT_TRUE(pause_expires_batches(open_stream(0)));
	EXPECT_TRUE(pause_expires_batches(open_stream(UUID7_STREAM_SQPOLL)));
}

/* Returns the size of our address space, which bounds our resident memory. */
static long mapped_kib(void)
{
	return get_number("/proc/self/statm", "") * getpagesize() / 1024;
}

TEST(memory_is_bounded)
{
	long start = mapped_kib();
	struct uuid7_stream *stream;

	/* uuid7_next() has only static state, whose size symbols.py checks. */
	draw(NULL, warm(NULL), 100000);
	EXPECT_EQ(start, mapped_kib());
	stream = open_stream(UUID7_STREAM_SQPOLL);
	draw(stream, warm(stream), 20000);
	EXPECT_LE(mapped_kib() - start, LIMIT_KIB);
	uuid7_stream_close(stream);
	EXPECT_EQ(start, mapped_kib());
}

TEST(calls_follow_a_floor_and_a_reset)
{
	struct uuid7_floor_args floor;
	struct uuid7_stream *stream = open_stream(0);
	uint64_t made;
	uuid7_t ahead;
	int fd;

	NEED_GUEST();
	fd = open("/dev/uuid7", O_RDWR);
	warm(stream);
	warm(NULL);
	ASSERT_EQ(0, uuid7_at(wall_ms() + 3600000, &ahead, 1));
	memcpy(floor.id, &ahead, sizeof(ahead));
	ASSERT_EQ(0, ioctl(fd, UUID7_IOC_SET_FLOOR, &floor));
	/*
	 * Each call makes a request, and a few also ask for a window in vain.
	 */
	syscalls();
	draw(NULL, ahead, 1000);
	made = syscalls();
	EXPECT_GE(made, 1000);
	EXPECT_LE(made, 1025);
	draw(stream, ahead, 1000);
	ASSERT_EQ(0, ioctl(fd, UUID7_IOC_RESET, 0));
	EXPECT_TRUE(before(stream_next(stream), ahead));
	EXPECT_TRUE(before(next(), ahead));
	enter_window();
}

/* From here on, tests leave the module changed. */

TEST(a_busy_stream_gets_full_batches)
{
	NEED(reload_module(LONG_HOLD), "a guest");
	EXPECT_TRUE(costs_at_most(open_stream(0), FULL_BATCHES));
}

TEST(windows_0_makes_each_call_one_request)
{
	NEED(reload_module("windows=0"), "a guest");
	next();
	syscalls();
	warm(NULL);
	EXPECT_EQ(1000, syscalls());
}

/*
 * A stream that waited for its polling thread would get only one batch in each
 * time slice, and that batch would be stale.
 */
TEST(sqpoll_stream_without_a_spare_cpu_still_batches)
{
	struct uuid7_stream *stream;

	NEED(reload_module(LONG_HOLD), "a guest");
	stream = open_stream(UUID7_STREAM_SQPOLL);
	warm(stream);
	pin_all_threads();
	EXPECT_TRUE(costs_at_most(stream, 2 * FULL_BATCHES));
}

/* The naps let the polling thread keep up, however loaded the host is. */
TEST(sqpoll_stream_makes_none_while_its_thread_keeps_up)
{
	const uint64_t naps = 20;
	struct uuid7_stream *stream;
	uint64_t made = 1;
	uuid7_t last;

	NEED(reload_module(LONG_HOLD), "a guest");
	stream = open_stream(UUID7_STREAM_SQPOLL);
	last = draw(stream, warm(stream), 40000);
	for (int tries = 0; made && tries < 200; tries++) {
		syscalls();
		for (uint64_t i = 0; i < naps; i++) {
			last = draw(stream, last, 500);
			usleep(100);
		}
		made = syscalls() - naps;
	}
	EXPECT_EQ(0, made);
}

TEST(hold_us_0_makes_every_id_a_plain_fill)
{
	struct uuid7_stream *stream;
	int reason;

	NEED(reload_module("hold_us=0"), "a guest");
	stream = open_stream(UUID7_STREAM_SQPOLL);
	EXPECT_EQ(UUID7_TRANSPORT_IOCTL, transport_of(stream, &reason));
	EXPECT_EQ(-EOPNOTSUPP, reason);
	syscalls();
	draw(stream, warm(NULL), 1000);
	EXPECT_EQ(2000, syscalls());
}

TEST_HARNESS_MAIN
