// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that the module puts each Snowflake field where the layout says.
 */
#include "../harness/faults.h"

#define LOW UUID7_LAYOUT_NODE_LOW

static char buf[8192 * UUID7_SIZE_DECIMAL];

FIXTURE_LOADED_WITH(layout, "")
{
	struct uuid7_layout layout;
	uint64_t node;
};

#define LAYOUT(name, node, ...) VARIANT(layout, name, { __VA_ARGS__ }, node)

/*
 * The numbers are the node, the epoch, the unit, the widths of the time, node
 * and sequence fields, and the flags.
 */
LAYOUT(twitter, 0x3ff, 1288834974657, 1, 41, 10, 12, 0);
LAYOUT(discord, 0x2aa, 1420070400000, 1, 42, 10, 12, 0);
LAYOUT(instagram, 0x1001, 1314220021721, 1, 41, 13, 10, 0);
LAYOUT(sonyflake, 0xffff, 1409529600000, 10, 39, 16, 8, LOW);
LAYOUT(sonyflake_v2, 0x8001, 1735689600000, 10, 39, 16, 8, LOW);
LAYOUT(javascript, 0x15, 1577836800000, 1, 41, 5, 7, 0);
LAYOUT(top_bit_set, 0x155, 0, 1, 41, 9, 14, 0);
LAYOUT(no_node, 0, 0, 7, 44, 0, 20, 0);
LAYOUT(no_sequence, 0x1fffff, 0, 1, 43, 21, 0, 0);

static uint64_t node_of(const struct uuid7_layout *layout, uint64_t id)
{
	if (!(layout->flags & LOW))
		id >>= layout->sequence_bits;
	return id & ((1ULL << layout->node_bits) - 1);
}

TEST_F(layout, has_true_time_and_its_node)
{
	const struct uuid7_layout *layout = &variant->layout;
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	int share = MIN(MAX((1 << layout->sequence_bits) / 8, 1), 4096);
	struct id last = {}, first;
	struct load *load;

	ASSERT_EQ(0, give_grant(plain_grant(*layout, variant->node)));
	load = load_start(LOAD_SNOWFLAKES);
	for (int i = 0; i < 20; i++) {
		int count, format = i % 4 ? UUID7_FORMAT_U64 :
					    UUID7_FORMAT_DECIMAL;
		struct call call = call_begin(load->checker, LOAD_MAX,
					      SNOWFLAKE_ORDER);
		int64_t before = wall_ms(), ms;

		count = fill(fd, buf, 8192, format, 0);
		call_end(&call, format, buf, count);
		ASSERT_LE(count, share);
		decode(format, buf, &first);
		check_filled(format, buf, count, &last);
		ms = snowflake_ms(layout, id_snowflake(first));
		/* However greedy the callers, no unit is used before its time. */
		ASSERT_LE(ms, wall_ms());
		ASSERT_GT(ms + layout->unit_ms, before);
		ASSERT_EQ(ms, snowflake_ms(layout, id_snowflake(last)));
		ASSERT_EQ(variant->node, node_of(layout, id_snowflake(first)));
		ASSERT_EQ(variant->node, node_of(layout, id_snowflake(last)));
	}
	load_stop(load);
}

FIXTURE_LOADED_WITH(sequence, DEFAULT_PARAMETERS);

TEST_F(sequence, is_used_to_the_last_number_and_never_wraps)
{
	int count, fd = open_device(DEV_SNOWFLAKE, O_RDONLY | O_NONBLOCK);
	uint64_t next = 0;

	grant_counting(UUID7_LAYOUT_MAX_UNIT_MS, 12);
	/* Decimal records grow by a digit inside some of these requests. */
	while ((count = fill(fd, buf, 300, UUID7_FORMAT_DECIMAL, 0)) > 0) {
		for (const char *at = buf; count--;) {
			struct id id;

			at += decode(UUID7_FORMAT_DECIMAL, at, &id);
			ASSERT_EQ(next++, id_snowflake(id));
		}
	}
	EXPECT_EQ(-EAGAIN, count);
	EXPECT_EQ(4096, next);
}

/*
 * At a low rate, each ID is the first of its unit. If every unit's sequence
 * started at 0, sharding by id % 16 would put them all in one shard.
 */
TEST_F(sequence, has_even_low_bits_at_a_low_rate)
{
	int shards[16] = {}, fd = open_device(DEV_SNOWFLAKE, O_RDONLY);

	for (int i = 0; i < 16 * 25; i++) {
		step_clock(MS);
		shards[next_snowflake(fd) % 16]++;
	}
	/* An even spread exceeds these limits less than once in a million. */
	for (int i = 0; i < 16; i++) {
		EXPECT_LE(3, shards[i]);
		EXPECT_GE(60, shards[i]);
	}
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
