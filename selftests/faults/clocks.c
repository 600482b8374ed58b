// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the module under load while the clock is stepped, slewed or replaced.
 * IDs must stay unique and in order. Their time must follow the clock forward,
 * and stand still while the clock is behind it.
 */
#include <sched.h>

#include "../harness/faults.h"

/* An ID's time is rounded down; turns within one coarse tick add a little. */
#define SLACK (2 * US)

/* Tells whether a new ID has the wall-clock time of its call. */
static bool tells_true_time(void)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	int64_t before = wall_ns(), ns = id_ns(next_id(fd, 0));

	close(fd);
	return before - SLACK <= ns && ns <= wall_ns() + SLACK;
}

FIXTURE_LOADED_WITH(steps, DEFAULT_PARAMETERS)
{
	int rounds;
};

VARIANT(steps, quick, 10);
VARIANT(steps, slow, 200);

TEST_F(steps, of_any_size_keep_the_order)
{
	static const int64_t sizes[] = { MS,   20 * MS, SEC,	  11 * SEC,
					 HOUR, YEAR,	10 * YEAR };
	struct load *load = load_start(LOAD_ALL);
	int fd = open_device(DEV_UUID7, O_RDONLY);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		int64_t before, stepped, ns;

		step_clock(sizes[i]);
		EXPECT_TRUE(tells_true_time());
		load_run(load, variant->rounds);
		before = id_ns(next_id(fd, 0));
		step_clock(-sizes[i]);
		stepped = wall_ns() + sizes[i];
		load_run(load, variant->rounds);
		ns = id_ns(next_id(fd, 0));
		EXPECT_LE(before, ns);
		/* A million turns move the time by less than a millisecond. */
		EXPECT_LE(ns, MAX(stepped + MS, wall_ns()));
		step_clock(sizes[i] + MS);
		await(load_run_in_windows(load, 1) || !has_windows());
	}
	load_stop(load);
}

/* With the clock far behind, only the newest turn can put IDs in order. */
TEST_F(steps, back_leave_the_order_to_the_newest_turn)
{
	struct load *load;

	reload(LONG_HOLD);
	load = load_start(LOAD_ALL);
	step_clock(-HOUR);
	load_run(load, 20 * variant->rounds);
	load_stop(load);
}

FIXTURE_LOADED_WITH(clock, DEFAULT_PARAMETERS);

TEST_F(clock, behind_is_reported_and_logged_once)
{
	int log = open_log(), fd = open_device(DEV_UUID7, O_RDONLY);
	int flakes = open_device(DEV_SNOWFLAKE, O_RDONLY);

	next_id(fd, 0);
	step_clock(-900 * MS);
	next_id(fd, 0);
	EXPECT_EQ(0, count_logged(log, "ahead of the clock"));
	for (int episode = 0; episode < 2; episode++) {
		int64_t ns, ms, before;
		struct uuid7_info info;

		step_clock(2 * HOUR);
		ns = id_ns(next_id(fd, 0));
		ms = snowflake_ms(&twitter, next_snowflake(flakes));
		EXPECT_EQ(0, get_info().lead_ns);
		step_clock(-HOUR);
		before = wall_ns();
		info = get_info();
		EXPECT_LE(info.lead_ns, ns - before + SLACK);
		EXPECT_GE(info.lead_ns, ns - wall_ns() - SLACK);
		EXPECT_LE(info.snowflake_lead_ms, ms - before / MS);
		EXPECT_GE(info.snowflake_lead_ms, ms - wall_ms());
		load_stop(load_start(LOAD_ALL));
		EXPECT_EQ(1, count_logged(log, "ahead of the clock"));
	}
}

TEST_F(clock, inserts_a_leap_second)
{
	int64_t midnight = roundup(wall_ns(), DAY) + DAY, booted;
	struct load *load;
	struct writer writer;
	struct id id;

	writer = writer_open();
	load = load_start(LOAD_ALL);
	/*
	 * Set the clock to just before midnight, and ask for a leap second. The
	 * kernel heeds the flag only when a new second begins, so try again if
	 * we were too slow to set it before the day's last second.
	 */
	for (;;) {
		struct timex leap = { .modes = ADJ_STATUS, .status = STA_INS };
		struct timex no_leap = { .modes = ADJ_STATUS };

		step_clock(midnight - 1200 * MS - wall_ns());
		booted = boot_ns();
		ASSERT_LE(0, adjtimex(&leap));
		if (wall_ns() <= midnight - 1050 * MS)
			break;
		/* A step cancels a pending leap, unless its flag was cleared. */
		ASSERT_LE(0, adjtimex(&no_leap));
		sleep_ns(2 * SEC);
	}
	/* The wall clock has now gone back by the leap second. */
	await(boot_ns() < booted - 500 * MS);
	/* A window from before the leap would be a second ahead. */
	if (writer_make(&writer, &id))
		EXPECT_LE(id_ns(id), wall_ns());
	load_run(load, 20);
	await(tells_true_time());
	await(load_run_in_windows(load, 20) || !has_windows());
	load_stop(load);
}

TEST_F(clock, is_slewed)
{
	struct load *load = load_start(LOAD_ALL);

	for (int sign = -1; sign <= 1; sign += 2) {
		set_rate_ppm(sign * 100000);
		sleep_ns(50 * MS);
		load_run(load, 20);
		load_run_in_windows(load, 20);
		EXPECT_TRUE(tells_true_time());
	}
	load_stop(load);
}

static bool switch_source(const char *name)
{
	char now[32];

	require(!put_text(CLOCKSOURCE "current_clocksource", name));
	get_text(CLOCKSOURCE "current_clocksource", now, sizeof(now));
	return !strcmp(strtok(now, "\n"), name);
}

/* Of the guests' clock sources, these have fine steps and a vDSO. */
static bool suits_windows(const char *name)
{
	return !strcmp(name, "tsc") || !strcmp(name, "arch_sys_counter");
}

static bool is_unfit_for_windows(const char *name)
{
	return !strcmp(name, "hpet") || !strcmp(name, "acpi_pm") ||
	       strstr(name, "jiffies");
}

/*
 * Changes the clock source, with a window open if the old source allows one,
 * and checks that windows go off or on as the new source requires.
 */
static void switch_in_mid_window(struct writer *writer, const char *name)
{
	char old[32];
	struct id id;

	get_text(CLOCKSOURCE "current_clocksource", old, sizeof(old));
	if (!strcmp(strtok(old, "\n"), name))
		return;
	if (has_windows())
		writer_next(writer);
	require(switch_source(name));
	if (is_unfit_for_windows(name)) {
		require(!writer_make(writer, &id));
		require(UUID7_WINDOW_STATE(get_info().features) ==
			UUID7_WINDOWS_CLOCK_UNFIT);
		require(ask_window(writer->fd, 0, &writer->given) ==
			-EOPNOTSUPP);
	}
	if (suits_windows(name))
		await(has_windows());
}

/* The plan boots one guest so that it offers jiffies, with steps of 4 ms. */
TEST_F(clock, changes_its_source)
{
	char names[256], *rest = names, *name, *best = NULL;
	struct writer writer;
	struct load *load;

	reload(LONG_HOLD);
	writer = writer_open();
	load = load_start(LOAD_ALL);
	ASSERT_LT(0, get_text(CLOCKSOURCE "available_clocksource", names,
			      sizeof(names)));
	while ((name = strtok_r(rest, "\n ", &rest))) {
		/* The kernel lists the best source first. */
		best = best ?: name;
		switch_in_mid_window(&writer, best);
		load_run_in_windows(load, 20);
		switch_in_mid_window(&writer, name);
		TH_LOG("clock source %s, windows %s", name,
		       has_windows() ? "on" : "off");
		load_run(load, 50);
		EXPECT_TRUE(tells_true_time());
	}
	load_stop(load);
}

static void check_inside_namespace(void)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	int flakes = open_device(DEV_SNOWFLAKE, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	uint64_t generation = status_word(&page->generation);
	int64_t before = wall_ms();
	int64_t ms = snowflake_ms(&twitter, next_snowflake(flakes));

	require(mono_ns() > YEAR);
	require(before <= ms && ms <= wall_ms());
	require(tells_true_time());
	next_id(fd, UUID7_FILL_PREFETCH);
	await(status_word(&page->generation) != generation);
	if (has_windows()) {
		struct writer writer = writer_open();

		before = wall_ms();
		ms = id_ms(writer_next(&writer));
		require(before - 1 <= ms && ms <= wall_ms() + 1);
		require(writer.given.clock_shift_ns == 99999999 * SEC + 9);
		check_counter(&writer);
	}
}

TEST_F(clock, of_a_time_namespace_changes_nothing)
{
	struct load *load;
	struct writer outside = writer_open();
	pid_t child;

	/* Only children enter the namespace. */
	ASSERT_EQ(0, unshare(CLONE_NEWTIME));
	ASSERT_EQ(0, put_text("/proc/self/timens_offsets",
			      "monotonic 99999999 9\nboottime 77777777 7\n"));
	load = load_start(LOAD_ALL);
	child = spawn();
	if (!child) {
		check_inside_namespace();
		_exit(0);
	}
	EXPECT_EQ(0, reap(child));
	for (int i = 0; i < 500 && has_windows(); i++) {
		struct call call = call_begin(load->checker, LOAD_MAX,
					      HOST_ORDER);
		char raw[UUID7_SIZE_RAW];

		encode_raw(writer_next(&outside), raw);
		call_end(&call, UUID7_FORMAT_RAW, raw, 1);
		sleep_ns(20 * US);
	}
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
