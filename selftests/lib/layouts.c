// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the calls for layouts, for Snowflakes' fields and for backfills.
 */
#include "../harness/library.h"

#define FIELDS "time=41,node=10,sequence=12,epoch="
#define Y2020  1577836800000ULL

static int parse(const char *text, struct uuid7_layout *layout)
{
	return CALL(uuid7_layout_parse(text, strlen(text), layout, NULL));
}

static struct uuid7_layout layout_of(const char *text)
{
	struct uuid7_layout layout;

	require(!parse(text, &layout));
	return layout;
}

static uint64_t random64(void)
{
	return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();
}

TEST(names_go_both_ways)
{
	char text[UUID7_LAYOUT_TEXT_SIZE];
	struct uuid7_layout layout;
	unsigned int i;

	for (i = 0; uuid7_layout_name(i); i++) {
		layout = layout_of(uuid7_layout_name(i));
		ASSERT_EQ(0, uuid7_layout_format(&layout, text, sizeof(text)));
		EXPECT_STREQ(uuid7_layout_name(i), text);
	}
	EXPECT_EQ(5, i);

	layout = layout_of(FIELDS "1288834974657");
	strcpy(text, "x");
	EXPECT_EQ(-ENOBUFS, uuid7_layout_format(&layout, text, 7));
	EXPECT_STREQ("x", text);
	EXPECT_EQ(0, uuid7_layout_format(&layout, text, 8));
	EXPECT_STREQ("twitter", text);
	EXPECT_EQ(0, uuid7_layout_parse(" Discord\r\n!", 10, &layout, NULL));
	EXPECT_EQ(42, layout.time_bits);
}

TEST(spellings_agree)
{
	static const char *const texts[] = {
		FIELDS "2020-01-01",
		FIELDS "2020-1-1 0:00 UTC,unit=1ms",
		FIELDS "2020-01-01t00:00:00.0009z",
		FIELDS "2020-01-01 05:30:00+05:30",
		FIELDS "2019-12-31 16:00:00-08",
		" EPOCH = 1577836800000 , Sequence=12, node=10, time=41\r\n",
	};
	const struct uuid7_layout wanted = { Y2020, 1, 41, 10, 12, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct uuid7_layout layout = layout_of(texts[i]);

		EXPECT_EQ(0, memcmp(&wanted, &layout, sizeof(layout)))
		TH_LOG("%s", texts[i]);
	}
}

TEST(a_unit_may_be_in_seconds_or_minutes)
{
	EXPECT_EQ(10, layout_of(FIELDS "0,unit=10").unit_ms);
	EXPECT_EQ(250, layout_of(FIELDS "0,unit=0.25s").unit_ms);
	EXPECT_EQ(2000, layout_of(FIELDS "0,unit=2 seconds").unit_ms);
	EXPECT_EQ(60000, layout_of(FIELDS "0,unit=1m").unit_ms);
}

TEST(refusals_name_the_cause)
{
	static const char *const cases[][2] = {
		{ "", "twitter" },
		{ "twitter2", "twitter" },
		{ FIELDS "0,", "twitter" },
		{ FIELDS "0,node-low=1", "twitter" },
		{ FIELDS "0,time=41", "twice" },
		{ FIELDS "0,unit=60001", "60000" },
		{ FIELDS "0,unit=1.5", "60000" },
		{ FIELDS "0,unit=1h", "60000" },
		{ FIELDS "2100-02-29", "not a date" },
		{ FIELDS "01/02/2020", "not a date" },
		{ FIELDS "2020-01-01 12:00 PST", "not a date" },
		{ FIELDS "1577836800", "unix ms" },
		{ FIELDS "1969-12-31", "1970" },
		{ FIELDS "281474976710656", "10889" },
		{ "time=41,node=10,sequence=12", "needs" },
		{ "time=297,node=10,sequence=12,epoch=0", "0 to 64" },
		{ "time=43,node=10,sequence=12,epoch=0", "more than 64" },
		{ "time=0,node=10,sequence=12,epoch=0", "at least 1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct uuid7_layout layout = { .unit_ms = 77 };
		const char *text = cases[i][0], *why = "";

		EXPECT_EQ(-EINVAL, uuid7_layout_parse(text, strlen(text),
						      &layout, &why));
		EXPECT_EQ(77, layout.unit_ms);
		EXPECT_TRUE(why && strstr(why, cases[i][1]))
		TH_LOG("%s: %s", text, why);
	}
}

TEST(epochs_follow_the_c_library_calendar)
{
	for (int i = 0; i < 100000; i++) {
		struct uuid7_layout layout = {
			random64() >> 16,     60000, 40, 12, 12,
			UUID7_LAYOUT_NODE_LOW
		};
		time_t seconds = layout.epoch_ms / 1000;
		char text[UUID7_LAYOUT_TEXT_SIZE], date[40];
		struct uuid7_layout again;

		/* Past 9999, musl's %Y starts with a plus. */
		strftime(date + sprintf(date, "epoch=%d",
					1900 + gmtime(&seconds)->tm_year),
			 20, "-%m-%dT%T", gmtime(&seconds));
		ASSERT_EQ(0, uuid7_layout_format(&layout, text, sizeof(text)));
		ASSERT_TRUE(strstr(text, date));
		again = layout_of(text);
		ASSERT_EQ(0, memcmp(&layout, &again, sizeof(layout)));
	}
}

TEST(snowflakes_are_decoded)
{
	struct uuid7_layout layout = layout_of("discord");
	struct uuid7_snowflake_fields fields;

	/* This is the example in Discord's documentation. */
	ASSERT_EQ(0,
		  uuid7_snowflake_decode(&layout, 175928847299117063, &fields));
	EXPECT_EQ(1462015105796, fields.unix_ms);
	EXPECT_EQ(32, fields.node);
	EXPECT_EQ(7, fields.sequence);

	layout = layout_of("sonyflake");
	ASSERT_EQ(0, uuid7_snowflake_decode(&layout, 5 << 24 | 3 << 16 | 2,
					    &fields));
	EXPECT_EQ(layout.epoch_ms + 50, fields.unix_ms);
	EXPECT_EQ(2, fields.node);
	EXPECT_EQ(3, fields.sequence);
	EXPECT_EQ(-ERANGE,
		  uuid7_snowflake_decode(&layout, 1ULL << 63, &fields));

	layout = layout_of("time=64,node=0,sequence=0,epoch=0,unit=60000");
	ASSERT_EQ(0, uuid7_snowflake_decode(&layout, UINT64_MAX, &fields));
	EXPECT_EQ(INT64_MAX, fields.unix_ms);

	layout.unit_ms = 0;
	EXPECT_EQ(-EINVAL, uuid7_snowflake_decode(&layout, 0, &fields));
}

/* This layout is so small that every ID can be tried against every range. */
TEST(bounds_hold_exactly_the_ids_of_the_range)
{
	const struct uuid7_layout layout = { 20, 7, 3, 1, 2, 0 };
	struct uuid7_snowflake_fields fields;
	uint64_t low, high;

	for (uint64_t since = 0; since < 100; since++) {
		for (uint64_t until = since + 1; until < 100; until++) {
			int err = uuid7_snowflake_bounds(&layout, since, until,
							 &low, &high);

			ASSERT_TRUE(err ? err == -ERANGE :
					  low <= high && high < 64);
			for (uint64_t id = 0; id < 64; id++) {
				uuid7_snowflake_decode(&layout, id, &fields);
				ASSERT_EQ(fields.unix_ms >= since &&
						  fields.unix_ms < until,
					  !err && id >= low && id <= high);
			}
		}
	}
	EXPECT_EQ(-EINVAL, uuid7_snowflake_bounds(&layout, 5, 5, &low, &high));
}

TEST(a_backfill_rises_over_calls)
{
	uuid7_t ids[100], last = { 0 };
	uint64_t ms;

	for (int call = 0; call < 1000; call++) {
		ASSERT_EQ(0, CALL(uuid7_backfill(Y2020, call ? &ids[99] : NULL,
						 ids, 100)));
		for (int i = 0; i < 100; last = ids[i++]) {
			ASSERT_TRUE(before(last, ids[i]));
			ASSERT_EQ(0, uuid7_time(&ids[i], 0, &ms));
			ASSERT_EQ(Y2020, ms);
		}
	}
	EXPECT_NE(0, memcmp(&ids[0].bytes[11], &ids[1].bytes[11], 5));
	EXPECT_EQ(-ERANGE, uuid7_backfill(UUID7_TIME_LIMIT_MS, NULL, ids, 1));
}

TEST(a_backfill_carries_and_never_wraps)
{
	uuid7_t previous, id;

	uuid7_parse("016f5e66-e800-7000-bfff-ffffffffffff", 36, &previous);
	ASSERT_EQ(0, uuid7_backfill(Y2020, &previous, &id, 1));
	EXPECT_EQ(0, memcmp(&id.bytes[6], "\x70\x01\x80\0\0", 5));

	uuid7_bounds(Y2020, Y2020 + 1, 0, &id, &previous);
	EXPECT_EQ(-E2BIG, uuid7_backfill(Y2020, &previous, &id, 1));
	EXPECT_EQ(0, uuid7_backfill(Y2020 + 1, &previous, &id, 1));
}

static uuid7_t at_us(uint64_t unix_us, const uuid7_t *previous)
{
	uuid7_t id;

	require(!CALL(uuid7_backfill_us(unix_us, previous, &id)));
	require(uuid7_id_is_v7(id.bytes));
	/* Any reader of RFC 9562's method 3 gets the microsecond back. */
	require(ms_of(id) * 1000 +
			(uuid7_load_be64(id.bytes) & 0xfff) * 1000 / 4096 ==
		unix_us);
	return id;
}

TEST(microseconds_sort_as_their_times_do)
{
	const uint64_t end = UUID7_TIME_LIMIT_MS * 1000;
	const uint64_t starts[] = { 0, Y2020 * 1000, end - 2500 };
	uuid7_t last = { 0 }, id;

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		for (int us = 0; us < 2500; us++, last = id) {
			id = at_us(starts[i] + us, us % 2 ? &last : NULL);
			ASSERT_TRUE(before(last, id));
		}
	}
	EXPECT_EQ(-ERANGE, uuid7_backfill_us(end, NULL, &id));
	EXPECT_EQ(-ERANGE, uuid7_backfill_us(UINT64_MAX, NULL, &id));
}

TEST(calls_for_one_microsecond_rise_and_keep_their_random_bits)
{
	uuid7_t id = at_us(Y2020 * 1000 + 999, NULL);
	uint64_t ones = 0, zeros = 0;

	for (int call = 0; call < 10000; call++) {
		uuid7_t last = id;

		id = at_us(Y2020 * 1000 + 999, &id);
		ASSERT_TRUE(before(last, id));
		ones |= uuid7_load_be64(id.bytes + 8);
		zeros |= ~uuid7_load_be64(id.bytes + 8);
	}
	EXPECT_EQ(UUID7_RANDOM_MASK, ones & zeros & UUID7_RANDOM_MASK);
}

TEST(a_long_run_stays_in_its_microsecond)
{
	uuid7_t id, last;

	uuid7_parse("016f5e66-e800-7002-bfff-ffffffffffff", 36, &id);
	id = at_us(Y2020 * 1000, &id);
	EXPECT_EQ(0, memcmp(&id.bytes[6], "\x70\x03\x80\0\0", 5));

	/* In steps of 2^28, there is room for 16 more. */
	uuid7_parse("016f5e66-e800-7003-bfff-fffef0000000", 36, &id);
	for (int call = 0; call < 16; call++) {
		last = id;
		id = at_us(Y2020 * 1000, &id);
		ASSERT_LT(memcmp(&last, &id, sizeof(id)), 0);
	}
	EXPECT_EQ(-E2BIG, uuid7_backfill_us(Y2020 * 1000, &id, &id));
	EXPECT_TRUE(before(id, at_us(Y2020 * 1000 + 1, &id)));
}

TEST(any_id_is_unwrapped)
{
	const char *text = " \"{12345}\"\r\n";
	size_t length = strlen(text);

	EXPECT_EQ(text + 3, uuid7_unwrap(text, &length));
	EXPECT_EQ(5, length);
}

TEST_HARNESS_MAIN
