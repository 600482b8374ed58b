// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests uuid7_next_after(), uuid7_try_after(), uuid7_lead() and
 * uuid7_get_info() on whichever back end the machine has. A call that must not
 * wait is given an ID so far ahead that waiting would run the test out of time.
 */
#include <dlfcn.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#include "../harness/library.h"

#define HOUR_MS 3600000

/* These fake the clock as libfaketime does, which the module does not see. */
static time_t fake_offset_s;
static bool clocks_stand_still;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	typeof(&clock_gettime) real = dlsym(RTLD_NEXT, "clock_gettime");
	int result = real(clock, now);

	if (clocks_stand_still)
		*now = (struct timespec){ .tv_sec = 1600000000 };
	else if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
		now->tv_sec += fake_offset_s;
	return result;
}

static uint64_t lead_ms(void)
{
	uint64_t lead;

	require(!CALL(uuid7_lead(&lead)));
	return lead;
}

/* Returns the highest ID that any generator can make in that millisecond. */
static uuid7_t highest_at(int64_t unix_ms)
{
	uuid7_t lowest, highest;

	require(!uuid7_bounds(unix_ms, unix_ms + 1, 0, &lowest, &highest));
	return highest;
}

static bool sorts_after(uuid7_t id, uuid7_t seen)
{
	return memcmp(&id, &seen, sizeof(id)) > 0;
}

static void step_clock(int64_t ms)
{
	int64_t to = wall_ms() + ms;

	require(in_guest());
	require(!clock_settime(CLOCK_REALTIME,
			       &(struct timespec){ to / 1000,
						   to % 1000 * 1000000 }));
}

static void *step_clock_soon(void *ms)
{
	usleep(200000);
	step_clock((intptr_t)ms);
	return NULL;
}

TEST(an_id_from_the_past_needs_no_wait)
{
	uuid7_t id = next();

	for (int i = 0; i < 2000; i++) {
		uuid7_t seen = id;

		ASSERT_EQ(0, CALL(uuid7_next_after(&id, &id, 0)));
		ASSERT_TRUE(before(seen, id));
	}
}

TEST(it_waits_for_the_clock_and_never_moves_ids_ahead)
{
	for (int i = 0; i < 30; i++) {
		uuid7_t seen = highest_at(wall_ms() + i % 3), id;

		if (i % 2)
			uuid7_at(wall_ms() + 1, &seen, 1);
		warm(NULL);
		ASSERT_EQ(0, CALL(uuid7_next_after(&seen, &id, 10000)));
		ASSERT_TRUE(sorts_after(id, seen));
		ASSERT_LE(ms_of(id), wall_ms());
		ASSERT_TRUE(before(id, next()));
	}
}

TEST(too_long_a_wait_is_refused_at_once)
{
	const int64_t times[] = { wall_ms() + HOUR_MS, 1LL << 44,
				  UUID7_TIME_LIMIT_MS - 1 };
	uuid7_t id = { { 42 } };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		uuid7_t seen = highest_at(times[i]);

		EXPECT_EQ(-ETIMEDOUT,
			  CALL(uuid7_next_after(&seen, &id, HOUR_MS / 2)));
		EXPECT_TRUE(sorts_after(seen, next()));
	}
	EXPECT_EQ(42, id.bytes[0]);
}

TEST(a_try_tells_how_long_to_wait)
{
	int64_t start_ms = wall_ms();
	uuid7_t seen = highest_at(start_ms + HOUR_MS), id = { { 42 } };
	uint64_t wait_ns;

	ASSERT_EQ(-ETIMEDOUT, CALL(uuid7_try_after(&seen, &id, &wait_ns)));
	EXPECT_LE(wait_ns / 1000000, HOUR_MS + 1);
	EXPECT_GE((int64_t)wait_ns / 1000000, start_ms + HOUR_MS - wall_ms());
	EXPECT_EQ(42, id.bytes[0]);

	seen = highest_at(UUID7_TIME_LIMIT_MS - 1);
	ASSERT_EQ(-ETIMEDOUT, uuid7_try_after(&seen, &id, &wait_ns));
	EXPECT_EQ(UINT64_MAX, wait_ns);

	seen = highest_at(wall_ms() + 20);
	if (uuid7_try_after(&seen, &id, &wait_ns))
		usleep(wait_ns / 1000 + 1);
	ASSERT_EQ(0, uuid7_try_after(&seen, &id, &wait_ns));
	EXPECT_TRUE(sorts_after(id, seen));
}

static void move_clock(int64_t ms)
{
	if (module_loaded())
		step_clock(ms);
	else
		fake_offset_s += ms / 1000;
}

/* The fallback has no reset, so its lead lasts as long as the process. */
TEST(the_lead_shows_a_clock_that_went_years_ahead_and_came_back)
{
	const int64_t years_ms = 10LL * 365 * 24 * HOUR_MS;
	uuid7_t ahead, seen, id;
	pid_t child;

	NEED(in_guest() || !module_loaded(), "the fallback");
	reload_module("");
	enter_window();
	EXPECT_EQ(0, lead_ms());
	move_clock(years_ms);
	ahead = warm(NULL);
	EXPECT_EQ(0, lead_ms());
	move_clock(-years_ms);
	draw(NULL, ahead, 1000);
	EXPECT_LE(lead_ms(), years_ms + HOUR_MS);
	EXPECT_GT(lead_ms(), years_ms - HOUR_MS);
	seen = highest_at(ms_of(ahead) + HOUR_MS);
	EXPECT_EQ(-ETIMEDOUT, uuid7_next_after(&seen, &id, HOUR_MS * 2));
	child = spawn();
	if (!child)
		_exit(lead_ms() < (uint64_t)years_ms - HOUR_MS);
	EXPECT_EQ(0, reap(child));
	if (!module_loaded())
		return;
	ASSERT_EQ(0, ioctl(open_device(DEV_UUID7, O_RDWR), UUID7_IOC_RESET, 0));
	EXPECT_EQ(0, lead_ms());
}

TEST(a_clock_that_stands_still_ends_the_wait)
{
	uuid7_t seen, id;

	NEED(!module_loaded(), "the fallback");
	clocks_stand_still = true;
	seen = highest_at(wall_ms() + 5);
	EXPECT_EQ(-ETIMEDOUT, uuid7_next_after(&seen, &id, 50));
}

TEST(a_fake_clock_does_not_reach_the_module)
{
	uuid7_t seen, id;

	NEED_GUEST();
	reload_module("");
	seen = highest_at(wall_ms() + 50);
	fake_offset_s = -HOUR_MS / 1000;
	EXPECT_EQ(0, lead_ms());
	ASSERT_EQ(0, uuid7_next_after(&seen, &id, 1000));
	EXPECT_TRUE(sorts_after(id, seen));
}

TEST(other_versions_are_refused)
{
	uuid7_t seen = next(), id;

	seen.bytes[6] ^= 0x30;
	EXPECT_EQ(-ENOMSG, uuid7_next_after(&seen, &id, -1));
}

static void *wait_while_cancelled(void *returned)
{
	uuid7_t seen = highest_at(wall_ms() + 100), id;

	pthread_cancel(pthread_self());
	*(bool *)returned = !CALL(uuid7_next_after(&seen, &id, -1)) &&
			    sorts_after(id, seen);
	return NULL;
}

TEST(neither_a_signal_nor_a_cancellation_ends_the_wait)
{
	bool returned = false;
	pthread_t thread;

	catch_signal(SIGUSR1);
	thread = start_thread(wait_while_cancelled, &returned);
	while (pthread_tryjoin_np(thread, NULL)) {
		pthread_kill(thread, SIGUSR1);
		usleep(3000);
	}
	EXPECT_TRUE(returned);
}

TEST(ids_that_lead_the_clock)
{
	int64_t floor_ms = wall_ms() + HOUR_MS;
	uuid7_t floor = highest_at(floor_ms), seen, id;
	struct uuid7_info info;
	int fd;

	NEED_GUEST();
	reload_module("");
	fd = open("/dev/uuid7", O_RDWR);
	ASSERT_EQ(0, ioctl(fd, UUID7_IOC_SET_FLOOR, &floor));
	ASSERT_EQ(0, CALL(uuid7_get_info(&info)));
	EXPECT_GT(info.lead_ns / 1000000, HOUR_MS - 600000);
	EXPECT_GT(lead_ms(), HOUR_MS - 600000);

	ASSERT_EQ(0, uuid7_next_after(&floor, &id, 0));
	EXPECT_TRUE(sorts_after(id, floor));
	/*
	 * This is only 10 ms above the floor, but IDs stay there for an hour.
	 */
	seen = highest_at(floor_ms + 10);
	EXPECT_EQ(-ETIMEDOUT, uuid7_next_after(&seen, &id, HOUR_MS / 2));
	ASSERT_EQ(0, ioctl(fd, UUID7_IOC_RESET, 0));
}

TEST(a_clock_that_steps_during_the_wait)
{
	uuid7_t seen, id;
	pthread_t thread;

	NEED_GUEST();
	reload_module("");
	seen = highest_at(wall_ms() + HOUR_MS / 2);
	thread = start_thread(step_clock_soon, (void *)HOUR_MS);
	EXPECT_EQ(0, uuid7_next_after(&seen, &id, -1));
	EXPECT_TRUE(sorts_after(id, seen));
	pthread_join(thread, NULL);

	seen = highest_at(wall_ms() + HOUR_MS / 4);
	thread = start_thread(step_clock_soon, (void *)-HOUR_MS);
	EXPECT_EQ(-ETIMEDOUT, uuid7_next_after(&seen, &id, HOUR_MS / 2));
	pthread_join(thread, NULL);
}

TEST(info_gives_the_grant)
{
	struct uuid7_snowflake_fields fields;
	struct uuid7_info info;
	uint64_t id;

	if (access("/dev/uuid7", F_OK)) {
		EXPECT_EQ(-ENOENT, CALL(uuid7_get_info(&info)));
		return;
	}
	NEED_GUEST();
	reload_module("snowflake_node=37");
	ASSERT_EQ(0, CALL(uuid7_get_info(&info)));
	EXPECT_EQ(37, info.grant.node);
	ASSERT_EQ(0, uuid7_snowflake(&id, 1, -1));
	ASSERT_EQ(0, uuid7_snowflake_decode(&info.grant.layout, id, &fields));
	EXPECT_EQ(37, fields.node);
	EXPECT_GE(fields.unix_ms, info.snowflake_ms);
	EXPECT_LE((int64_t)fields.unix_ms, wall_ms());
}

TEST_HARNESS_MAIN
