// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests a suspend to RAM (S3), under load and with a window left open.
 */
#include "../harness/faults.h"

#define WAKE_ALARM "/sys/class/rtc/rtc0/wakealarm"
#define TRIES	   4

FIXTURE_LOADED_WITH(suspend, LONG_HOLD);

static int64_t time_asleep(void)
{
	return clock_ns(CLOCK_BOOTTIME) - mono_ns();
}

#define NEED_S3()                                                \
	SKIP_UNLESS(!put_text("/sys/power/mem_sleep", "deep") && \
			    !put_text(WAKE_ALARM, "0"),          \
		    "the machine has no S3, or no alarm to wake it")

/*
 * Suspends the machine until an alarm wakes it, and doubles the delay with each
 * @try. Returns false if a slow machine was asleep for too short a time.
 */
static bool suspend(int try)
{
	int64_t asleep = time_asleep();
	char alarm[16];

	require(try < TRIES);
	snprintf(alarm, sizeof(alarm), "+%d", 4 << try);
	require(!put_text(WAKE_ALARM, alarm));
	require(!put_text("/sys/power/state", "mem"));
	return time_asleep() - asleep >= 2 * SEC;
}

TEST_F(suspend, ages_a_batch_and_keeps_the_order)
{
	int fd = open_device(DEV_UUID7, O_RDONLY), try = 0;
	int flakes = open_device(DEV_SNOWFLAKE, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	struct writer writer = writer_open();
	bool had_windows = has_windows();
	struct load *load;
	uint64_t generation;
	int64_t before;

	NEED_S3();
	load = load_start(LOAD_ALL);
	do {
		/*
		 * Let the timer fire and restart it, so it has a second to run.
		 */
		generation = status_word(&page->generation);
		await(status_word(&page->generation) != generation);
		generation = status_word(&page->generation);
		next_id(fd, UUID7_FILL_PREFETCH);
	} while (!suspend(try++));
	EXPECT_NE(generation, status_word(&page->generation));
	before = wall_ms();
	EXPECT_LE(before, id_ms(next_id(fd, 0)));
	EXPECT_LE(before - 1001, id_ms(next_id(fd, UUID7_FILL_FILE_ORDER)));
	EXPECT_LE(before, snowflake_ms(&twitter, next_snowflake(flakes)));
	if (had_windows) {
		await(has_windows());
		EXPECT_LE(before, id_ms(writer_next(&writer)));
		EXPECT_TRUE(load_run_in_windows(load, 20));
	}
	TH_LOG("windows are %s", had_windows ? "on" : "off");
	load_stop(load);
}

/*
 * The raw clock stands still during a suspend, so the window and its writers
 * would not expire unless the module ended them.
 */
TEST_F(suspend, ends_an_idle_window_and_its_writers)
{
	struct writer writer = writer_open();
	struct id last, id;
	int64_t before;
	int try = 0;

	NEED_S3();
	NEED_WINDOWS();
	do
		last = writer_next(&writer);
	while (!suspend(try++));
	EXPECT_FALSE(writer.shown->sequence & 1);
	EXPECT_NE(writer.given.key_generation, writer.shown->key_generation);
	before = wall_ms();
	id = next_id(writer.fd, 0);
	EXPECT_TRUE(id_before(last, id));
	EXPECT_LE(before, id_ms(id));
	EXPECT_LE(id_ns(id), wall_ns());
	await(has_windows());
	check_counter(&writer);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
