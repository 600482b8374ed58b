// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that the values which the library caches in a slot never make it break
 * the rules of struct uuid7_window. The tests step across each point at which
 * the cache must end: the end of the millisecond, of the window, of the
 * writer's key and of the random mask. They also check the rules for fills.
 * scripted.h supplies the clock and the module.
 */
#include "scripted.h"

#define PPM(n) ((int32_t)((n) * (1LL << 32) / 1000000))

/* Linux stays within 11%. The extremes are all that the field can hold. */
static const int32_t rates[] = {
	0,	   1,	     -1, PPM(500), PPM(-500), PPM(110000), PPM(-110000),
	INT32_MAX, INT32_MIN
};

static const size_t sizes[] = { 1, 2, 3, 8, 97, 257, 1000, WINDOW_FILL_MAX };

static uuid7_t ids[WINDOW_FILL_MAX + 1];

/* Calls @check in a fresh window of each rate, with each way to read the clock. */
static void in_every_window(void (*check)(int32_t rate, bool has_cycles))
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(rates); i++) {
		open_window(rates[i / 2], i % 2);
		check(rates[i / 2], i % 2);
	}
}

/* A writer's readings are 2 ns apart, so it takes two walks to visit them all. */
static void check_every_nanosecond(int32_t rate, bool has_cycles)
{
	for (int parity = 0; parity < 2; parity++) {
		uint64_t start = START_NS + 900 * MS + parity;

		open_window(rate, has_cycles);
		for (uint64_t ns = start; ns < start + 2100 * US; ns += 2)
			if (!follows_formula_at(ns))
				die("rate %d, at %ju", rate, (uintmax_t)ns);
		require(script.asks == 1 && !script.requests);
	}
}

TEST(every_nanosecond_of_a_millisecond_follows_the_formula)
{
	in_every_window(check_every_nanosecond);
}

static uint64_t first_ns_of_next_ms(uint64_t ns)
{
	uint64_t ms = formula_turn(ns) >> 20;

	while (formula_turn(ns) >> 20 == ms)
		ns++;
	return ns;
}

/* Where the cache ends depends on when it was filled, so try every such time. */
static void check_every_refresh_time(int32_t rate, bool has_cycles)
{
	uint64_t edge =
		first_ns_of_next_ms(first_ns_of_next_ms(START_NS + 700 * MS));

	for (uint64_t ahead = 3; ahead <= HOLD_NS; ahead += 1 + ahead / 4096) {
		open_window(rate, has_cycles);
		require(follows_formula_at(edge - ahead));
		require(follows_formula_at(edge));
	}
}

TEST(the_cache_ends_with_its_millisecond_whenever_it_was_filled)
{
	in_every_window(check_every_refresh_time);
}

/*
 * Fills at the raw time @ns, and checks the rules for the IDs that the window gave.
 * Returns how many those were; the rest came from a request.
 */
static size_t fill_at(uint64_t ns, size_t count)
{
	uint64_t last_turn = formula_turn(ns) - 1;
	size_t made = 0;

	script.now_ns = ns;
	script.reading_ns = 3;
	require(!uuid7_module_fill(ids, count));
	script.reading_ns = 0;
	for (; made < count && fields_of(&ids[made]).turn; made++) {
		struct id id = fields_of(&ids[made]);

		require(id.turn > last_turn);
		require(id.count == formula_counter(id.turn));
		last_turn = id.turn;
	}
	/* No call that starts now can make an ID as low as the last. */
	require(formula_turn(script.now_ns) > last_turn);
	if (made > 1 && made == count)
		require(formula_turn(script.last_reading_ns) >= last_turn);
	return made;
}

static uint64_t last_turn_of(size_t made)
{
	return made ? fields_of(&ids[made - 1]).turn : 0;
}

static void check_fills_across_milliseconds(int32_t rate, bool has_cycles)
{
	uint64_t edge =
		first_ns_of_next_ms(first_ns_of_next_ms(START_NS + 300 * MS));

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (uint64_t ahead = 0; ahead < 2 * sizes[i] + 20;
		     ahead += 1 + sizes[i] / 100) {
			open_window(rate, has_cycles);
			require(follows_formula_at(edge - 10 * US));
			require(fill_at(edge - ahead, sizes[i]) == sizes[i]);
			require(script.asks == 1);
		}
	}
}

TEST(a_fill_takes_turns_that_have_passed_when_it_returns)
{
	in_every_window(check_fills_across_milliseconds);
}

/*
 * Sets *@end, which is the window's or the writer's end, and fills at times
 * around it. No ID may have that time or a later one, and a fill that starts
 * before it must get at least one ID from the window.
 */
static void check_end(int32_t rate, bool has_cycles, uint64_t *end)
{
	const uint64_t edge = START_NS + 400 * MS + 77;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (int64_t ahead = -3; ahead < 2 * (int)sizes[i] + 20;
		     ahead += 1 + sizes[i] / 100) {
			size_t made;

			open_window(rate, has_cycles);
			*end = edge;
			require(follows_formula_at(edge - 10 * US));
			script.grants = false;
			made = fill_at(edge - ahead, sizes[i]);
			require(last_turn_of(made) <= formula_turn(edge - 1));
			require((made > 0) == (ahead > 0));
			require(script.requests == (made < sizes[i]));
		}
	}
}

static void check_window_end(int32_t rate, bool has_cycles)
{
	check_end(rate, has_cycles, (uint64_t *)&page->until_ns);
}

TEST(no_id_lies_beyond_the_window)
{
	in_every_window(check_window_end);
}

static void check_writer_end(int32_t rate, bool has_cycles)
{
	check_end(rate, has_cycles, &script.writer_until_ns);
}

TEST(no_id_lies_beyond_the_writers_key)
{
	in_every_window(check_writer_end);
}

TEST(no_id_lies_before_the_window)
{
	open_window(0, false);
	ASSERT_TRUE(follows_formula_at(START_NS));
	page->sequence += 2;
	page->from_ns += 100;
	EXPECT_EQ(0, next_at(START_NS + 99).turn);
	EXPECT_TRUE(follows_formula_at(START_NS + 100));
}

static void check_mask_end(int32_t rate, bool has_cycles)
{
	for (uint64_t start = START_NS; start < START_NS + MS; start += 9973) {
		open_window(rate, has_cycles);
		require(follows_formula_at(start));
		require(follows_formula_at(start + HOLD_NS - 2));
		require(script.draws == 1);
		require(follows_formula_at(start + HOLD_NS));
		require(script.draws == 2);
		/* The second mask expires during this fill. */
		require(fill_at(start + 2 * HOLD_NS - 500, 1000) == 1000);
		require(script.draws == 3);
	}
}

TEST(a_mask_lasts_exactly_the_hold)
{
	in_every_window(check_mask_end);
}

TEST(a_draw_that_fails_is_tried_again)
{
	open_window(0, false);
	next_at(START_NS);
	script.failed_draws = 3;
	EXPECT_TRUE(follows_formula_at(START_NS + HOLD_NS));
	EXPECT_EQ(2, script.draws);
	EXPECT_EQ(1, script.asks);
}

/* Two clones of a VM with no generator in the CPU differ only in their writers' keys. */
TEST(an_id_for_a_past_time_leaves_the_writers_key_in_force)
{
	uint64_t random[2];

	for (int clone = 0; clone < 2; clone++) {
		open_window(0, false);
		script.failed_draws = 1000;
		script.writers = clone;
		next_at(START_NS);
		ASSERT_EQ(0, uuid7_at(1, ids, 1));
		random[clone] = next_at(START_NS + 10).random;
	}
	EXPECT_NE(random[0], random[1]);
}

/* The clock goes back here, as it seems to for a thread that shares the slot. */
TEST(a_writer_never_takes_a_turn_twice)
{
	for (uint64_t into = 0; into < 120; into++) {
		uint64_t last_turn;
		struct id id;

		open_window(0, false);
		last_turn = last_turn_of(fill_at(START_NS, 100));
		script.grants = false;
		id = next_at(START_NS + into);
		ASSERT_TRUE(!id.turn || id.turn > last_turn);
	}
}

TEST(a_new_window_ends_the_cache)
{
	open_window(0, true);
	ASSERT_TRUE(follows_formula_at(START_NS));
	page->sequence += 2;
	page->rotation++;
	page->offset_ns += 5 * MS;
	EXPECT_TRUE(follows_formula_at(START_NS + 10));
	EXPECT_EQ(1, script.asks);
	page->sequence += 2;
	page->key_generation++;
	EXPECT_TRUE(follows_formula_at(START_NS + 20));
	EXPECT_EQ(2, script.writers);
}

static void end_window(void)
{
	page->sequence++;
}

static void end_window_after_next_reading(void)
{
	script.after_reading = end_window;
}

TEST(a_window_that_ends_while_a_fill_waits_gives_nothing)
{
	open_window(0, true);
	next_at(START_NS);
	script.grants = false;
	script.after_reading = end_window_after_next_reading;
	EXPECT_EQ(0, fill_at(START_NS + 10, 100));
}

TEST(a_fill_on_a_clock_that_stands_still_is_a_request)
{
	open_window(0, false);
	next_at(START_NS);
	script.now_ns += 10;
	ASSERT_EQ(0, uuid7_module_fill(ids, 2));
	EXPECT_EQ(0, fields_of(&ids[0]).turn);
	EXPECT_EQ(1, script.requests);
}

TEST(a_larger_fill_is_one_request)
{
	open_window(0, true);
	EXPECT_EQ(0, fill_at(START_NS, WINDOW_FILL_MAX + 1));
	EXPECT_EQ(1, script.requests);
	EXPECT_EQ(0, script.asks);
}

static struct id other_threads_id;

static void let_another_thread_use_the_slot(void)
{
	other_threads_id = next_at(script.now_ns + 50);
	script.now_ns += 50;
}

TEST(a_thread_whose_reading_is_stale_reads_the_clock_again)
{
	struct id id;

	open_window(0, true);
	next_at(START_NS);
	script.after_reading = let_another_thread_use_the_slot;
	id = next_at(START_NS + 10);
	EXPECT_GT(other_threads_id.turn, 0);
	EXPECT_GT(id.turn, other_threads_id.turn);
	EXPECT_EQ(1, script.asks);
}

/* Makes 1,000 calls with the vDSO off by @faked_by_ns, and says how many had a window. */
static int count_in_window_when_faked(int64_t faked_by_ns, bool has_cycles)
{
	int in_window = 0;

	clock_is_faked = false;
	open_window(0, has_cycles);
	script.faked_by_ns = faked_by_ns;
	for (int i = 0; i < 1000; i++) {
		uint64_t ns = START_NS + 500 * MS + i * US;
		struct id id = next_at(ns);

		require(!id.turn || id.turn == formula_turn(ns));
		in_window += id.turn > 0;
		/* Each new window is an occasion to ask the module. */
		page->sequence += 2 * (i % 100 == 0);
	}
	require(script.writers == 1);
	return in_window;
}

TEST(a_faked_clock_makes_no_ids_and_takes_one_writer)
{
	const int64_t fakes[] = { -3600 * SEC, -MS, -1, 1, MS, 3600 * SEC };

	for (size_t i = 0; i < ARRAY_SIZE(fakes); i++) {
		EXPECT_EQ(0, count_in_window_when_faked(fakes[i], false));
		/* The CPU's counter is beyond the reach of libfaketime. */
		if (UUID7_CAN_READ_CYCLES)
			EXPECT_EQ(1000,
				  count_in_window_when_faked(fakes[i], true));
	}
}

TEST_HARNESS_MAIN
