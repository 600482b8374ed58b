// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests host order, file order and uniqueness on the device, with the random bits
 * of each ID removed. A running clock puts most IDs in order by itself and so
 * hides mistakes; the faults suite runs the same load with the clock set back.
 */
#include "../harness/load.h"
#include "../harness/test.h"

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

/* With no window open, each CPU may reuse its cached turn. */
TEST_F(load, without_writers)
{
	self->load = load_start(LOAD_ALL & ~LOAD_WRITERS);
	EXPECT_LT(variant->calls, run_load(self->load, variant->calls));
}

/* Reports IDs in @count turns from @id on, as a fill in a window makes them. */
static void report(struct order_checker *checker, int caller, enum order order,
		   struct id id, int count)
{
	struct call call = call_begin(checker, caller, order);
	char raw[8][UUID7_SIZE_RAW];

	for (int i = 0; i < count; i++, id.turn++)
		encode_raw(id, raw[i]);
	call_end(&call, UUID7_FORMAT_RAW, raw, count);
}

/*
 * Returns the exit code of a child that reports a fill of turns 1 to 8 with count
 * 5, then a harmless ID within those turns, and then @last in @order.
 */
static int check_after_a_fill(enum order order, struct id last)
{
	struct order_checker *checker = checker_new();
	pid_t child = spawn();

	if (child)
		return reap(child);
	report(checker, 0, HOST_ORDER, (struct id){ 1, 5, 0 }, 8);
	report(checker, 1, FILE_ORDER, (struct id){ 2, 6, 0 }, 1);
	report(checker, 2, order, last, 1);
	_exit(checker_audit(checker) == 10 ? 0 : 2);
}

/* The repeats have other random bits, which must not make them other IDs. */
TEST(the_checker_notices_a_planted_inversion_or_repeat)
{
	EXPECT_EQ(0, check_after_a_fill(HOST_ORDER, (struct id){ 8, 6, 0 }));
	EXPECT_EQ(1, check_after_a_fill(HOST_ORDER, (struct id){ 7, 6, 0 }));
	EXPECT_EQ(1, check_after_a_fill(HOST_ORDER, (struct id){ 8, 5, 1 }));
	EXPECT_EQ(0, check_after_a_fill(FILE_ORDER, (struct id){ 7, 6, 0 }));
	EXPECT_EQ(1, check_after_a_fill(FILE_ORDER, (struct id){ 7, 5, 1 }));
}

/*
 * Makes requests of random sizes from one task, which moves between CPUs. It
 * keeps returning to a CPU that has cached an older turn, which must not be used.
 */
static void hop(int fd, int flags)
{
	static char ids[PICKED_FILL_MAX][UUID7_SIZE_RAW];
	struct id last = {};
	uint64_t seed = 1;

	for (int i = 0; i < 300; i++) {
		int count = pick_fill_size(&seed);

		pin(i / 2);
		require(fill(fd, ids, count, UUID7_FORMAT_RAW, flags) == count);
		check_filled(UUID7_FORMAT_RAW, ids, count, &last);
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

/* This is what file order is for: CPUs seldom write the newest turn. */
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
