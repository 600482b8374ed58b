// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the turn arithmetic and the reservations of core/reserve.h, on
 * simulated clocks that stand still or step back far more often than a real
 * one.
 */
#include <pthread.h>
#include <stdlib.h>

#include "kselftest_harness.h"

#include "core/reserve.h"

#define CACHES 4
#define STEPS  200000
#define START  uuid7_turn_at(1700000000, 0)

/*
 * Returns a number that sorts as the range's first ID does. The turn is taken
 * relative to START, so that it fits in 64 bits together with the counter.
 */
static __u64 first_key(struct uuid7_range range)
{
	return (range.turn - START + (1ULL << 48)) << UUID7_COUNTER_BITS |
	       range.first;
}

static __u64 last_key(struct uuid7_range range)
{
	return first_key(range) + range.nr - 1;
}

static struct uuid7_request any_request(__u64 now)
{
	return (struct uuid7_request){
		.now = now,
		.hold = uuid7_turns_in_us(250),
		.nr = random() % 4 ? 1 + random() % 8 : 1 + random() % 4096,
		.random = random(),
	};
}

/* Moves the clock. It mostly stands still, and sometimes steps either way. */
static __u64 wander(__u64 now)
{
	__u64 step = random() % 2000 << UUID7_TIEBREAK_BITS;

	if (random() % 8)
		return now;
	return random() % 3 ? now + step : now - step;
}

TEST(time_as_a_turn)
{
	EXPECT_EQ(1001ULL << 20, uuid7_turn_at(1, 1000244));
	EXPECT_EQ(1001ULL << 20 | 0x100, uuid7_turn_at(1, 1000245));
	EXPECT_EQ(1999ULL << 20 | 0xfff00, uuid7_turn_at(1, 999999999));
	EXPECT_EQ(1ULL << 18, uuid7_turns_in_us(250));
	EXPECT_EQ(0, uuid7_turn_lead_ns(START + 255, START));
	EXPECT_EQ(0, uuid7_turn_lead_ns(0, START));
	EXPECT_EQ(8796093022207500000ULL,
		  uuid7_turn_lead_ns((1ULL << 63) - (1 << 19), 0));
}

TEST(host_order_whatever_the_clock_does)
{
	struct uuid7_turn_cache caches[CACHES] = {};
	struct uuid7_atomic64 newest_turn = {};
	__u64 now = START, last = 0;

	for (int i = 0; i < STEPS; i++) {
		struct uuid7_request req = any_request(now = wander(now));
		struct uuid7_range range;

		range = uuid7_reserve(&newest_turn, &caches[random() % CACHES],
				      &req);
		ASSERT_GT(first_key(range), last);
		ASSERT_LE(range.first + range.nr, UUID7_TURN_COUNTERS);
		ASSERT_GE(range.turn, now);
		last = last_key(range);
	}
}

static int by_first_key(const void *a, const void *b)
{
	__u64 x = first_key(*(const struct uuid7_range *)a);
	__u64 y = first_key(*(const struct uuid7_range *)b);

	return (x > y) - (x < y);
}

static bool overlap(struct uuid7_range *ranges, size_t count)
{
	qsort(ranges, count, sizeof(*ranges), by_first_key);
	for (size_t i = 1; i < count; i++) {
		if (first_key(ranges[i]) <= last_key(ranges[i - 1]))
			return true;
	}
	return false;
}

TEST(file_order_rises_is_fresh_and_shares_turns)
{
	static struct uuid7_range ranges[STEPS];
	struct uuid7_atomic64 newest_turn = {}, files[3] = {};
	struct uuid7_turn_cache caches[CACHES] = {};
	__u64 now = START, last[3] = {};
	int behind = 0;

	for (int i = 0; i < STEPS; i++) {
		struct uuid7_request req = any_request(now = wander(now));
		int file = random() % 3;

		req.file_last = &files[file];
		ranges[i] = uuid7_reserve(&newest_turn,
					  &caches[random() % CACHES], &req);
		ASSERT_GT(first_key(ranges[i]), last[file]);
		ASSERT_GE(ranges[i].turn + req.hold, now);
		last[file] = last_key(ranges[i]);
		behind += ranges[i].turn < newest_turn.value;
	}
	EXPECT_GT(behind, STEPS / 100);
	EXPECT_FALSE(overlap(ranges, STEPS));
}

TEST(a_cached_turn_serves_until_another_is_newer)
{
	struct uuid7_request req = { .now = START, .nr = 1 };
	struct uuid7_atomic64 newest_turn = {};
	struct uuid7_turn_cache cache = {}, other = {};
	__u64 turn = uuid7_reserve(&newest_turn, &cache, &req).turn;

	EXPECT_EQ(turn, uuid7_reserve(&newest_turn, &cache, &req).turn);
	EXPECT_EQ(turn + 1, uuid7_reserve(&newest_turn, &other, &req).turn);
	EXPECT_EQ(turn + 2, uuid7_reserve(&newest_turn, &cache, &req).turn);
}

/*
 * One step of the clock, 244 ns, must hold over 500,000 IDs, even if they start
 * from the highest tiebreak and counter.
 */
TEST(a_burst_stays_inside_its_clock_step)
{
	struct uuid7_request req = { .now = START, .nr = UUID7_RANGE_MAX };
	struct uuid7_atomic64 newest_turn = {};
	struct uuid7_turn_cache cache = {};

	req.random = ~0U;
	for (int i = 0; i < 128; i++) {
		struct uuid7_range range = uuid7_reserve(&newest_turn, &cache,
							 &req);

		ASSERT_EQ(UUID7_TURN_COUNTERS, range.first + range.nr);
		ASSERT_EQ(0, uuid7_turn_lead_ns(range.turn, START));
	}
}

/* This many turns last many time slices, so threads race even on one CPU. */
#define RACED_TURNS 8000000

static struct uuid7_atomic64 shared;
static bool taken[RACED_TURNS];
static int repeats;

static void *race(void *unused)
{
	for (__u64 i = 0;; i++) {
		/* For half of the turns, the clock is ahead of the newest. */
		__u64 now = uuid7_atomic64_read(&shared) + i % 2;
		__u64 turn = uuid7_turn_take(&shared, now, 0);

		if (turn >= RACED_TURNS)
			return unused;
		if (__atomic_exchange_n(&taken[turn], true, __ATOMIC_RELAXED))
			__atomic_add_fetch(&repeats, 1, __ATOMIC_RELAXED);
	}
}

TEST(racing_cpus_never_share_a_turn)
{
	pthread_t threads[CACHES];

	for (int i = 0; i < CACHES; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, race, NULL));
	for (int i = 0; i < CACHES; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(0, repeats);
}

TEST_HARNESS_MAIN
