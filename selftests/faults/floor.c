// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests floors, which raise the time of all later IDs, and resets, which bring
 * it back to the clock. After either, no CPU may use a turn that it cached
 * before, and no process may use a batch that it prefetched before.
 */
#include "../harness/faults.h"

FIXTURE_LOADED_WITH(floor, LONG_HOLD);

/*
 * Takes an ID on each CPU in file order and then in host order, and returns the
 * lowest and the highest of them.
 */
static void sample(int fd, struct id *lowest, struct id *highest)
{
	*lowest = (struct id){ .turn = UINT64_MAX };
	*highest = (struct id){};
	for (int flags = UUID7_FILL_FILE_ORDER; flags >= 0; flags--) {
		/*
		 * Start at the CPU that we used last, which has the newest
		 * turn.
		 */
		for (int i = 0; i < cpu_count(); i++) {
			struct id id;

			pin(flags ? cpu_count() - 1 - i : i);
			id = next_id(fd, flags);
			*lowest = id_before(id, *lowest) ? id : *lowest;
			*highest = id_before(*highest, id) ? id : *highest;
		}
	}
}

TEST_F(floor, lifts_every_cpu_and_ends_every_batch)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	uint64_t generation = status_word(&page->generation);
	struct id floor = id_at(wall_ns() + YEAR), lowest, highest;

	sample(fd, &lowest, &highest);
	ASSERT_EQ(0, set_floor(floor));
	EXPECT_NE(generation, status_word(&page->generation));
	sample(fd, &lowest, &highest);
	EXPECT_TRUE(id_before(floor, lowest));
	EXPECT_EQ(id_ms(floor), id_ms(highest));
	EXPECT_LT(YEAR - DAY, get_info().lead_ns);

	/* The same holds for a floor inside the turn that is in use. */
	floor = last_id();
	ASSERT_EQ(0, set_floor(floor));
	sample(fd, &lowest, &highest);
	EXPECT_TRUE(id_before(floor, lowest));

	/* A lower floor is accepted, but has no effect. */
	floor = highest;
	ASSERT_EQ(0, set_floor(id_at(wall_ns())));
	sample(fd, &lowest, &highest);
	EXPECT_TRUE(id_before(floor, lowest));
}

TEST_F(floor, must_be_a_version_7_uuid_within_the_limit)
{
	struct id limit = { .turn = UUID7_FLOOR_LIMIT_MS << 20 };
	const struct uuid7_floor_args good = floor_of(id_at(wall_ns() + YEAR));
	int fd = open_device(DEV_UUID7, O_RDONLY);
	struct uuid7_floor_args bad = good;

	bad.id[6] ^= 0x30;
	EXPECT_EQ(-EINVAL, administer(UUID7_IOC_SET_FLOOR, &bad));
	bad = good;
	bad.id[8] |= 0x40;
	EXPECT_EQ(-EINVAL, administer(UUID7_IOC_SET_FLOOR, &bad));
	bad = good;
	bad.id[0] |= 0x80;
	EXPECT_EQ(-ERANGE, administer(UUID7_IOC_SET_FLOOR, &bad));
	EXPECT_EQ(-ERANGE, set_floor(limit));
	EXPECT_EQ(-EFAULT, administer(UUID7_IOC_SET_FLOOR, NULL));
	EXPECT_EQ(0, get_info().lead_ns);

	limit.turn--;
	ASSERT_EQ(0, set_floor(limit));
	EXPECT_LT(limit.turn, next_id(fd, 0).turn);
	load_stop(load_start(LOAD_ALL));
}

TEST_F(floor, as_a_parameter_carries_order_over_a_reload)
{
	char saved[64];
	struct load *load;
	struct id last;
	int fd;

	load_stop(load_start(LOAD_ALL));
	/* This closes the load's window, in which last_id follows the clock. */
	ASSERT_EQ(0, set_floor(last_id()));
	ASSERT_EQ(UUID7_SIZE_TEXT, get_text(LAST_ID, saved, sizeof(saved)));
	decode(UUID7_FORMAT_TEXT, saved, &last);
	EXPECT_EQ(last.turn, last_id().turn);
	step_clock(-HOUR);

	/* With no floor, as after a crash, IDs go back with the clock. */
	reload(LONG_HOLD);
	fd = open_device(DEV_UUID7, O_RDONLY);
	EXPECT_TRUE(id_before(next_id(fd, 0), last));
	close(fd);

	reload(LONG_HOLD " floor=%.36s", saved);
	fd = open_device(DEV_UUID7, O_RDONLY);
	EXPECT_TRUE(id_before(last, next_id(fd, UUID7_FILL_FILE_ORDER)));
	load = load_start(LOAD_ALL);
	checker_set_floor(load->checker, last);
	load_stop(load);
}

FIXTURE_LOADED_WITH(reset, LONG_HOLD);

TEST_F(reset, brings_every_cpu_back_and_leaves_snowflakes)
{
	int log = open_log(), fd = open_device(DEV_UUID7, O_RDONLY);
	int flakes = open_device(DEV_SNOWFLAKE, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	struct id lowest, highest;
	uint64_t generation, flake;
	int64_t before;

	step_clock(10 * YEAR);
	sample(fd, &lowest, &highest);
	flake = next_snowflake(flakes);
	step_clock(-10 * YEAR);
	generation = status_word(&page->generation);
	EXPECT_EQ(-EINVAL, administer(UUID7_IOC_RESET, &before));
	EXPECT_LT(9 * YEAR, get_info().lead_ns);

	before = wall_ms();
	ASSERT_EQ(0, administer(UUID7_IOC_RESET, NULL));
	EXPECT_NE(generation, status_word(&page->generation));
	sample(fd, &lowest, &highest);
	EXPECT_LE(before, id_ms(lowest));
	EXPECT_LE(id_ms(highest), wall_ms());
	EXPECT_LT(flake, next_snowflake(flakes));
	EXPECT_EQ(1, counter("uuid7/resets"));
	EXPECT_EQ(1, count_logged(log, "reset by"));
}

FIXTURE_LOADED_WITH(under_load, LONG_HOLD)
{
	int rounds;
};

VARIANT(under_load, quick, 4);
VARIANT(under_load, slow, 100);

TEST_F(under_load, nothing_old_is_revived)
{
	struct load *load = load_start(LOAD_ALL);

	for (int i = 0; i < variant->rounds; i++) {
		struct id floor = id_at(wall_ns() + YEAR);

		checker_set_ceiling(load->checker, 0);
		if (i % 2) {
			step_clock(YEAR);
			load_run(load, 5);
			step_clock(-YEAR);
		} else {
			ASSERT_EQ(0, set_floor(floor));
			checker_set_floor(load->checker, floor);
			load_run(load, 5);
		}
		reset_under(load);
		checker_set_ceiling(load->checker, wall_ms() + DAY / MS + i);
		load_run(load, 5);
		ASSERT_GT(MS, get_info().lead_ns);
		EXPECT_EQ(has_windows(), load_run_in_windows(load, 5));
	}
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
