// SPDX-License-Identifier: GPL-2.0-only
/* Single-call hand-offs on the real clock, with the stand-in or with no module. */
#include "relay.h"

FIXTURE(handoffs){};

FIXTURE_VARIANT(handoffs)
{
	long count;
};

FIXTURE_VARIANT_ADD(handoffs, quick){ 200000 };
FIXTURE_VARIANT_ADD(handoffs, slow){ 100000000 };

FIXTURE_SETUP(handoffs)
{
}

FIXTURE_TEARDOWN(handoffs)
{
}

TEST_F(handoffs, between_processes)
{
	unsigned int order;

	ASSERT_EQ(0, CALL(uuid7_order(&order)));
	NEED(order != UUID7_ORDER_PROCESS, "a fine clock");
	EXPECT_EQ(0, run_relay(PROCESSES, variant->count, NULL)->inverted);
}

TEST_F(handoffs, between_threads)
{
	EXPECT_EQ(0, run_relay(THREADS, variant->count, NULL)->inverted);
}

TEST_HARNESS_MAIN
