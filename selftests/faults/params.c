// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the module's parameters, with good and bad values, and its counters.
 */
#include "../harness/faults.h"

#define PARAMETERS "/sys/module/uuid7/parameters/"

static char buf[5000 * UUID7_SIZE_RAW];

FIXTURE_LOADED_WITH(params, "");

TEST_F(params, have_defaults_and_are_read_only)
{
	struct uuid7_info info = get_info();

	EXPECT_EQ(250, info.hold_us);
	EXPECT_EQ(ENODATA, info.snowflake_error);
	EXPECT_EQ(0, info.lead_ns);
	EXPECT_EQ(250, get_number(PARAMETERS "hold_us", ""));
	EXPECT_EQ(-EACCES, put_text(PARAMETERS "hold_us", "500"));
	EXPECT_EQ(-EACCES, put_text(PARAMETERS "snowflake_node", "2"));
	EXPECT_EQ(-EACCES, put_text(PARAMETERS "floor", ""));
}

TEST_F(params, take_their_whole_range_in_decimal)
{
	static const struct {
		const char *text;
		unsigned int hold_us, node;
	} good[] = {
		{ "hold_us=50 snowflake_node=0", 50, 0 },
		{ "hold_us=1000000 snowflake_node=1023", 1000000, 1023 },
		{ "hold_us=0100 snowflake_node=010", 100, 10 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		struct uuid7_info info;
		int fd;

		reload("%s", good[i].text);
		info = get_info();
		EXPECT_EQ(good[i].hold_us, info.hold_us);
		EXPECT_EQ(0, memcmp(&twitter, &info.grant.layout,
				    sizeof(twitter)));
		EXPECT_EQ(UUID7_GRANT_NO_END, info.grant.until_ms);
		fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
		EXPECT_EQ(good[i].node, next_snowflake(fd) >> 12 & 1023);
		close(fd);
	}
}

TEST_F(params, that_are_bad_stop_the_load_and_are_named)
{
	static const struct {
		const char *name, *value;
		int err;
	} bad[] = {
		{ "hold_us", "49", EINVAL },
		{ "hold_us", "1000001", EINVAL },
		{ "hold_us", "-1", EINVAL },
		{ "hold_us", "250us", EINVAL },
		{ "hold_us", "4294967546", ERANGE },
		{ "snowflake_node", "1024", ERANGE },
		{ "snowflake_node", "-2", ERANGE },
		{ "snowflake_node", "", EINVAL },
		{ "floor", "", EINVAL },
		{ "floor", "017f22e2-79b0-7cc3-98c4-dc0c0c07398", EINVAL },
		{ "floor", "017f22e2-79b0-7cc3-98c4-dc0c0c07398f0", EINVAL },
		{ "floor", "017f22e2-79b0-7cc3-98c4-dc0c0c07398g", EINVAL },
		{ "floor", "017f22e2-79b0-4cc3-98c4-dc0c0c07398f", EINVAL },
		{ "floor", "017f22e2-79b0-7cc3-c8c4-dc0c0c07398f", EINVAL },
		{ "floor", "08000000-0000-7000-8000-000000000000", ERANGE },
	};
	int log = open_log();
	char text[64];

	unload();
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		snprintf(text, sizeof(text), "%s=%s", bad[i].name,
			 bad[i].value);
		ASSERT_EQ(-bad[i].err, try_load(text))
		TH_LOG("with %s", text);
		EXPECT_EQ(1, count_logged(log, bad[i].name));
		EXPECT_EQ(-ENOENT, result(access(DEV_SNOWFLAKE, F_OK)));
	}
	EXPECT_EQ(0, try_load("floor=017F22E2-79B0-7CC3-98C4-DC0C0C07398F"));
}

TEST_F(params, a_hold_of_0_turns_prefetching_off)
{
	int fd;

	reload("hold_us=0");
	fd = open_device(DEV_UUID7, O_RDONLY);
	EXPECT_EQ(0, get_info().features & UUID7_FEATURE_PREFETCH);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0));
	EXPECT_EQ(ENODEV, errno);
	EXPECT_EQ(-EOPNOTSUPP,
		  fill(fd, buf, 1, UUID7_FORMAT_RAW, UUID7_FILL_PREFETCH));
	EXPECT_EQ(-EOPNOTSUPP,
		  set_mode(fd, UUID7_FORMAT_RAW, UUID7_FILL_PREFETCH));
	load_stop(load_start(LOAD_ALL));
}

/*
 * If each prefetch restarted the timer, then on a busy host it would never
 * fire, and a batch would never expire.
 */
TEST_F(params, the_hold_runs_from_the_first_prefetch)
{
	const int64_t hold = 300 * MS;
	const struct uuid7_status_page *page;
	uint64_t generation;
	int64_t start;
	int fd;

	reload("hold_us=%d", (int)(hold / US));
	fd = open_device(DEV_UUID7, O_RDONLY);
	page = map_status(fd);
	generation = status_word(&page->generation);
	start = clock_ns(CLOCK_BOOTTIME);
	while (status_word(&page->generation) == generation) {
		ASSERT_LT(clock_ns(CLOCK_BOOTTIME) - start, 20 * hold);
		next_id(fd, UUID7_FILL_PREFETCH);
		sleep_ns(5 * MS);
	}
	EXPECT_GE(clock_ns(CLOCK_BOOTTIME) - start, hold);
}

TEST_F(params, counters_count)
{
	int fd = open_device(DEV_ULID, O_RDONLY);
	int flakes = open_device(DEV_SNOWFLAKE, O_RDONLY);

	ASSERT_EQ(5000, fill(fd, buf, 5000, UUID7_FORMAT_RAW, 0));
	ASSERT_EQ(7, fill(fd, buf, 7, UUID7_FORMAT_RAW, UUID7_FILL_PREFETCH));
	ASSERT_EQ(1, read(fd, buf, 1));
	EXPECT_EQ(5008, counter("uuid7/ids"));
	EXPECT_EQ(3, counter("uuid7/requests"));
	EXPECT_EQ(1, counter("uuid7/prefetches"));
	EXPECT_LE(3, counter("uuid7/turns"));
	EXPECT_GE(4, counter("uuid7/turns"));

	grant_counting(UUID7_LAYOUT_MAX_UNIT_MS, 12);
	ASSERT_EQ(9, fill(flakes, buf, 9, UUID7_FORMAT_U64, 0));
	EXPECT_EQ(9, counter("snowflake/ids"));
	EXPECT_EQ(0, counter("snowflake/waits"));
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
