// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests UUID7_IOC_WINDOW: the window that it publishes, and the writers that it
 * hands out. Tests that set the clock, or that use up all writer numbers, are
 * in faults/windows.c.
 */
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif
#include <stddef.h>

#include "../harness/test.h"

#define SAMPLES 64

FIXTURE(window)
{
	struct writer writer;
};

FIXTURE_SETUP(window)
{
	NEED_WINDOWS();
	SKIP_UNLESS(get_info().lead_ns < SEC, "the clock has been set back");
	self->writer = writer_open();
	writer_next(&self->writer);
}

FIXTURE_TEARDOWN(window)
{
}

/*
 * Asks for a window until one is given. The module refuses while an earlier
 * request has left the newest turn a moment ahead of the clock.
 */
static void take(int fd, uint32_t flags, struct uuid7_writer *given)
{
	await(!ask_window(fd, flags, given));
}

TEST_F(window, is_announced)
{
	EXPECT_NE(0, get_info().features & UUID7_FEATURE_WINDOW);
}

TEST_F(window, is_refused_to_a_bad_request)
{
	int fd = self->writer.fd, flakes = open_device(DEV_SNOWFLAKE, O_RDONLY);
	struct uuid7_writer good = {}, reserved = { .reserved = 1 };
	void *read_only = map_shared(sizeof(good));
	void *cut_short = map_before_edge(8, PROT_NONE);

	take(fd, UUID7_WRITER_NEW, &good);
	EXPECT_EQ(-EINVAL, ask_window(fd, UUID7_WRITER_RAW_CLOCK << 1, &good));
	EXPECT_EQ(-EINVAL, ask_window(fd, 1U << 31, &good));
	EXPECT_EQ(-EINVAL, ask_window(fd, 0, &reserved));
	EXPECT_EQ(-EINVAL, ask_window(flakes, 0, &good));
	EXPECT_EQ(-EFAULT, result(ioctl(fd, UUID7_IOC_WINDOW, NULL)));
	EXPECT_EQ(-EFAULT, ask_window(fd, UUID7_WRITER_NEW, cut_short));
	*(struct uuid7_writer *)read_only = (struct uuid7_writer){
		.flags = UUID7_WRITER_NEW | UUID7_WRITER_RAW_CLOCK,
	};
	ASSERT_EQ(0, mprotect(read_only, sizeof(good), PROT_READ));
	await(result(ioctl(fd, UUID7_IOC_WINDOW, read_only)) == -EFAULT);
}

TEST_F(window, is_refused_to_a_caller_that_would_read_another_clock)
{
	struct uuid7_writer given = {};

	for (; given.flags <= UUID7_WRITER_NEW; given.flags++)
		EXPECT_EQ(-EOPNOTSUPP, result(ioctl(self->writer.fd,
						    UUID7_IOC_WINDOW, &given)));
}

TEST_F(window, alone_leaves_the_argument_as_it_is)
{
	int fd = open_device(DEV_ULID, O_RDONLY);
	const size_t inputs = offsetof(struct uuid7_writer, number);
	struct uuid7_writer given;

	memset(&given, POISON, sizeof(given));
	given.reserved = 0;
	take(fd, 0, &given);
	EXPECT_TRUE(is_poison((char *)&given + inputs, sizeof(given) - inputs));
}

TEST_F(window, lasts_a_second_at_most)
{
	struct uuid7_window window;
	uint64_t before;

	do {
		before = clock_ns(CLOCK_MONOTONIC_RAW);
		writer_next(&self->writer);
	} while (!writer_read_window(&self->writer, &window));
	EXPECT_LT(before - self->writer.given.clock_shift_ns, window.until_ns);
	EXPECT_LE(window.until_ns - window.from_ns, SEC);
	EXPECT_GE(window.until_ns - window.from_ns, SEC / 2);
	EXPECT_EQ(0, window.flags &
			     ~(UUID7_WINDOW_READ_AGAIN | UUID7_WINDOW_LFENCE));
}

/* Tells whether the CPU's maker says that lfence waits for earlier loads. */
static bool lfence_is_ordered(void)
{
#if defined(__x86_64__) || defined(__i386__)
	unsigned int eax = 0, ebx, ecx, edx;

	__get_cpuid(0x80000021, &eax, &ebx, &ecx, &edx);
	return __builtin_cpu_is("intel") || (eax & 1 << 2);
#else
	return false;
#endif
}

TEST_F(window, offers_lfence_only_where_it_is_ordered_and_never_ties)
{
	struct uuid7_window window;

	do
		writer_next(&self->writer);
	while (!writer_read_window(&self->writer, &window));
	SKIP_UNLESS(!lfence_is_ordered() || !window.counter_mult ||
			    (window.flags & UUID7_WINDOW_READ_AGAIN),
		    "the window offers lfence if it measures well");
	EXPECT_EQ(0, window.flags & UUID7_WINDOW_LFENCE);
}

TEST_F(window, counter_gives_the_nanoseconds_of_the_raw_clock)
{
	SKIP_UNLESS(sizeof(long) == 8 && self->writer.shown->counter_mult,
		    "the window offers this caller no counter");
	for (int i = 0; i < 4; i++) {
		pin(i);
		check_counter(&self->writer);
		sleep_ns(200 * MS);
	}
}

/* A hypervisor's clock can start to repeat its readings at any time. */
TEST_F(window, without_the_counter_has_callers_read_the_clock_again)
{
	struct uuid7_window window;

	do
		writer_next(&self->writer);
	while (!writer_read_window(&self->writer, &window));
	SKIP_UNLESS(!window.counter_mult, "the window offers the counter");
	EXPECT_NE(0, window.flags & UUID7_WINDOW_READ_AGAIN);
}

TEST_F(window, gives_ids_the_time_of_their_call)
{
	for (int i = 0; i < 2000; i++) {
		int64_t before = wall_ns();
		int64_t ns = id_ns(writer_next(&self->writer));

		/* An ID's time is rounded down to a 4096th of a millisecond. */
		ASSERT_LE(before - 246 - WINDOW_ERROR_MAX_NS, ns);
		ASSERT_LE(ns, wall_ns() + WINDOW_ERROR_MAX_NS);
	}
}

TEST_F(window, is_not_opened_by_other_requests)
{
	SKIP_UNLESS(in_guest(), "another program may be opening windows");
	sleep_ns(1200 * MS);
	for (uint32_t flags = 0; flags <= UUID7_FILL_PREFETCH; flags++) {
		next_id(self->writer.fd, flags);
		EXPECT_FALSE(self->writer.shown->sequence & 1);
	}
}

TEST_F(window, writers_have_their_own_numbers_and_keys)
{
	struct uuid7_writer all[SAMPLES] = {};
	int ones = 0;

	for (struct uuid7_writer *one = all; one < all + SAMPLES; one++) {
		int64_t before = clock_ns(CLOCK_MONOTONIC_RAW);

		take(self->writer.fd, UUID7_WRITER_NEW, one);
		ASSERT_LT(one->number, UUID7_WRITERS);
		ASSERT_LE(one->from_ns + one->clock_shift_ns,
			  (uint64_t)clock_ns(CLOCK_MONOTONIC_RAW));
		ASSERT_LT((uint64_t)before,
			  one->until_ns + one->clock_shift_ns);
		ASSERT_LE(one->until_ns - one->from_ns, 2 * SEC);
		for (struct uuid7_writer *old = all; old < one; old++) {
			ASSERT_TRUE(old->number != one->number ||
				    old->until_ns <= one->from_ns);
			for (size_t at = 0; at < sizeof(one->key); at += 8)
				ASSERT_NE(0, memcmp(old->key + at,
						    one->key + at, 8));
		}
		for (size_t at = 0; at < sizeof(one->key); at++)
			ones += __builtin_popcount(one->key[at]);
	}
	/* The limit is seven standard deviations. */
	EXPECT_GT(7 * 64, abs(ones - SAMPLES * 128));
}

/* With a fixed counter, anyone could tell which IDs one process had made. */
TEST_F(window, moves_a_writer_to_another_counter_each_millisecond)
{
	bool seen[UUID7_WRITERS] = {};
	int distinct = 0;

	for (int i = 0; i < 16; i++) {
		struct id id = writer_next(&self->writer);
		uint32_t rotation = (id.count - self->writer.given.number) %
				    UUID7_WRITERS;

		distinct += !seen[rotation];
		seen[rotation] = true;
		sleep_ns(MS);
	}
	EXPECT_LE(12, distinct);
}

TEST_F(window, the_module_leaves_the_lowest_counters_to_writers)
{
	for (int i = 0; i < 2000; i++) {
		if (i % 2)
			writer_next(&self->writer);
		ASSERT_LE(UUID7_WRITERS, next_id(self->writer.fd, i % 3).count);
	}
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
