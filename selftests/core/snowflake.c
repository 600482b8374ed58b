// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the Snowflake generator of core/snowflake.h, and its grants.
 */
#include <stdlib.h>
#include <string.h>

#include "kselftest_harness.h"

#include "flake.h"

static struct uuid7_flake_range got;

/* Takes IDs into the variable "got". Returns how many, or a negative errno. */
static int take(__u32 count)
{
	struct uuid7_unit unit;
	int err = uuid7_flake_unit(&flake, &now, &unit);

	if (err || !unit.left)
		return err;
	got = uuid7_flake_take(&flake, &unit, count);
	return got.nr;
}

static __u64 got_ms(void)
{
	return (got.first >> 22) + EPOCH_MS;
}

/* Sonyflake puts its sequence above the node. */
TEST(fields_lie_where_the_layout_says)
{
	struct uuid7_grant grant = start();

	ASSERT_EQ(0, give(grant));
	ASSERT_EQ(3, take(3));
	EXPECT_EQ((NOW_MS - EPOCH_MS) << 22 | 5 << 12, got.first);

	grant = start();
	grant.layout = (struct uuid7_layout){
		1409529600000ULL, 10, 39, 16, 8, UUID7_LAYOUT_NODE_LOW
	};
	grant.node = 258;
	now.wall_ms = 1645557742009ULL;
	uuid7_flake_init(&flake, NONCE, &(struct uuid7_clock){});
	ASSERT_EQ(0, give(grant));
	ASSERT_EQ(256, take(1000));
	EXPECT_EQ(395989512041464066ULL, got.first + 3 * got.step);
}

TEST(a_burst_waits_for_the_clock)
{
	ASSERT_EQ(0, give(start()));
	ASSERT_EQ(4096, take(5000));
	pass_ns(999999);
	EXPECT_EQ(0, take(1));
	EXPECT_EQ(1, uuid7_flake_wait_ns(&flake, &now));
	pass_ns(1);
	EXPECT_EQ(4096, take(5000));
	EXPECT_EQ(NOW_MS + 1, got_ms());
}

TEST(a_step_back_continues_the_sequence)
{
	static const int clock[] = { 100, 100, 99, 100 };

	ASSERT_EQ(0, give(start()));
	for (unsigned int i = 0; i < 4; i++) {
		now.wall_ms = NOW_MS + clock[i];
		ASSERT_EQ(1, take(1));
		EXPECT_EQ(NOW_MS + 100, got_ms());
		EXPECT_EQ(i, got.first & 0xfff);
	}
}

TEST(half_speed_until_the_clock_catches_up)
{
	ASSERT_EQ(0, give(start()));
	ASSERT_EQ(4096, take(4096));
	now.wall_ms -= 100;
	for (int ms = 1; ms <= 300; ms++) {
		pass_ms(1);
		while (take(4096) > 0)
			;
		ASSERT_EQ(NOW_MS + (ms < 198 ? ms / 2 : ms - 100), got_ms());
	}
}

TEST(a_step_back_before_the_first_id_does_not_stall)
{
	ASSERT_EQ(0, give(start()));
	now.wall_ms -= 3600000;
	ASSERT_EQ(1, take(1));
	EXPECT_EQ(NOW_MS - 999, got_ms());
}

TEST(the_unit_of_start_up_is_skipped)
{
	struct uuid7_grant grant = start();

	uuid7_flake_init(&flake, NONCE, &now);
	ASSERT_EQ(0, give(grant));
	EXPECT_EQ(0, take(1));
	pass_ms(1);
	EXPECT_EQ(1, take(1));
}

TEST(bad_grants_change_nothing)
{
	struct uuid7_grant good = start(), bad[11];
	static const int errors[] = { EINVAL, EINVAL, EINVAL,	EINVAL,
				      EINVAL, ESTALE, ERANGE,	EBUSY,
				      EBUSY,  EDOM,   EOVERFLOW };
	struct uuid7_flake before;

	EXPECT_EQ(-ENODATA, take(1));
	good.until_ms = NOW_MS + 10;
	ASSERT_EQ(0, give(good));
	memcpy(&before, &flake, sizeof(flake));
	for (int i = 0; i < 11; i++)
		bad[i] = good;
	bad[0].layout.unit_ms = 0;
	bad[1].layout.time_bits = 43;
	bad[2].from_ms = good.until_ms;
	bad[3].flags = 2;
	bad[4].reserved = 1;
	bad[5].nonce++;
	bad[6].node = 1024;
	bad[7].node = 6;
	bad[8].until_ms = UUID7_GRANT_NO_END;
	bad[9].layout.epoch_ms = NOW_MS + 1;
	bad[10].layout.time_bits = 38;
	bad[9].flags = UUID7_GRANT_FORCE;
	bad[10].flags = UUID7_GRANT_FORCE;
	for (int i = 0; i < 11; i++) {
		EXPECT_EQ(-errors[i], give(bad[i]));
		EXPECT_EQ(0, memcmp(&before.grant, &flake.grant, sizeof(good)));
	}
}

TEST(the_time_field_is_never_masked)
{
	ASSERT_EQ(0, give(start()));
	now.wall_ms = EPOCH_MS + (1ULL << 41);
	EXPECT_EQ(-EOVERFLOW, take(1));
	now.wall_ms--;
	ASSERT_EQ(4096, take(4096));
	EXPECT_EQ(0x7fffffffffc05000ULL, got.first);
	EXPECT_EQ(-EOVERFLOW, take(1));
}

TEST(ids_stay_inside_the_grant)
{
	struct uuid7_grant grant = start();

	grant.from_ms = NOW_MS + 50;
	grant.until_ms = NOW_MS + 60;
	ASSERT_EQ(0, give(grant));
	ASSERT_EQ(1, take(1));
	EXPECT_EQ(grant.from_ms, got_ms());

	/* An extension does not jump to its own start. */
	grant.from_ms = grant.until_ms;
	grant.until_ms = NOW_MS + 70;
	ASSERT_EQ(0, give(grant));
	ASSERT_EQ(1, take(1));
	EXPECT_EQ(NOW_MS + 50, got_ms());

	/* After a gap, which may be another host's, it does. */
	grant.from_ms = NOW_MS + 71;
	grant.until_ms = NOW_MS + 80;
	ASSERT_EQ(0, give(grant));
	ASSERT_EQ(1, take(1));
	EXPECT_EQ(grant.from_ms, got_ms());

	pass_ms(80);
	EXPECT_EQ(-EKEYEXPIRED, take(1));
	now.wall_ms--;
	EXPECT_EQ(1, take(1));
}

static void any_grant(struct uuid7_grant grant)
{
	grant.flags = UUID7_GRANT_FORCE;
	grant.node = random() % 3;
	grant.from_ms = now.wall_ms - 50 + random() % 100;
	if (random() % 2)
		grant.from_ms = flake.grant.until_ms;
	grant.until_ms = uuid7_max(grant.from_ms, flake.unit.end_ms) + 1 +
			 random() % 200;
	give(grant);
}

TEST(ids_rise_through_any_clock_and_any_grants)
{
	struct uuid7_grant grant = start();
	__u64 last = 0, issued = 0;

	grant.layout.unit_ms = 10;
	for (int i = 0; i < 500000; i++) {
		__u64 ms;

		pass_ns(random() % 3000000);
		if (!(random() % 100))
			now.wall_ms += random() % 401 - 200;
		if (!(random() % 50))
			any_grant(grant);
		if (!(random() % 1000))
			uuid7_flake_void(&flake, NONCE);
		if (take(1 + random() % 3000) <= 0)
			continue;
		ms = (got.first >> 22) * 10 + EPOCH_MS;
		ASSERT_GT(got.first, last);
		ASSERT_GE(ms, flake.grant.from_ms);
		ASSERT_LT(ms, flake.grant.until_ms);
		last = got.first + got.nr - 1;
		ASSERT_EQ(flake.grant.node, last >> 12 & 1023);
		issued++;
	}
	EXPECT_GT(issued, 50000);
}

TEST_HARNESS_MAIN
