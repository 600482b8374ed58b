// SPDX-License-Identifier: GPL-2.0-only
/* Single-call hand-offs on the real clock, with the stand-in or with no module. */
#include "../support/relay.h"

static void check(struct __test_metadata *_metadata, long handoffs)
{
	unsigned int order;

	run_relay(THREADS, handoffs, NULL);
	ASSERT_EQ(0, CALL(uuid7_order(&order)));
	NEED(order != UUID7_ORDER_PROCESS, "a fine clock");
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

TEST_HARNESS_MAIN
