// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests core/window.h on the host of simulation.h. The IDs that writers make
 * and those that the module issues must fall in one order.
 */
#include "kselftest_harness.h"

#include "simulation.h"

#define CALLS	400000
#define DEPTH	3 /* how many callers can be in the middle of a call */
#define HOUR_NS (3600 * 1000000000LL)

/* The callers, each on its own CPU. Caller n + 1 can interrupt caller n. */
static struct caller {
	struct uuid7_turn_cache cache;
	struct uuid7_writer writer;
	struct uuid7_atomic64 file_last;
} callers[DEPTH];

static int depth, inversions, own_ids;
static __u64 highest; /* among the calls that have returned */

static __u64 write_one(struct caller *caller)
{
	__u64 id = own_id(&caller->writer);

	if (!id)
		ask(true_ns < caller->writer.until_ns ? NULL : &caller->writer);
	own_ids += !!id;
	return id;
}

/* Returns the ID that the call made, if it promises to follow earlier ones. */
static __u64 any_call(struct caller *caller)
{
	int dice = random() % 100;
	struct uuid7_range range;

	if (dice < 40)
		return write_one(caller);
	if (dice < 85) {
		range = request(&caller->cache, 1, NULL);
		return rank(range.turn, range.first);
	}
	if (dice < 92)
		request(&caller->cache, 1, &caller->file_last);
	else if (dice < 94)
		idle(random() % (random() % 64 ? HOLD_NS : UUID7_LIFETIME_NS));
	else if (dice < 97)
		set_rate_ppm(random() % 200001 - 100000);
	else
		step_wall_clock(random() % (2 * HOLD_NS) - HOLD_NS);
	return 0;
}

/*
 * Makes a random call, whose ID must exceed that of every call that has ended.
 */
static void call_and_check(void)
{
	jmp_buf here, *outer = blocked;
	const __u64 before = highest;
	const int mine = depth++;

	blocked = &here;
	if (!setjmp(here)) {
		__u64 id = any_call(&callers[mine]);

		inversions += id && id <= before;
		highest = uuid7_max(highest, id);
	}
	blocked = outer;
	depth = mine;
}

/* Now and then, runs up to four calls in the middle of the present one. */
static void interrupt(void)
{
	if (depth == DEPTH || random() % (8 << 2 * (depth - 1)))
		return;
	for (int calls = 1 + random() % 4; calls; calls--)
		call_and_check();
}

static void run_callers(struct __test_metadata *_metadata)
{
	meanwhile = interrupt;
	for (int i = 0; i < CALLS; i++)
		call_and_check();
	EXPECT_EQ(0, inversions);
	EXPECT_GT(own_ids, CALLS / 20);
	EXPECT_FALSE(ctl.stopped);
}

TEST(one_order_through_races_steps_and_slews)
{
	run_callers(_metadata);
}

TEST(one_order_on_a_clock_that_ties)
{
	step_ns = 40;
	reading_ns = 10;
	clock_flags = UUID7_WINDOW_READ_AGAIN;
	run_callers(_metadata);
}

TEST(a_window_lasts_a_second_and_is_asked_for_once)
{
	struct uuid7_writer writer = {};

	ASSERT_EQ(0, ask(&writer));
	EXPECT_EQ(true_ns, page.from_ns);
	EXPECT_EQ(true_ns + UUID7_LIFETIME_NS, page.until_ns);
	EXPECT_EQ(0, ask(NULL));
	EXPECT_EQ(1, locks_taken);
	EXPECT_NE(0, own_id(&writer));

	true_ns = page.until_ns;
	EXPECT_EQ(0, own_id(&writer));
	EXPECT_EQ(0, ask(NULL));
	EXPECT_EQ(2, ctl.opened);
}

TEST(requests_take_the_lock_only_to_close_a_window)
{
	struct uuid7_turn_cache cache = {};
	struct uuid7_atomic64 file = {};

	request(&cache, 1, NULL);
	ASSERT_EQ(0, locks_taken);
	ASSERT_EQ(0, ask(NULL));
	request(&cache, 1, NULL);
	true_ns += UUID7_LIFETIME_NS;
	request(&cache, 1, &file);
	EXPECT_EQ(1, locks_taken);
	request(&cache, 1, NULL);
	request(&cache, 1, NULL);
	EXPECT_EQ(2, locks_taken);
}

TEST(ranges_leave_the_low_counters_to_writers)
{
	struct uuid7_turn_cache cache = {};

	for (int i = 0; i < 20000; i++) {
		__u32 count = 1 + random() % UUID7_RANGE_MAX;
		struct uuid7_range range;

		if (i > 10000)
			ask(NULL);
		range = request(&cache, count, NULL);
		ASSERT_GE(range.first, UUID7_WRITERS);
		ASSERT_LE(range.first + count, UUID7_TURN_COUNTERS);
	}
}

TEST(no_window_until_the_clock_catches_up)
{
	struct uuid7_writer writer = {};
	__u64 id, turn;

	ASSERT_EQ(0, ask(&writer));
	id = own_id(&writer);
	step_wall_clock(-HOUR_NS);
	EXPECT_EQ(0, own_id(&writer));
	EXPECT_EQ(-EAGAIN, ask(NULL));

	/* A refusal leaves every cached turn usable, and uses up no number. */
	turn = newest_turn.value;
	EXPECT_EQ(-EAGAIN, ask(&writer));
	EXPECT_EQ(turn, newest_turn.value);
	EXPECT_EQ(1, ctl.writers);

	idle(HOUR_NS + HOLD_NS);
	ASSERT_EQ(0, ask(&writer));
	EXPECT_GT(own_id(&writer), id);
}

static int pauses_left;

/* Steps the clock at one point of interleave.h, after skipping pauses_left. */
static void step_once(void)
{
	if (!pauses_left--)
		step_wall_clock(HOUR_NS);
}

TEST(a_step_at_any_point_of_opening_publishes_no_old_offset)
{
	for (int at = 0; pauses_left <= 0; at++) {
		meanwhile = NULL;
		idle(UUID7_LIFETIME_NS);
		pauses_left = at;
		meanwhile = step_once;
		ASSERT_EQ(0, ask(NULL));
		if (page.sequence & 1)
			ASSERT_EQ(wall.offset_ns, page.offset_ns);
	}
}

/* Opens a window an hour behind, with the newest turn a little ahead of it. */
static void reopen_once(void)
{
	if (locked || pauses_left--)
		return;
	step_wall_clock(-HOUR_NS);
	idle(HOUR_NS + HOLD_NS);
	ask(&callers[0].writer);
	newest_turn.value = uuid7_turn_of_ns(wall_ns() + 100);
}

TEST(a_request_that_outlasts_its_window_waits_by_the_next)
{
	struct caller *caller = &callers[0];

	for (int at = 0; pauses_left <= 0; at++) {
		struct uuid7_range range;

		ASSERT_EQ(0, ask(&caller->writer));
		pauses_left = at;
		meanwhile = reopen_once;
		range = request(&caller->cache, 1, NULL);
		meanwhile = NULL;
		ASSERT_GT(own_id(&caller->writer),
			  rank(range.turn, range.first));
	}
}

TEST(a_request_closes_the_window_rather_than_wait_long)
{
	struct uuid7_turn_cache cache = {};
	__u64 start_ns;

	/* The newest turn is far ahead. */
	ASSERT_EQ(0, ask(NULL));
	newest_turn.value = uuid7_turn_of_ns(wall_ns() + HOUR_NS);
	start_ns = true_ns;
	request(&cache, 1, NULL);
	EXPECT_LT(true_ns - start_ns, 100);
	EXPECT_FALSE(page.sequence & 1);

	/* The clock stands still. */
	idle(2 * HOUR_NS);
	ASSERT_EQ(0, ask(NULL));
	reading_ns = 0;
	request(&cache, 1, NULL);
	EXPECT_FALSE(page.sequence & 1);
	EXPECT_EQ(-EAGAIN, ask(NULL));
}

TEST(the_newest_turn_covers_callers_own_ids)
{
	struct uuid7_writer writer = {};
	__u64 id;

	ASSERT_EQ(0, ask(&writer));
	id = own_id(&writer);
	EXPECT_GT(rank(uuid7_window_newest(&ctl, &ops), UUID7_WRITERS), id);

	/* Long after, it has gone no further than the window's end. */
	id = own_id(&writer);
	ASSERT_NE(0, id);
	true_ns += HOUR_NS;
	step_wall_clock(-HOUR_NS);
	EXPECT_EQ(uuid7_turn_of_ns(page.until_ns + OFFSET_NS),
		  uuid7_window_newest(&ctl, &ops));
}

TEST(a_number_has_one_writer_at_a_time)
{
	static __u64 free_ns[UUID7_WRITERS];
	struct uuid7_writer writer = {};

	for (int i = 0; i < 3 * UUID7_WRITERS; i++) {
		if (i && i % UUID7_WRITERS == 0) {
			ASSERT_EQ(-EBUSY, ask(&writer));
			idle(UUID7_LIFETIME_NS);
		}
		ASSERT_EQ(0, ask(&writer));
		ASSERT_LT(writer.number, UUID7_WRITERS);
		ASSERT_GE(writer.from_ns, free_ns[writer.number]);
		free_ns[writer.number] = writer.until_ns;
	}
}

TEST(a_vm_fork_voids_every_writer)
{
	struct uuid7_writer old = {}, new = {};

	ASSERT_EQ(0, ask(&old));
	lock();
	uuid7_window_close(&ctl, &ops);
	uuid7_window_void_writers(&ctl);
	unlock();
	EXPECT_FALSE(page.sequence & 1);
	ASSERT_EQ(0, ask(&new));
	EXPECT_EQ(0, own_id(&old));
	EXPECT_NE(0, own_id(&new));
}

TEST(a_clock_behind_the_windows_start_stops_windows_for_good)
{
	struct uuid7_turn_cache cache = {};

	ASSERT_EQ(0, ask(NULL));
	true_ns -= 100;
	request(&cache, 1, NULL);
	EXPECT_FALSE(page.sequence & 1);
	true_ns += HOUR_NS;
	EXPECT_EQ(-EOPNOTSUPP, ask(NULL));
}

TEST_HARNESS_MAIN
