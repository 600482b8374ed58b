// SPDX-License-Identifier: GPL-2.0-only
/*
 * What calls cost, counted and not timed: system calls, timers and memory. Also
 * the price of batching, which is the age of an ID.
 */
#include <sched.h>
#include <sys/ioctl.h>

#include <linux/perf_event.h>

#include "helpers.h"

#define SYS_ENTER  "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"
#define PREFETCHES "/sys/class/misc/uuid7/prefetches"
#define LIMIT_KIB  256

static int counter;

/* The system calls of this thread since the last time, less our own read. */
static uint64_t syscalls(void)
{
	static uint64_t earlier;
	uint64_t total, made;

	if (!counter) {
		struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
						.size = sizeof(attr),
						.config = read_number(
							SYS_ENTER) };

		counter = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	}
	MUST(read(counter, &total, sizeof(total)) == sizeof(total));
	made = total - earlier - 1;
	earlier = total;
	return made;
}

/*
 * System calls per million IDs. A loaded host stops the guest's CPUs but not its
 * clock, which expires batches: so this is the best of several tries.
 */
static uint64_t per_million(struct uuid7_stream *stream, long ids,
			    uint64_t goal)
{
	uint64_t end_us = clock_us(CLOCK_MONOTONIC) + 40000000;
	uint64_t best = UINT64_MAX;
	uuid7_t id;

	while (best > goal && clock_us(CLOCK_MONOTONIC) < end_us) {
		syscalls();
		for (long i = 0; i < ids; i++)
			MUST(!(stream ? uuid7_stream_next(stream, &id) :
					uuid7_next(&id)));
		best = uuid7_min(best, syscalls() * (1000000 / ids));
	}
	dprintf(STDOUT_FILENO, "# %llu system calls per million IDs\n",
		(unsigned long long)best);
	return best;
}

TEST(hot_next_makes_few_system_calls)
{
	NEED_GUEST();
	EXPECT_LE(per_million(NULL, 200000, 10000), 10000);
}

TEST(hot_stream_makes_few_system_calls)
{
	NEED_GUEST();
	EXPECT_LE(per_million(open_stream(0), 200000, 10000), 10000);
}

/* Needs two CPUs that really run at once, so the quick tier leaves it out. */
TEST(hot_sqpoll_stream_makes_none)
{
	NEED_GUEST();
	EXPECT_EQ(0, per_million(open_stream(UUID7_STREAM_SQPOLL), 10000, 0));
}

static void pin_all_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	struct dirent *task;
	cpu_set_t one;

	MUST(tasks);
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	while ((task = readdir(tasks)))
		MUST(!sched_setaffinity(strtol(task->d_name, NULL, 10),
					sizeof(one), &one));
	closedir(tasks);
}

/* Waiting for the polling thread would give one stale batch a time slice. */
TEST(sqpoll_stream_without_a_spare_cpu_still_batches)
{
	struct uuid7_stream *stream = open_stream(UUID7_STREAM_SQPOLL);
	uuid7_t last = warm(stream);

	NEED_GUEST();
	pin_all_threads();
	draw(stream, last, 50000);
	EXPECT_LE(per_million(stream, 50000, 50000), 50000);
}

/* It has been busy before, so its batch has to shrink first. */
static void check_slow_caller(struct uuid7_stream *stream)
{
	uuid7_t last = draw(stream, warm(stream), 20000);
	uint64_t prefetches;

	for (int i = 0; i < 40; i++)
		last = draw(stream, last, !usleep(5000));
	prefetches = read_number(PREFETCHES);
	for (int i = 0; i < 10; i++) {
		usleep(2000);
		syscalls();
		last = draw(stream, last, 1);
		MUST(syscalls() == 1);
	}
	MUST(read_number(PREFETCHES) == prefetches);
}

TEST(slow_next_costs_one_call_and_no_timer)
{
	NEED_GUEST();
	check_slow_caller(NULL);
}

TEST(slow_stream_costs_one_call_and_no_timer)
{
	NEED_GUEST();
	check_slow_caller(open_stream(UUID7_STREAM_SQPOLL));
}

TEST(a_fill_is_one_call)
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

/* Timers can be very late, so this looks at most IDs rather than at all. */
static bool pause_expires_batches(struct uuid7_stream *stream)
{
	int fresh = 0;

	for (int i = 0; i < 20; i++) {
		uint64_t now_ms;

		draw(stream, warm(stream), 1000 + i);
		usleep(20000);
		now_ms = clock_us(CLOCK_REALTIME) / 1000;
		fresh += uuid7_id_ms(draw(stream, (uuid7_t){ 0 }, 1).bytes) +
				 1 >=
			 now_ms;
	}
	return fresh >= 15;
}

TEST(prefetched_ids_do_not_grow_old)
{
	NEED_GUEST();
	EXPECT_TRUE(pause_expires_batches(NULL));
	EXPECT_TRUE(pause_expires_batches(open_stream(0)));
	EXPECT_TRUE(pause_expires_batches(open_stream(UUID7_STREAM_SQPOLL)));
}

/* Address space, which bounds what can ever be resident. */
static long mapped_kib(void)
{
	return read_number("/proc/self/statm") * getpagesize() / 1024;
}

TEST(memory_is_bounded)
{
	long start = mapped_kib();
	struct uuid7_stream *stream;

	draw(NULL, warm(NULL), 100000);
	EXPECT_LE(mapped_kib() - start, LIMIT_KIB);
	start = mapped_kib();
	stream = open_stream(UUID7_STREAM_SQPOLL);
	draw(stream, warm(stream), 20000);
	EXPECT_LE(mapped_kib() - start, LIMIT_KIB);
	uuid7_stream_close(stream);
	EXPECT_EQ(start, mapped_kib());
}

TEST(batches_follow_a_floor_and_a_reset)
{
	struct uuid7_floor_args floor;
	struct uuid7_stream *stream = open_stream(0);
	uuid7_t ahead;
	int fd;

	NEED_GUEST();
	fd = open("/dev/uuid7", O_RDWR);
	warm(stream);
	warm(NULL);
	ASSERT_EQ(0, uuid7_at(clock_us(CLOCK_REALTIME) / 1000 + 3600000, &ahead,
			      1));
	memcpy(floor.id, &ahead, sizeof(ahead));
	ASSERT_EQ(0, ioctl(fd, UUID7_IOC_SET_FLOOR, &floor));
	draw(NULL, ahead, 1000);
	draw(stream, ahead, 1000);
	ASSERT_EQ(0, ioctl(fd, UUID7_IOC_RESET, 0));
	EXPECT_TRUE(before(stream_next(stream), ahead));
	EXPECT_TRUE(before(next(), ahead));
}

/* From here on, tests leave the module changed. */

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
