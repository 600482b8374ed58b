// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests order on the real clock with a relay, in which each call starts as soon
 * as the one before it has returned on another CPU.
 */
#include "../harness/relay.h"

static void check(struct __test_metadata *_metadata, long handoffs)
{
	run_relay(THREADS, handoffs, NULL);
	NEED(order() != UUID7_ORDER_PROCESS, "a fine clock");
	run_relay(PROCESSES, handoffs, NULL);
}

TEST(quick)
{
	check(_metadata, 200000);
}

TEST(slow)
{
	check(_metadata, 100000000);
}

/*
 * Gives the second worker a root without /dev, and so the fallback. Order between
 * the two back ends is promised only for calls that are 1 us apart.
 */
static void hide_device_from_one(long handoff)
{
	int64_t start = mono_ns();

	require(handoff != 1 || enter_empty_root());
	require(backend() ==
		(handoff % 2 ? UUID7_BACKEND_PROCESS : UUID7_BACKEND_DEVICE));
	while (mono_ns() - start < US)
		;
}

TEST(between_the_module_and_the_fallback)
{
	/* Under a long hold, an ID that was made ahead of time would show. */
	NEED(reload_module(LONG_HOLD), "a guest");
	NEED(windows_are_on(), "the module and a fine clock");
	EXPECT_GT(run_relay(PROCESSES, 20000, hide_device_from_one), 0);
}

static void go_back_an_hour(long handoff)
{
	if (handoff == 3000)
		setenv("FAKETIME", "-1h", 1);
}

/* The test runs itself again under faketime, which then takes the first branch. */
TEST(under_libfaketime)
{
	static const char *const faketime[] = { "faketime", "-m", "-f", "+0",
						NULL };
	int64_t start = wall_ns();
	int status;

	NEED(!module_loaded(), "the fallback");
	if (getenv("FAKETIME")) {
		run_relay(THREADS, 6000, go_back_an_hour);
		ASSERT_LT(wall_ns(), start);
		return;
	}
	setenv("FAKETIME_NO_CACHE", "1", 1);
	status = run_test_afresh(_metadata->name, faketime);
	NEED(status != KSFT_SKIP, "faketime");
	EXPECT_EQ(0, status);
}

TEST_HARNESS_MAIN
