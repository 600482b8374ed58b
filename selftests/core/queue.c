// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests core/queue.h, which shares Snowflakes among waiting callers. The
 * callers are simulated, and run only after they have been woken.
 */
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
static struct uuid7_flake_range got;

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
	caller->ids += err ? 0 : got.nr;
	return err;
}

/* Takes IDs until the caller has to wait. */
static void drain(struct caller *caller)
{
	while (!caller->asleep)
		take(caller, ~0U);
}

/* Lets time pass until the queue's timer fires, which is always 0.1 ms late. */
static void tick(void)
{
	struct uuid7_unit unit;

	pass_ns(uuid7_queue_wait_ns(&queue, &flake, &now) + 100000);
	uuid7_queue_serve(&queue, &flake, &now, &unit);
}

/* In each unit the greedy callers ask first, and the modest one asks last. */
TEST(greedy_callers_starve_nobody)
{
	struct caller greedy[GREEDY] = {}, modest = {};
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

TEST(a_caller_that_is_always_late_gets_an_id)
{
	struct caller greedy[GREEDY] = {}, slow = {};

	ASSERT_EQ(0, begin());
	for (int ms = 0; ms < 1000; ms++) {
		for (int i = 0; i < GREEDY; i++)
			drain(&greedy[i]);
		if (ms % 100 == 0)
			drain(&slow);
		tick();
	}
	EXPECT_GE(slow.ids, 9);
}

/*
 * Checks that a busy caller still gets IDs when other waiters are woken but
 * never run again, as can happen in a throttled container.
 */
static void check_absent_waiters(struct __test_metadata *_metadata,
				 __u64 step_back_ms)
{
	struct caller busy = {}, gone[GREEDY] = {};
	__u64 end_ns;

	ASSERT_EQ(0, begin());
	drain(&busy);
	now.wall_ms -= step_back_ms;
	for (int i = 0; i < GREEDY; i++)
		ASSERT_EQ(-EAGAIN, take(&gone[i], ~0U));
	for (end_ns = now.boot_ns + 100 * UUID7_NS_PER_MS;
	     now.boot_ns < end_ns;) {
		tick();
		drain(&busy);
	}
	EXPECT_GT(busy.ids, 4096 * (step_back_ms ? 40 : 90));

	pass_ns(UUID7_QUEUE_LATE_NS);
	tick();
	ASSERT_EQ(0, take(&busy, 1));
	EXPECT_EQ(0, queue.promised);
	EXPECT_EQ(0, uuid7_queue_wait_ns(&queue, &flake, &now));
}

TEST(callers_that_never_return_stall_nobody)
{
	check_absent_waiters(_metadata, 0);
}

TEST(nor_do_they_while_the_clock_is_behind)
{
	check_absent_waiters(_metadata, 3600000);
}

/*
 * A waiter can come to want more while it waits, as when a read follows a poll.
 */
TEST(no_waiter_is_promised_more_than_an_eighth)
{
	struct caller busy = {}, polled = {};

	ASSERT_EQ(0, begin());
	drain(&busy);
	ASSERT_EQ(-EAGAIN, take(&polled, 1));
	polled.waiter.want = 65536 / UUID7_SIZE_U64;
	tick();
	EXPECT_EQ(4096 / 8, polled.waiter.share);
}

TEST(shares_follow_a_change_of_layout)
{
	struct uuid7_grant narrow = start();
	struct caller first = {}, second = {};

	ASSERT_EQ(0, begin());
	drain(&first);
	drain(&second);
	narrow.layout.sequence_bits = 8;
	narrow.flags = UUID7_GRANT_FORCE;
	ASSERT_EQ(0, give(narrow));
	tick();
	EXPECT_EQ(256 / 8, first.waiter.share);
	EXPECT_EQ(256 / 8, second.waiter.share);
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
