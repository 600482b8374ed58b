// SPDX-License-Identifier: GPL-2.0-only
/*
 * Host order, file order and uniqueness, all judged with the random bits
 * removed. While the clock runs, it hides most mistakes of order; the faults
 * suite runs the same load with the clock set back.
 */
#include "../support/load.h"
#include "../support/test.h"

FIXTURE(load)
{
	struct load *load;
};

FIXTURE_VARIANT(load)
{
	unsigned int calls;
};

VARIANT(load, quick, 400);
VARIANT(load, slow, 8000);

FIXTURE_SETUP(load)
{
}

FIXTURE_TEARDOWN(load)
{
}

/* The checker ends the test at the first ID that is out of order or repeated. */
static uint64_t run_load(struct load *load, unsigned int calls)
{
	load_run(load, calls);
	load_run_in_windows(load, calls / 4);
	return load_stop(load);
}

TEST_F(load, of_processes)
{
	self->load = load_start(LOAD_ALL);
	EXPECT_LT(variant->calls, run_load(self->load, variant->calls));
}

TEST_F(load, of_threads)
{
	self->load = load_start(LOAD_ALL | LOAD_THREADS);
	EXPECT_LT(variant->calls, run_load(self->load, variant->calls));
}

/* With no window open, batches last and the CPUs go on with their turns. */
TEST_F(load, without_writers)
{
	self->load = load_start(LOAD_ALL & ~LOAD_WRITERS);
	EXPECT_LT(variant->calls, run_load(self->load, variant->calls));
}

/* Enters one ID in two callers, and returns the exit code of the judging. */
static int judge_a_repeat(enum order first, enum order second)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	struct order_checker *checker = checker_new();
	char raw[UUID7_SIZE_RAW];
	pid_t child = spawn();

	if (child)
		return reap(child);
	require(fill(fd, raw, 1, UUID7_FORMAT_RAW, 0) == 1);
	for (int i = 0; i < 2; i++) {
		struct call call = call_begin(checker, i, i ? second : first);

		/* Other random bits must not make it another ID. */
		raw[15]++;
		call_end(&call, UUID7_FORMAT_RAW, raw, 1);
	}
	if (first != second)
		checker_audit(checker);
	_exit(0);
}

TEST(the_checker_notices_a_planted_repeat)
{
	EXPECT_EQ(EXIT_FAILURE, judge_a_repeat(HOST_ORDER, HOST_ORDER));
	EXPECT_EQ(EXIT_FAILURE, judge_a_repeat(HOST_ORDER, FILE_ORDER));
}

/* One task leaves a turn unfinished on each CPU, and keeps coming back. */
static void hop(int fd, int flags)
{
	struct id last = {}, id;

	for (int i = 0; i < 300; i++, last = id) {
		pin(i / 2);
		id = next_id(fd, flags);
		require(id_before(last, id));
	}
}

TEST(host_order_follows_a_task_across_cpus)
{
	hop(open_device(DEV_UUID7, O_RDONLY), 0);
}

TEST(file_order_follows_a_task_across_cpus)
{
	hop(open_device(DEV_UUID7, O_RDONLY), UUID7_FILL_FILE_ORDER);
}

TEST(file_order_starts_after_the_ids_before_the_open)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);

	for (int i = 0; i < 100; i++) {
		struct id before;
		int fresh;

		pin(i);
		before = next_id(fd, 0);
		fresh = open_device(DEV_UUID7, O_RDONLY);
		pin(i + 1);
		ASSERT_TRUE(id_before(before,
				      next_id(fresh, UUID7_FILL_FILE_ORDER)));
		close(fresh);
	}
}

static bool reuses_an_older_turn(int fd)
{
	struct id first = next_id(fd, UUID7_FILL_FILE_ORDER);
	int64_t between = wall_ns();

	return next_id(fd, UUID7_FILL_FILE_ORDER).turn == first.turn &&
	       id_ns(first) < between;
}

/* This is what file order is for: the CPUs leave the shared word alone. */
TEST(file_order_stays_in_a_turn_as_the_clock_moves)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	int64_t start = mono_ns();

	NEED_PREFETCH();
	SKIP_UNLESS(!get_info().lead_ns, "IDs are ahead of the clock");
	while (!reuses_an_older_turn(fd))
		ASSERT_LT(mono_ns() - start, PATIENCE);
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
