// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests of a window's time: the arithmetic of core/timebase.h, and how
 * core/timekeeper.h keeps a window close to the wall clock.
 */
#include "kselftest_harness.h"

#include "simulation.h"

#define MS_NS 1000000LL

static __u64 random_u64(void)
{
	return (__u64)random() << 33 ^ (__u64)random() << 11 ^ random();
}

/* Returns how far the open window's time is from the wall clock. */
static __s64 error_ns(void)
{
	struct uuid7_clock_map map = uuid7_window_clock_map(&page);

	return uuid7_wall_ns(&map, true_ns) - wall_ns();
}

TEST(a_rate_has_the_sign_and_size_of_the_slew)
{
	EXPECT_EQ(0, uuid7_rate(6462720, 6462720));
	EXPECT_EQ(1 << 28, uuid7_rate(17 << 20, 16 << 20));
	EXPECT_EQ(-(1 << 28), uuid7_rate(15 << 20, 16 << 20));
}

TEST(advancing_the_timebase_changes_no_reading)
{
	for (int i = 0; i < 200000; i++) {
		/* The counter runs at 20 MHz to 5 GHz. */
		__u32 shift = 20 + random() % 7, mhz = 20 + random() % 4980;
		struct uuid7_timebase was = {
			.wall = { random_u64() >> 4, random_u64(),
				  random() % (1 << 30) - (1 << 29) },
			.counter = { random_u64(), random() % (1 << shift),
				     (1000ULL << shift) / mhz, shift },
		}, is = was;
		__u64 opened = random() % (i % 2 ? 4 : 2000000ULL * mhz);
		__u64 later = opened + random() % (i % 3 ? 4 : 500000ULL * mhz);
		__u64 raw_ns = was.wall.from_ns +
			       uuid7_cycles_to_ns(&was.counter, later);

		uuid7_timebase_advance(
			&is, was.wall.from_ns +
				     uuid7_cycles_to_ns(&was.counter, opened));
		later += was.counter.base - is.counter.base;
		ASSERT_LE(later, UUID7_CYCLES_MAX);
		ASSERT_EQ(raw_ns,
			  is.wall.from_ns +
				  uuid7_cycles_to_ns(&is.counter, later));
		ASSERT_LE(uuid7_wall_ns(&was.wall, raw_ns) -
				  uuid7_wall_ns(&is.wall, raw_ns),
			  1);
	}
}

TEST(a_window_ends_before_a_fast_counter_is_out_of_reach)
{
	ctl.timebase.counter = (struct uuid7_cycle_scale){
		.mult = (1 << 24) / 5, .shift = 24
	};
	ASSERT_EQ(0, ask(NULL));
	EXPECT_EQ(858, (page.until_ns - page.from_ns) / MS_NS);
}

TEST(a_timebase_too_old_to_follow_opens_no_window)
{
	true_ns += UUID7_TIMEBASE_REACH_NS;
	EXPECT_EQ(-EAGAIN, ask(NULL));
	idle(0);
	EXPECT_EQ(0, ask(NULL));
}

TEST(a_steady_slew_leaves_a_window_open)
{
	for (int ppm = -100000; ppm <= 100000; ppm += 12500) {
		idle(UUID7_LIFETIME_NS);
		set_rate_ppm(ppm);
		ASSERT_EQ(0, ask(NULL));
		while (true_ns + TICK_NS < page.until_ns) {
			idle(TICK_NS);
			ASSERT_TRUE(page.sequence & 1);
		}
	}
}

TEST(a_window_is_invalidated_before_it_strays)
{
	__u64 ticks = 0;

	for (; ticks < 100000; ticks++) {
		if (random() % 50 == 0)
			set_rate_ppm(random() % 2 ? random() % 5 - 2 :
						    random() % 1001 - 500);
		ASSERT_EQ(0, ask(NULL));
		true_ns += TICK_NS;
		ASSERT_LE(llabs(error_ns()), 100);
		idle(0);
	}
	EXPECT_LT(ctl.opened, ticks / 20);
}

/*
 * Returns the multiplier that the kernel would choose for a TSC: the largest
 * with which ten minutes of cycles do not overflow 64 bits.
 */
static __u32 tsc_mult(__u32 mhz)
{
	int room = __builtin_clzll(600 * 1000000ULL * mhz), shift = 32;

	while ((1000ULL << shift) / mhz >> room)
		shift--;
	return (1000ULL << shift) / mhz;
}

/* To get a rate between two multipliers, the timekeeper alternates them. */
TEST(dither_ends_no_window_at_any_frequency)
{
	for (__u32 mhz = 1000; mhz <= 7000; mhz += 100) {
		__u32 mult = tsc_mult(mhz);
		__u32 slewed = mult + mult / (1000000 / 12);

		rate_step = uuid7_rate_step(mult);
		idle(UUID7_LIFETIME_NS);
		update(0, uuid7_rate(slewed, mult), false);
		ASSERT_EQ(0, ask(NULL));
		for (int tick = 0; tick < 200; tick++) {
			true_ns += TICK_NS;
			update(0, uuid7_rate(slewed + !(tick % 8), mult),
			       false);
			ASSERT_TRUE(page.sequence & 1);
		}
	}
}

/* This happens when a tick comes just after a window has opened. */
TEST(an_update_for_a_time_before_the_window_leaves_it_open)
{
	struct uuid7_update tick = { .tick_ns = TICK_NS,
				     .raw_ns = read_raw_ns };

	set_rate_ppm(80000);
	tick.timebase.wall = wall;
	true_ns += TICK_NS / 2;
	ASSERT_EQ(0, ask(NULL));
	uuid7_window_update(&ctl, &tick);
	EXPECT_TRUE(page.sequence & 1);
}

static void step_back(void)
{
	step_wall_clock(-MS_NS);
}

static void slow_down(void)
{
	set_rate_ppm(wall.rate ? 0 : -80000);
}

TEST(an_idle_window_does_not_push_ids_ahead)
{
	void (*const events[])(void) = { step_back, slow_down };
	struct uuid7_turn_cache cache = {};
	struct uuid7_writer writer = {};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		__u64 id;

		ASSERT_EQ(0, ask(&writer));
		idle(MS_NS);
		id = own_id(&writer);
		events[i]();
		EXPECT_GT(rank(uuid7_window_newest(&ctl, &ops), 0), id);
		idle(500 * MS_NS);
		EXPECT_LE(request(&cache, 1, NULL).turn,
			  uuid7_turn_of_ns(wall_ns() + 200));
	}
}

/* The next tick comes much later, as it can on an idle host. */
TEST(a_small_change_of_rate_pushes_no_id_ahead)
{
	struct uuid7_turn_cache cache = {};

	ASSERT_EQ(0, ask(NULL));
	set_rate_ppm(-10);
	idle(990 * MS_NS);
	EXPECT_LE(request(&cache, 1, NULL).turn,
		  uuid7_turn_of_ns(wall_ns() + 1000));
}

TEST(a_stopped_window_pushes_no_id_ahead)
{
	struct uuid7_turn_cache cache = {};

	ASSERT_EQ(0, ask(NULL));
	uuid7_window_stop(&ctl);
	slow_down();
	idle(990 * MS_NS);
	EXPECT_LE(request(&cache, 1, NULL).turn,
		  uuid7_turn_of_ns(wall_ns() + 200));
}

static int pauses_left;

/*
 * Runs a tick at one point of interleave.h, after skipping pauses_left others.
 */
static void tick_once(void)
{
	if (!pauses_left--)
		idle(0);
}

TEST(a_tick_at_any_point_does_not_refuse_a_window)
{
	for (int at = 0; pauses_left <= 0; at++) {
		meanwhile = NULL;
		idle(UUID7_LIFETIME_NS);
		pauses_left = at;
		meanwhile = tick_once;
		ASSERT_EQ(0, ask(NULL));
	}
}

static void open_once(void)
{
	static int pauses;

	meanwhile = NULL;
	if (++pauses % 3)
		ask(NULL);
	meanwhile = open_once;
}

TEST(an_opening_inside_an_update_publishes_no_old_clock_map)
{
	for (int i = 0; i < 12; i++) {
		meanwhile = open_once;
		step_wall_clock(MS_NS);
		meanwhile = NULL;
		if (page.sequence & 1)
			ASSERT_EQ(0, error_ns());
	}
}

TEST(a_resume_voids_every_writer)
{
	struct uuid7_writer old = {}, new = {};

	ASSERT_EQ(0, ask(&old));
	update(MS_NS, 0, true);
	ASSERT_EQ(0, ask(&new));
	EXPECT_EQ(0, own_id(&old));
	EXPECT_NE(0, own_id(&new));
}

TEST(counters_differ_between_writers_and_move_each_millisecond)
{
	bool steps[UUID7_WRITERS] = {};
	int distinct = 0;

	for (__u32 ms = 0; ms < 1000; ms++) {
		__u32 count = uuid7_writer_counter(7, 12345, ms);
		__u32 step = (uuid7_writer_counter(7, 12345, ms + 1) - count) %
			     UUID7_WRITERS;

		ASSERT_EQ((count + 1) % UUID7_WRITERS,
			  uuid7_writer_counter(8, 12345, ms));
		distinct += !steps[step];
		steps[step] = true;
	}
	/* Random steps would give 887. */
	EXPECT_GT(distinct, 800);
}

TEST_HARNESS_MAIN
