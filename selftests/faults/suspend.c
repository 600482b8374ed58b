// SPDX-License-Identifier: GPL-2.0-only
/* The machine sleeps in S3 under a crowd, while a prefetched batch is warm. */
#include "support/test.h"

#define WAKE_ALARM "/sys/class/rtc/rtc0/wakealarm"
#define TRIES	   4

FIXTURE_LOADED_WITH(suspend, LONG_HOLD);

static int64_t time_asleep(void)
{
	return clock_ns(CLOCK_BOOTTIME) - mono_ns();
}

TEST_F(suspend, ages_a_batch_and_keeps_the_order)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	int flakes = open_device(DEV_SNOWFLAKE, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	int64_t before, asleep = time_asleep();
	struct crowd *crowd;
	uint64_t generation = 0;
	struct writer writer = writer_open();
	bool had_windows = has_windows();
	char alarm[16];

	SKIP_UNLESS(!put_text("/sys/power/mem_sleep", "deep") &&
			    !put_text(WAKE_ALARM, "0"),
		    "the machine has no S3, or no alarm to wake it");
	crowd = crowd_start(CROWD_ALL);
	/* A slow machine may reach its alarm before it is asleep. */
	for (int seconds = 4; time_asleep() - asleep < 2 * SEC; seconds *= 2) {
		ASSERT_LT(seconds, 4 << TRIES);
		snprintf(alarm, sizeof(alarm), "+%d", seconds);
		/* The timer has just been started, and has its second to run. */
		generation = load_word(&page->generation);
		await(load_word(&page->generation) != generation);
		generation = load_word(&page->generation);
		next_id(fd, UUID7_FILL_PREFETCH);
		asleep = time_asleep();
		ASSERT_EQ(0, put_text(WAKE_ALARM, alarm));
		ASSERT_EQ(0, put_text("/sys/power/state", "mem"));
	}
	EXPECT_NE(generation, load_word(&page->generation));
	before = wall_ms();
	EXPECT_LE(before, id_ms(next_id(fd, 0)));
	EXPECT_LE(before - 1001, id_ms(next_id(fd, UUID7_FILL_FILE_ORDER)));
	EXPECT_LE(before, snowflake_ms(&twitter, next_snowflake(flakes)));
	if (had_windows) {
		await(has_windows());
		EXPECT_LE(before, id_ms(writer_next(&writer)));
		EXPECT_TRUE(crowd_run_in_windows(crowd, 20));
	}
	TH_LOG("windows are %s", had_windows ? "on" : "off");
	crowd_stop(crowd);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
