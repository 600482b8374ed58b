// SPDX-License-Identifier: GPL-2.0-only
/* A window's time stays true to the kernel's, whatever is done to the clock. */
#include <sys/wait.h>

#include "support/test.h"

#define ERROR_MAX_NS 100

FIXTURE_LOADED_WITH(slewed, DEFAULT_PARAMETERS)
{
	int ppm;
};

VARIANT(slewed, not_at_all, 0);
VARIANT(slewed, by_1_ppm, 1);
VARIANT(slewed, by_12_ppm, 12);
VARIANT(slewed, by_500_ppm, 500);
VARIANT(slewed, by_minus_500_ppm, -500);
VARIANT(slewed, by_8_percent, 80000);
VARIANT(slewed, by_minus_8_percent, -80000);

/* Returns false if the window ended meanwhile. */
static bool window_is_true(struct writer *writer)
{
	struct uuid7_window window, again;
	int64_t earliest, wall, latest;

	writer_next(writer);
	if (!writer_read_window(writer, &window))
		return false;
	earliest = window_wall_ns(&window, clock_ns(CLOCK_MONOTONIC_RAW));
	wall = wall_ns();
	latest = window_wall_ns(&window, clock_ns(CLOCK_MONOTONIC_RAW));
	if (!writer_read_window(writer, &again) ||
	    again.sequence != window.sequence)
		return false;
	if (wall < earliest - ERROR_MAX_NS || wall > latest + ERROR_MAX_NS)
		die("the wall clock is %lld ns past a window's reading that took %lld",
		    (long long)(wall - earliest),
		    (long long)(latest - earliest));
	return true;
}

/* A steady rate ends no window, so the rate in one must be right. */
TEST_F(slewed, a_window_keeps_true_time)
{
	struct writer writer = writer_open();
	int64_t start, opened;

	NEED_WINDOWS();
	writer_next(&writer);
	set_rate_ppm(variant->ppm);
	opened = counter("uuid7/windows");
	start = mono_ns();
	for (int judged = 0; judged < 20 || mono_ns() < start + 600 * MS;) {
		judged += window_is_true(&writer);
		sleep_ns(2 * MS);
	}
	EXPECT_GE(4 + (mono_ns() - start) / (200 * MS),
		  counter("uuid7/windows") - opened);
}

static void step_back(void)
{
	step_clock(-50 * MS);
}

static void slow_down(void)
{
	set_rate_ppm(-80000);
}

/* To another source and back. The wall clock loses the time of each change. */
static void change_source(void)
{
	char names[256], *best, *other;

	require(get_text(CLOCKSOURCE "available_clocksource", names,
			 sizeof(names)) > 0);
	best = strtok(names, "\n ");
	other = strtok(NULL, "\n ") ?: best;
	require(!put_text(CLOCKSOURCE "current_clocksource", other));
	require(!put_text(CLOCKSOURCE "current_clocksource", best));
}

FIXTURE_LOADED_WITH(idle_across, DEFAULT_PARAMETERS)
{
	void (*event)(void);
};

VARIANT(idle_across, a_step, step_back);
VARIANT(idle_across, a_change_of_rate, slow_down);
VARIANT(idle_across, a_change_of_source, change_source);

/* Nobody closes the window until long after the event. */
TEST_F(idle_across, a_window_pushes_no_id_ahead)
{
	struct writer writer = writer_open();
	struct id last, id;

	NEED_WINDOWS();
	last = writer_next(&writer);
	variant->event();
	sleep_ns(400 * MS);
	EXPECT_EQ(0, get_info().lead_ns);
	id = next_id(writer.fd, 0);
	EXPECT_LE(id_ns(id), wall_ns());
	EXPECT_TRUE(id_before(last, id));
	await(has_windows());
	await(window_is_true(&writer));
	check_counter(&writer);
}

#define MIXED_CALLS 20000
#define MIXED_FILE  "/tmp/uuid7-mixed-checker"

static void make_ids(int caller)
{
	struct order_checker *checker = checker_open(MIXED_FILE);
	struct writer writer = writer_open();

	writer.by_counter = true;
	for (int i = 0; i < MIXED_CALLS; i++) {
		struct call call = call_begin(checker, caller, HOST_ORDER);
		char raw[UUID7_SIZE_RAW];

		encode_raw(writer_next(&writer), raw);
		call_end(&call, UUID7_FORMAT_RAW, raw, 1);
		if (i % 64 == 0)
			sleep_ns(50 * US);
	}
}

#ifdef __x86_64__
FIXTURE_LOADED_WITH(mixed, DEFAULT_PARAMETERS);

/* The one reads the vDSO, and the other the counter where it may. */
TEST_F(mixed, writers_of_32_and_64_bits_keep_one_order)
{
	struct order_checker *checker;
	pid_t narrow, wide;
	uint64_t seed = 1;
	siginfo_t ended = {};

	NEED_WINDOWS();
	unlink(MIXED_FILE);
	checker = checker_open(MIXED_FILE);
	narrow = spawn();
	if (!narrow)
		_exit(execl("./timekeeper32", "timekeeper32", "writer", NULL));
	wide = spawn();
	if (!wide) {
		make_ids(0);
		_exit(0);
	}
	while (!waitid(P_PID, narrow, &ended, WEXITED | WNOHANG | WNOWAIT) &&
	       !ended.si_pid) {
		set_rate_ppm((int)pick(&seed, 160000) - 80000);
		step_clock(-(int64_t)pick(&seed, 100 * US));
		sleep_ns(2 * MS);
	}
	EXPECT_EQ(0, reap(narrow));
	EXPECT_EQ(0, reap(wide));
	EXPECT_EQ(2 * MIXED_CALLS, checker_audit(checker));
	unlink(MIXED_FILE);
}
#endif

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "writer")) {
		make_ids(1);
		return 0;
	}
	return run_fault_tests(argc, argv);
}
