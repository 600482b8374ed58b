// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests how uuid7_snowflake() waits, times out, and meets signals and refusals.
 */
#include <sys/ioctl.h>
#include <sys/time.h>

#include "hook.h"

/* Gives 8 IDs a unit, so that even an emulated caller has to wait. */
static void grant(unsigned int unit_ms, uint64_t until_ms)
{
	int fd = open("/dev/snowflake", O_RDWR);
	struct uuid7_info info;

	require(!ioctl(fd, UUID7_IOC_INFO, &info));
	info.grant = (struct uuid7_grant){
		/* No earlier generator can have used the first unit. */
		.layout = { .epoch_ms = wall_ms() + 2,
			    .unit_ms = unit_ms,
			    .time_bits = 40,
			    .node_bits = 4,
			    .sequence_bits = 3,
			    .flags = UUID7_LAYOUT_NODE_LOW },
		.node = 1,
		.until_ms = until_ms,
		.nonce = info.grant.nonce,
		.flags = UUID7_GRANT_FORCE,
	};
	usleep(3000);
	require(!ioctl(fd, UUID7_IOC_GRANT, &info.grant));
	close(fd);
}

/* Returns how many IDs there are; they must rise, and zeros follow them. */
static size_t count_ids(const uint64_t *ids, size_t size)
{
	size_t count = 0;

	while (count < size && ids[count] > (count ? ids[count - 1] : 0))
		count++;
	for (size_t i = count; i < size; i++)
		require(!ids[i]);
	return count;
}

static void interrupt_often(void)
{
	const struct itimerval often = { { .tv_usec = 3000 },
					 { .tv_usec = 3000 } };

	catch_signal(SIGALRM);
	require(!setitimer(ITIMER_REAL, &often, NULL));
}

TEST(many_units_in_one_call)
{
	static uint64_t ids[20000];
	int err = CALL(uuid7_snowflake(ids, ARRAY_SIZE(ids), -1));

	NEED(err != -ENOENT && err != -ENODATA, "the module and a node");
	EXPECT_EQ(0, err);
	EXPECT_EQ(ARRAY_SIZE(ids), count_ids(ids, ARRAY_SIZE(ids)));
}

TEST(signals_do_not_cut_a_wait_short)
{
	uint64_t ids[40];

	NEED_GUEST();
	grant(20, UUID7_GRANT_NO_END);
	interrupt_often();
	EXPECT_EQ(0, CALL(uuid7_snowflake(ids, 20, -1)));
	EXPECT_EQ(0, CALL(uuid7_snowflake(ids + 20, 20, 60000)));
	EXPECT_EQ(ARRAY_SIZE(ids), count_ids(ids, ARRAY_SIZE(ids)));
}

TEST(a_timeout_leaves_good_ids_and_then_zeros)
{
	uint64_t ids[20], start;

	NEED_GUEST();
	ASSERT_TRUE(reload_module(""));
	grant(60000, UUID7_GRANT_NO_END);
	memset(ids, 0xff, sizeof(ids));
	EXPECT_EQ(-ETIMEDOUT, CALL(uuid7_snowflake(ids, ARRAY_SIZE(ids), 0)));
	EXPECT_EQ(8, count_ids(ids, ARRAY_SIZE(ids)));

	start = mono_ns();
	fills = 0;
	EXPECT_EQ(-ETIMEDOUT, CALL(uuid7_snowflake(ids, ARRAY_SIZE(ids), 400)));
	EXPECT_GE(mono_ns() - start, 400 * MS);
	/* So few requests show that the call slept and did not spin. */
	EXPECT_LE((long)fills, 3);
	EXPECT_EQ(0, count_ids(ids, ARRAY_SIZE(ids)));
}

TEST(refusals_come_at_once)
{
	uint64_t id = 1;

	NEED_GUEST();
	ASSERT_TRUE(reload_module(""));
	EXPECT_EQ(-ENODATA, CALL(uuid7_snowflake(&id, 1, -1)));
	EXPECT_EQ(0, id);
	grant(1, 1);
	EXPECT_EQ(-EKEYEXPIRED, CALL(uuid7_snowflake(&id, 1, 60000)));
}

TEST_HARNESS_MAIN
