// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests order on simulated clocks that are coarse, differ between CPUs or are
 * stepped. Each test runs a relay (harness/relay.h), in which two workers make
 * calls in turn, and each ID must sort after the one before it.
 */
#include "../harness/relay.h"
#include "fake_clock.h"

#define HANDOFFS 8000

/* Where windows work, at least this many of those IDs must come from one. */
#define MOST (ON_STANDIN ? HANDOFFS * 3 / 4 : 0)

/* Advances the clock now and then, so that masks, windows and keys expire. */
static void pass_time(long handoff)
{
	if (handoff % 250 == 0)
		fake->ns += handoff % 2000 ? 110 * US : 700 * MS;
}

static unsigned int window_state(void)
{
	struct uuid7_info info;

	require(!uuid7_get_info(&info));
	return UUID7_WINDOW_STATE(info.features);
}

TEST(a_fine_clock_orders_processes)
{
	use_clock(1, READ_NS);
	EXPECT_EQ(ON_STANDIN ? UUID7_ORDER_HOST : UUID7_ORDER_CLOCK, order());
	EXPECT_GE(run_relay(THREADS, HANDOFFS, pass_time), MOST);
	EXPECT_GE(run_relay(PROCESSES, HANDOFFS, pass_time), MOST);
}

/*
 * This models a 25 MHz timer, which a fast CPU reads several times in a step.
 */
TEST(callers_wait_for_the_clock_to_tick)
{
	use_clock(40, 8);
	EXPECT_EQ(ON_STANDIN ? UUID7_ORDER_HOST : UUID7_ORDER_CLOCK, order());
	run_relay(THREADS, HANDOFFS, pass_time);
	EXPECT_GE(run_relay(PROCESSES, HANDOFFS, pass_time), MOST);
}

TEST(a_coarse_clock_gives_no_windows_and_is_reported)
{
	use_clock(20000, READ_NS);
	EXPECT_EQ(0, run_relay(THREADS, HANDOFFS, pass_time));
	EXPECT_EQ(ON_STANDIN ? UUID7_ORDER_HOST : UUID7_ORDER_PROCESS, order());
	if (ON_STANDIN) {
		EXPECT_EQ(UUID7_WINDOWS_CLOCK_UNFIT, window_state());
		run_relay(PROCESSES, HANDOFFS, pass_time);
	}
}

static void change_source(long handoff)
{
	pass_time(handoff);
	if (handoff % 2000 != 1100)
		return;
	fake->step_ns = fake->step_ns == 1 ? 4000000 : 1;
	fake->ns += 4000000;
	if (ON_STANDIN)
		standin_check_clock();
}

TEST(threads_keep_order_through_changes_of_source)
{
	use_clock(1, READ_NS);
	EXPECT_GE(run_relay(THREADS, HANDOFFS, change_source), MOST / 6);
}

static void stop_clock(long handoff)
{
	if (handoff == HANDOFFS / 2)
		fake->read_ns = 0;
}

TEST(fallback_threads_keep_order_when_the_clock_stops)
{
	NEED_FALLBACK();
	use_clock(1, READ_NS);
	run_relay(THREADS, HANDOFFS, stop_clock);
	EXPECT_EQ(UUID7_ORDER_PROCESS, order());
}

static int64_t step_by_ns;

static void set_clock(long handoff)
{
	pass_time(handoff);
	if (handoff == HANDOFFS / 2 + 100)
		fake->set_by_ns += step_by_ns;
}

TEST(fallback_threads_keep_order_through_a_step)
{
	const int64_t steps[] = { -45,	-100, -2 * US, -300 * US,  -5 * MS,
				  -SEC, 100,  SEC,     -3600 * SEC };

	NEED_FALLBACK();
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		use_clock(1, READ_NS);
		step_by_ns = steps[i];
		run_relay(THREADS, HANDOFFS, set_clock);
	}
}

/* The library reads the variable when it is loaded, so this starts afresh. */
TEST(the_environment_turns_windows_off)
{
	NEED_STANDIN();
	if (getenv("UUID7_WINDOWS")) {
		use_clock(1, READ_NS);
		ASSERT_EQ(0, run_relay(THREADS, HANDOFFS, pass_time));
		return;
	}
	setenv("UUID7_WINDOWS", "Off", 1);
	EXPECT_EQ(0, run_test_afresh(_metadata->name, NULL));
}

/* This test comes last, because it leaves the stand-in without windows. */
TEST(cpus_that_disagree_get_no_windows)
{
	NEED(cpu_count() > 1, "two CPUs");
	use_clock(1, READ_NS);
	if (ON_STANDIN) {
		standin_compare_cpus(cpu_number(0), cpu_number(1));
		ASSERT_EQ(UUID7_WINDOWS_ON, window_state());
	}
	fake->lagging_cpu = cpu_number(1);
	fake->lag_ns = 500;
	if (ON_STANDIN) {
		standin_compare_cpus(cpu_number(0), cpu_number(1));
		EXPECT_EQ(UUID7_WINDOWS_CPUS_DISAGREE, window_state());
		run_relay(PROCESSES, HANDOFFS, pass_time);
	}
	EXPECT_EQ(0, run_relay(THREADS, HANDOFFS, pass_time));
}

TEST_HARNESS_MAIN
