// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that a window's time follows the kernel's when the clock is adjusted.
 */
#include <sys/wait.h>

#include "../harness/faults.h"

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

/* A steady slew does not close a window, so the window must have its rate. */
TEST_F(slewed, a_window_keeps_true_time)
{
	struct writer writer = writer_open();
	int64_t start, opened;

	NEED_WINDOWS();
	writer_next(&writer);
	set_rate_ppm(variant->ppm);
	opened = counter("uuid7/windows");
	start = mono_ns();
	for (int checked = 0; checked < 20 || mono_ns() < start + 600 * MS;) {
		checked += window_is_true(&writer);
		sleep_ns(2 * MS);
	}
	EXPECT_GE(4 + (mono_ns() - start) / (200 * MS),
		  counter("uuid7/windows") - opened);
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

/*
 * The 32-bit writer reads the clock through the vDSO. The 64-bit writer reads
 * the cycle counter, if the window offers it.
 */
TEST_F(mixed, writers_of_32_and_64_bits_keep_one_order)
{
	struct order_checker *checker;
	pid_t child32, child64;
	uint64_t seed = 1;
	siginfo_t ended = {};

	NEED_WINDOWS();
	unlink(MIXED_FILE);
	checker = checker_open(MIXED_FILE);
	child32 = spawn();
	if (!child32)
		_exit(execl("./timekeeper32", "timekeeper32", "writer", NULL));
	child64 = spawn();
	if (!child64) {
		make_ids(0);
		_exit(0);
	}
	while (!waitid(P_PID, child32, &ended, WEXITED | WNOHANG | WNOWAIT) &&
	       !ended.si_pid) {
		set_rate_ppm((int)pick(&seed, 160000) - 80000);
		step_clock(-(int64_t)pick(&seed, 100 * US));
		sleep_ns(2 * MS);
	}
	EXPECT_EQ(0, reap(child32));
	EXPECT_EQ(0, reap(child64));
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
