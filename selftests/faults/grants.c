// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that Snowflakes are issued only inside a grant, and the rules for
 * giving, extending and replacing one.
 */
#include "../harness/faults.h"

#define MINUTE_MS 60000

FIXTURE_LOADED_WITH(grant, "");

static struct uuid7_grant lease(int64_t from_ms, int64_t until_ms)
{
	struct uuid7_grant grant = plain_grant(twitter, 5);

	grant.from_ms = from_ms;
	grant.until_ms = until_ms;
	return grant;
}

/* Returns the next Snowflake's time, or a negative errno. */
static int64_t next_ms(void)
{
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	uint64_t id;
	int count = fill(fd, &id, 1, UUID7_FORMAT_U64, 0);

	close(fd);
	return count == 1 ? snowflake_ms(&twitter, id) : count;
}

static bool is_in_force(struct uuid7_grant grant)
{
	struct uuid7_info info = get_info();

	grant.flags = 0;
	return !memcmp(&grant, &info.grant, sizeof(grant));
}

/* Gives a copy of @grant in which one field is changed. */
#define GIVE_WITH(grant, field, value)             \
	({                                         \
		struct uuid7_grant grant_ = grant; \
		grant_.field = (value);            \
		give_grant(grant_);                \
	})

TEST_F(grant, with_one_bad_field_changes_nothing)
{
	struct uuid7_grant good = lease(1000, wall_ms() + 10 * MINUTE_MS);
	struct load *load;

	good.flags = UUID7_GRANT_FORCE;
	ASSERT_EQ(0, give_grant(good));
	load = load_start(LOAD_SNOWFLAKES);
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, layout.unit_ms, 0));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, layout.unit_ms,
				     UUID7_LAYOUT_MAX_UNIT_MS + 1));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, layout.epoch_ms,
				     UUID7_LAYOUT_EPOCH_LIMIT_MS));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, layout.time_bits, 0));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, layout.time_bits, 43));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, layout.node_bits, 255));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, layout.flags, 2));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, until_ms, good.from_ms));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, until_ms, 0));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, flags, 3));
	EXPECT_EQ(-EINVAL, GIVE_WITH(good, reserved, 1));
	EXPECT_EQ(-ESTALE, GIVE_WITH(good, nonce, good.nonce ^ 1ULL << 63));
	EXPECT_EQ(-ERANGE, GIVE_WITH(good, node, 1024));
	EXPECT_EQ(-ERANGE, GIVE_WITH(good, node, 1ULL << 32));
	EXPECT_EQ(-EDOM, GIVE_WITH(good, layout.epoch_ms, good.until_ms));
	EXPECT_EQ(-EOVERFLOW, GIVE_WITH(good, layout.time_bits, 30));
	EXPECT_EQ(-EFAULT, administer(UUID7_IOC_GRANT, NULL));
	EXPECT_TRUE(is_in_force(good));
	load_stop(load);
}

TEST_F(grant, cannot_be_replayed_after_a_reload)
{
	struct uuid7_grant old = plain_grant(twitter, 5);

	ASSERT_EQ(0, give_grant(old));
	reload("%s", "");
	EXPECT_EQ(-ESTALE, give_grant(old));
	EXPECT_EQ(-ENODATA, next_ms());
}

TEST_F(grant, needs_force_for_another_layout_or_node)
{
	struct uuid7_grant grant = lease(0, wall_ms() + 10 * MINUTE_MS);
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	struct load *load;

	ASSERT_EQ(0, give_grant(grant));
	load = load_start(LOAD_SNOWFLAKES);
	EXPECT_EQ(-EBUSY, GIVE_WITH(grant, node, 4));
	EXPECT_EQ(-EBUSY, GIVE_WITH(grant, layout.epoch_ms, 0));
	EXPECT_EQ(-EBUSY, GIVE_WITH(grant, layout.sequence_bits, 11));
	EXPECT_EQ(-EBUSY,
		  GIVE_WITH(grant, layout.flags, UUID7_LAYOUT_NODE_LOW));
	EXPECT_EQ(-EBUSY, GIVE_WITH(grant, until_ms, UUID7_GRANT_NO_END));
	EXPECT_TRUE(is_in_force(grant));

	/* IDs must keep rising even when the node number goes down. */
	grant.flags = UUID7_GRANT_FORCE;
	for (int i = 0; i < 20; i++) {
		grant.node = 4 + i % 2;
		ASSERT_EQ(0, give_grant(grant));
		ASSERT_EQ(grant.node, next_snowflake(fd) >> 12 & 1023);
	}
	grant.until_ms = UUID7_GRANT_NO_END;
	EXPECT_EQ(0, give_grant(grant));
	EXPECT_TRUE(is_in_force(grant));
	load_stop(load);
}

TEST_F(grant, covers_its_range_exactly)
{
	int fd = open_format(UUID7_FORMAT_U64, 0);
	int64_t from = wall_ms() + 60 * MINUTE_MS;
	uint64_t ids[512], last = 0;
	long len;

	/*
	 * IDs jump ahead of the clock, and advance only as units are used up.
	 */
	ASSERT_EQ(0, give_grant(lease(from, from + 3)));
	EXPECT_EQ(from, get_info().snowflake_ms);
	EXPECT_LT(50 * MINUTE_MS, get_info().snowflake_lead_ms);
	EXPECT_EQ(from, next_ms());
	while ((len = result(read(fd, ids, sizeof(ids)))) > 0)
		last = ids[len / 8 - 1];
	EXPECT_EQ(-EKEYEXPIRED, len);
	EXPECT_EQ(from + 2, snowflake_ms(&twitter, last));
	EXPECT_EQ(4095, last & 4095);
}

TEST_F(grant, is_extended_only_from_its_end)
{
	int64_t from = wall_ms() + 60 * MINUTE_MS;

	ASSERT_EQ(0, give_grant(lease(from, from + 100)));
	EXPECT_EQ(from, next_ms());
	ASSERT_EQ(0, give_grant(lease(from + 100, from + 200)));
	EXPECT_TRUE(is_in_force(lease(from, from + 200)));
	EXPECT_EQ(from, next_ms());

	/* The gap may belong to another host, so IDs must skip it. */
	ASSERT_EQ(0, give_grant(lease(from + 201, from + 300)));
	EXPECT_TRUE(is_in_force(lease(from + 201, from + 300)));
	EXPECT_EQ(from + 201, next_ms());
}

TEST_F(grant, never_moves_id_time_back)
{
	int64_t now = wall_ms(), from = now + 60 * MINUTE_MS;

	ASSERT_EQ(0, give_grant(lease(from, from + 100)));
	EXPECT_EQ(from, next_ms());
	ASSERT_EQ(0, give_grant(lease(now, from + 100)));
	EXPECT_LE(from, next_ms());
	ASSERT_EQ(0, give_grant(lease(now, from)));
	EXPECT_EQ(-EKEYEXPIRED, next_ms());
}

TEST_F(grant, may_lapse_and_be_renewed_under_load)
{
	int64_t until = wall_ms() + MINUTE_MS;
	struct load *load;

	ASSERT_EQ(0, give_grant(lease(0, until)));
	load = load_start(LOAD_SNOWFLAKES | LOAD_MAY_EXPIRE);
	for (int i = 0; i < 6; i++, until += 2 * MINUTE_MS) {
		step_clock((until - wall_ms() + 1) * MS);
		ASSERT_EQ(-EKEYEXPIRED, next_ms());
		load_run(load, 2);
		ASSERT_EQ(0, give_grant(lease(until, until + 2 * MINUTE_MS)));
		ASSERT_LE(until, next_ms());
		step_clock(i % 2 * -HOUR);
		load_run(load, 10);
	}
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
