// SPDX-License-Identifier: GPL-2.0-only
/* The line for Snowflakes, with callers that run only when they are woken. */
#include <stdlib.h>

#include "kselftest_harness.h"

#include "flake.h"

#define GREEDY 8

struct caller {
	struct uuid7_waiter waiter;
	__u64 ids;
	bool asleep;
};

static struct uuid7_queue queue;
static struct uuid7_flake_run got;

static void wake(struct uuid7_waiter *waiter)
{
	((struct caller *)waiter)->asleep = false;
}

static int begin(void)
{
	uuid7_queue_init(&queue, wake);
	return give(start());
}

static int take(struct caller *caller, __u32 want)
{
	int err;

	caller->waiter.want = want;
	err = uuid7_queue_take(&queue, &flake, &now, &caller->waiter, random(),
			       &got);
	caller->asleep = err == -EAGAIN;
	caller->ids += err ? 0 : got.count;
	return err;
}

static void drain(struct caller *caller)
{
	while (!caller->asleep)
		take(caller, ~0U);
}

/* The timer, which always fires a little late. */
static void tick(void)
{
	struct uuid7_unit unit;

	pass_ns(uuid7_queue_wait_ns(&queue, &flake, &now) + 100000);
	uuid7_queue_serve(&queue, &flake, &now, &unit);
}

/* The greedy run first and often; the modest caller runs last, and once. */
static void compete(struct __test_metadata *_metadata, bool polls)
{
	struct caller greedy[GREEDY] = {}, modest = { .waiter.polls = polls };
	__u64 asked_ms = NOW_MS, total = 0;

	ASSERT_EQ(0, begin());
	while (now.wall_ms < NOW_MS + 1000) {
		for (int i = 0; i < GREEDY; i++)
			drain(&greedy[i]);
		if (!modest.asleep && !take(&modest, 1))
			asked_ms = now.wall_ms + 1;
		ASSERT_LE(now.wall_ms, asked_ms + 2);
		tick();
	}
	for (int i = 0; i < GREEDY; i++) {
		EXPECT_GT(greedy[i].ids, 4096000 / GREEDY * 9 / 10);
		total += greedy[i].ids;
	}
	EXPECT_GT(total, 4096000 / 100 * 99);
}

TEST(greedy_callers_starve_no_sleeper)
{
	compete(_metadata, false);
}

TEST(greedy_callers_starve_no_poller)
{
	compete(_metadata, true);
}

TEST(the_timer_keeps_step_with_the_units)
{
	struct caller many[2 * GREEDY] = {};

	ASSERT_EQ(0, begin());
	for (int i = 0; i < 2 * GREEDY; i++)
		drain(&many[i]);
	tick();
	EXPECT_EQ(900000, uuid7_queue_wait_ns(&queue, &flake, &now));
}

TEST(shares_of_pollers_that_never_return_lapse)
{
	struct caller first = {}, gone[GREEDY] = {};

	ASSERT_EQ(0, begin());
	drain(&first);
	uuid7_queue_leave(&queue, &first.waiter);
	for (int i = 0; i < GREEDY; i++) {
		gone[i].waiter.polls = true;
		ASSERT_EQ(-EAGAIN, take(&gone[i], ~0U));
	}
	tick();
	ASSERT_EQ(-EAGAIN, take(&first, 1));
	tick();
	tick();
	EXPECT_FALSE(first.asleep);
	EXPECT_EQ(0, take(&first, 1));
	EXPECT_EQ(0, queue.promised);
	EXPECT_EQ(0, uuid7_queue_wait_ns(&queue, &flake, &now));
}

TEST(a_refusal_wakes_everyone)
{
	struct caller many[2 * GREEDY] = {};
	struct uuid7_unit unit;

	ASSERT_EQ(0, begin());
	for (int i = 0; i < 2 * GREEDY; i++)
		drain(&many[i]);
	uuid7_flake_void(&flake, NONCE);
	uuid7_queue_serve(&queue, &flake, &now, &unit);
	for (int i = 0; i < 2 * GREEDY; i++) {
		EXPECT_FALSE(many[i].asleep);
		EXPECT_EQ(-ENODATA, take(&many[i], 1));
	}
}

TEST(low_bits_are_even_at_low_rates)
{
	struct caller caller = {};
	int shards[16] = {};

	ASSERT_EQ(0, begin());
	for (int i = 0; i < 16000; i++) {
		pass_ms(100);
		ASSERT_EQ(0, take(&caller, 1));
		shards[got.first % 16]++;
	}
	for (int i = 0; i < 16; i++) {
		EXPECT_GT(shards[i], 850);
		EXPECT_LT(shards[i], 1150);
	}
}

TEST_HARNESS_MAIN
