// SPDX-License-Identifier: GPL-2.0-only
/* Single-call hand-offs on the real clock, with the stand-in or with no module. */
#include "relay.h"

static void check(struct __test_metadata *_metadata, long handoffs)
{
	unsigned int order;

	EXPECT_EQ(0, run_relay(THREADS, handoffs, NULL)->inverted);
	ASSERT_EQ(0, CALL(uuid7_order(&order)));
	NEED(order != UUID7_ORDER_PROCESS, "a fine clock");
	EXPECT_EQ(0, run_relay(PROCESSES, handoffs, NULL)->inverted);
}

TEST(quick)
{
	check(_metadata, 200000);
}

TEST(slow)
{
	check(_metadata, 100000000);
}

TEST_HARNESS_MAIN
