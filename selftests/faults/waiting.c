// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests how callers wait for Snowflakes when a time unit is used up. Most tests
 * use units of a minute and step the clock to the next unit, so that no result
 * depends on the machine's speed.
 */
#include <poll.h>
#include <signal.h>

#include "../harness/ring.h"
#include "../harness/faults.h"

#define LONG_UNIT_MS UUID7_LAYOUT_MAX_UNIT_MS

FIXTURE_LOADED_WITH(waiting, "");

/* Takes all the IDs that are left in the unit, and returns their number. */
static int drain(void)
{
	int count, total = 0,
		   fd = open_device(DEV_SNOWFLAKE, O_RDONLY | O_NONBLOCK);
	uint64_t ids[64];

	while ((count = fill(fd, ids, 64, UUID7_FORMAT_U64, 0)) > 0)
		total += count;
	require(count == -EAGAIN);
	close(fd);
	return total;
}

/* Gets up to @want IDs, and waits in poll() if @polls, or else in the ioctl. */
static int take(int fd, bool polls, uint64_t *ids, int want)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	int count;

	while ((count = fill(fd, ids, want, UUID7_FORMAT_U64,
			     polls ? UUID7_FILL_NOWAIT : 0)) == -EAGAIN)
		require(polls && poll(&ready, 1, -1) == 1);
	return count;
}

/*
 * Starts a child that makes one request, and returns once it is waiting. The
 * child's exit status is the time unit of its first ID, or an errno.
 */
static pid_t start_waiter(bool polls)
{
	pid_t pid = spawn();
	uint64_t ids[64];

	if (!pid) {
		int count = take(open_device(DEV_SNOWFLAKE, O_RDONLY), polls,
				 ids, 64);

		_exit(count < 0 ? -count : (int)(ids[0] >> 3));
	}
	await(is_asleep(pid));
	return pid;
}

/*
 * Steps to the next unit, and returns how many IDs a new caller gets from it.
 */
static int next_unit(void)
{
	step_clock(LONG_UNIT_MS * MS);
	return drain();
}

TEST_F(waiting, is_first_come_first_served)
{
	pid_t waiters[11];

	grant_counting(LONG_UNIT_MS, 3);
	ASSERT_EQ(8, drain());
	for (int i = 0; i < 11; i++)
		waiters[i] = start_waiter(i % 2);
	EXPECT_EQ(6, counter("snowflake/waits"));

	/* Each waiter gets an eighth of a unit, whether it blocks or polls. */
	ASSERT_EQ(0, next_unit());
	for (int i = 0; i < 8; i++)
		ASSERT_EQ(1, reap(waiters[i]));
	ASSERT_EQ(5, next_unit());
	for (int i = 8; i < 11; i++)
		EXPECT_EQ(2, reap(waiters[i]));
}

TEST_F(waiting, ends_at_a_signal_and_leaves_the_queue)
{
	pid_t interrupted;

	catch_signal(SIGUSR1);
	grant_counting(LONG_UNIT_MS, 3);
	drain();
	interrupted = start_waiter(false);
	end_child(start_waiter(false));
	end_child(start_waiter(true));
	ASSERT_EQ(0, kill(interrupted, SIGUSR1));
	EXPECT_EQ(EINTR, reap(interrupted));
	EXPECT_EQ(8, next_unit());
}

TEST_F(waiting, ends_when_the_grant_does)
{
	struct uuid7_grant grant = grant_counting(LONG_UNIT_MS, 3);
	pid_t blocks, polls;

	drain();
	blocks = start_waiter(false);
	polls = start_waiter(true);
	grant.until_ms = grant.layout.epoch_ms + 1;
	step_clock(LONG_UNIT_MS * MS);
	ASSERT_EQ(0, give_grant(grant));
	EXPECT_EQ(EKEYEXPIRED, reap(blocks));
	EXPECT_EQ(EKEYEXPIRED, reap(polls));
}

TEST_F(waiting, is_not_held_up_by_a_poller_who_never_reads)
{
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	int idle = open_device(DEV_SNOWFLAKE, O_RDONLY);
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	uint64_t id;

	/* A unit has one ID, so the idle file's share is the whole unit. */
	grant_counting(10, 0);
	await(fill(idle, &id, 1, UUID7_FORMAT_U64, UUID7_FILL_NOWAIT) ==
	      -EAGAIN);
	ASSERT_EQ(1, poll(&ready, 1, PATIENCE / MS));
	EXPECT_EQ(1, fill(fd, &id, 1, UUID7_FORMAT_U64, 0));
}

TEST_F(waiting, in_a_ring_takes_no_thread)
{
	int fd = open_format(UUID7_FORMAT_U64, 0);
	struct io_uring ring;
	uint64_t id;

	grant_counting(LONG_UNIT_MS, 3);
	drain();
	ASSERT_EQ(0, io_uring_queue_init(2, &ring, 0));
	ring_submit_read(&ring, fd, &id, sizeof(id), RWF_NOWAIT);
	EXPECT_EQ(-EAGAIN, ring_reap(&ring));
	ring_submit_read(&ring, fd, &id, sizeof(id), 0);
	sleep_ns(10 * MS);
	EXPECT_EQ(0, io_uring_cq_ready(&ring));
	EXPECT_EQ(7, next_unit());
	EXPECT_EQ(sizeof(id), ring_reap(&ring));
	EXPECT_EQ(1, id >> 3);
	EXPECT_EQ(1, get_number("/proc/self/status", "Threads:"));
}

TEST_F(waiting, starves_none_of_many_greedy_callers)
{
	enum {
		CALLERS = 12,
		UNITS = 8
	};
	atomic_int *taken = map_shared((CALLERS + 1) * sizeof(*taken));
	atomic_int *total = &taken[CALLERS];
	pid_t callers[CALLERS];
	uint64_t ids[256];

	grant_counting(LONG_UNIT_MS, 8);
	drain();
	for (int i = 0; i < CALLERS; i++) {
		callers[i] = spawn();
		if (!callers[i]) {
			int count, fd = open_device(DEV_SNOWFLAKE, O_RDONLY);

			while ((count = take(fd, i % 2, ids, 256)) > 0) {
				taken[i] += count;
				*total += count;
			}
			die("a greedy caller was refused: %s",
			    strerror(-count));
		}
	}
	for (int unit = 1; unit <= UNITS; unit++) {
		for (int i = 0; i < CALLERS; i++)
			await(is_asleep(callers[i]));
		ASSERT_EQ(0, next_unit());
		await(*total == unit * 256);
	}
	for (int i = 0; i < CALLERS; i++) {
		end_child(callers[i]);
		/* Whoever misses a unit is at the front for the next. */
		EXPECT_LE(UNITS / 2 * 32, atomic_load(&taken[i]));
	}
}

TEST_F(waiting, behind_the_clock_goes_at_half_speed)
{
	const int64_t unit = 20 * MS;
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	int64_t start, last, shortest = INT64_MAX;
	struct uuid7_grant grant = grant_counting(unit / MS, 1);
	uint64_t first;

	/*
	 * A grant that starts in an hour puts IDs ahead of the clock, as a step
	 * back would. Unlike a step, it cannot be late on a slow machine.
	 */
	grant.from_ms = grant.layout.epoch_ms + HOUR / MS;
	ASSERT_EQ(0, give_grant(grant));
	first = next_snowflake(fd);
	sleep_ns(4 * unit);
	/*
	 * The unit is still the same, and the sleep has earned only one more.
	 */
	ASSERT_EQ(first + 1, next_snowflake(fd));
	start = last = mono_ns();
	for (uint64_t id = first + 2; id < first + 22; id += 2) {
		ASSERT_EQ(id, next_snowflake(fd));
		ASSERT_EQ(id + 1, next_snowflake(fd));
		if (id > first + 2)
			shortest = MIN(shortest, mono_ns() - last);
		last = mono_ns();
	}
	EXPECT_GE(last - start, 9 * 2 * unit);
	EXPECT_LT(shortest, 3 * unit);
}

TEST_F(waiting, lets_the_clock_catch_up_with_a_greedy_caller)
{
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	uint64_t last, id;

	grant_counting(2, 0);
	step_clock(SEC);
	last = next_snowflake(fd);
	step_clock(-200 * MS);
	for (int64_t start = mono_ns(); get_info().snowflake_lead_ms;
	     last = id) {
		ASSERT_LT(mono_ns() - start, PATIENCE);
		id = next_snowflake(fd);
		ASSERT_LT(last, id);
	}
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
