// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests of core/clock_check.h, on simulated clocks that are coarse or that
 * differ between CPUs.
 */
#include <stdlib.h>

#include "kselftest_harness.h"

#include "core/clock_check.h"

static __u64 true_ns = 1000000, reading_ns, step_ns, behind_ns;

/* A reading takes from @reading_ns to twice that. */
static __u64 read_clock(void)
{
	true_ns += reading_ns + random() % reading_ns;
	return true_ns - true_ns % step_ns - behind_ns;
}

static int assess(__u64 reading, __u64 step, __u64 declared_step)
{
	reading_ns = reading;
	step_ns = step;
	return uuid7_clock_assess(read_clock, declared_step);
}

TEST(a_reading_much_longer_than_the_step_is_enough)
{
	EXPECT_EQ(0, assess(15, 1, 1));
	EXPECT_EQ(0, assess(25, 10, 1));
}

TEST(a_clock_that_ties_is_read_again)
{
	EXPECT_EQ(UUID7_WINDOW_READ_AGAIN, assess(10, 40, 40));
	EXPECT_EQ(UUID7_WINDOW_READ_AGAIN, assess(10, 40, 1));
	EXPECT_EQ(UUID7_WINDOW_READ_AGAIN, assess(20, 100, 100));
}

/* These clocks seldom repeat a reading now, but would on a faster CPU. */
TEST(a_clock_that_could_come_to_tie_is_read_again)
{
	EXPECT_EQ(UUID7_WINDOW_READ_AGAIN, assess(200, 16, 16));
	EXPECT_EQ(UUID7_WINDOW_READ_AGAIN, assess(20, 25, 1));
	EXPECT_EQ(UUID7_WINDOW_READ_AGAIN, assess(80, 100, 1));
}

TEST(a_long_step_is_refused_whatever_the_source_declares)
{
	EXPECT_EQ(-EOPNOTSUPP, assess(1000, 279, 280));
	EXPECT_EQ(-EOPNOTSUPP, assess(20, 1000, 1));
	EXPECT_EQ(-EOPNOTSUPP, assess(20, 4000000, 1));
}

/*
 * Returns the skew that the test finds between two CPUs whose clocks lag by the
 * given amounts. They read in turn, and each reading takes 20 to 40 ns.
 */
static __u64 found_behind_ns(__u64 first_ns, __u64 second_ns)
{
	struct uuid7_clock_probe probe = {};

	reading_ns = 20;
	step_ns = 1;
	for (int i = 0; i < 256; i++) {
		behind_ns = i % 2 ? second_ns : first_ns;
		uuid7_clock_compare(&probe, read_clock, 1);
	}
	return probe.behind_ns.value;
}

TEST(cpus_that_agree_pass)
{
	EXPECT_EQ(0, found_behind_ns(0, 0));
	EXPECT_EQ(0, found_behind_ns(0, 19));
}

static struct uuid7_clock_probe shared_probe;

static __u64 read_clock_beside_another_cpu(void)
{
	__u64 now = read_clock();

	uuid7_clock_compare(&shared_probe, read_clock, 1);
	return now;
}

TEST(a_cpu_learns_whether_it_compared_alone)
{
	reading_ns = 20;
	step_ns = 1;
	EXPECT_EQ(0, uuid7_clock_compare(&shared_probe, read_clock, 100));
	EXPECT_EQ(100, uuid7_clock_compare(&shared_probe,
					   read_clock_beside_another_cpu, 100));
}

TEST(a_difference_that_could_reorder_ids_is_found)
{
	EXPECT_EQ(5, found_behind_ns(0, 25));
	EXPECT_EQ(5, found_behind_ns(25, 0));
}

TEST_HARNESS_MAIN
