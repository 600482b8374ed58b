// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares the encoders of core/encode.h with slow and simple ones, which work
 * on a bit or a byte at a time.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kselftest_harness.h"

#include "core/encode.h"

static void plain_id(__u8 id[16], __u64 turn, __u32 count, const __u8 *random)
{
	for (int i = 0; i < 6; i++)
		id[i] = turn >> (60 - 8 * i) & (i ? 0xff : 0xf);
	id[6] = 0x70 | (turn >> 16 & 0xf);
	id[7] = turn >> 8;
	id[8] = 0x80 | (turn >> 2 & 0x3f);
	id[9] = (turn & 3) << 6 | count >> 8;
	id[10] = count;
	memcpy(id + 11, random, 5);
}

static char *plain_ulid(char *text, const __u8 id[16])
{
	for (int first = -2; first < 128; first += 5) {
		int digit = 0;

		for (int bit = first < 0 ? 0 : first; bit < first + 5; bit++)
			digit = digit << 1 | (id[bit / 8] >> (7 - bit % 8) & 1);
		*text++ = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[digit];
	}
	return text;
}

static void plain_record(char *text, __u32 format, const __u8 id[16])
{
	if (format == UUID7_FORMAT_RAW) {
		memcpy(text, id, 16);
		return;
	}
	if (format == UUID7_FORMAT_ULID) {
		*plain_ulid(text, id) = '\n';
		return;
	}
	for (int i = 0; i < 16; i++) {
		if (format == UUID7_FORMAT_TEXT && i >= 4 && i <= 10 &&
		    !(i & 1))
			*text++ = '-';
		text += sprintf(text, "%02x", id[i]);
	}
	*text = '\n';
}

/*
 * Tells whether both encoders give the same records for @range. The buffers
 * have no spare room, so that ASan sees any load or store past their end.
 */
static bool range_matches(__u32 format, struct uuid7_range range)
{
	size_t len = range.nr * UUID7_RANDOM_BYTES + UUID7_RANDOM_SLACK;
	size_t size = uuid7_record_size(format);
	__u8 *bytes = malloc(len), *records = malloc(range.nr * size);
	bool same = true;

	for (size_t i = 0; i < len; i++)
		bytes[i] = random();
	uuid7_encode(records, format, range, bytes);
	for (size_t i = 0; i < range.nr; i++) {
		char expected[UUID7_SIZE_TEXT];
		__u8 id[16];

		plain_id(id, range.turn, range.first + i, bytes + 5 * i);
		plain_record(expected, format, id);
		same &= !memcmp(expected, records + i * size, size);
	}
	free(records);
	free(bytes);
	return same;
}

TEST(every_count_in_every_format)
{
	for (__u32 format = 0; format <= UUID7_FORMAT_ULID; format++) {
		struct uuid7_range range = { 0, 0, UUID7_TURN_COUNTERS };

		ASSERT_TRUE(range_matches(format, range));
		range.turn = ~0ULL;
		ASSERT_TRUE(range_matches(format, range));
	}
}

TEST(random_runs)
{
	for (int i = 0; i < 1000; i++) {
		struct uuid7_range range = { .nr = 1 + random() % 300 };

		range.turn = (__u64)random() << 33 ^ (__u64)random() << 2 ^
			     i / 4;
		range.first = random() % (UUID7_TURN_COUNTERS - range.nr + 1);
		ASSERT_TRUE(range_matches(i % 4, range));
	}
}

/* This is the example of RFC 9562, appendix A.6. */
TEST(published_example)
{
	static const __u8 bytes[8] = { 0x0c, 0x0c, 0x07, 0x39, 0x8f };
	struct uuid7_range range = { 0x017f22e279b0ULL << 20 | 0xcc363, 0x04dc,
				     1 };
	char text[UUID7_SIZE_TEXT + 1] = "";
	__u8 id[16], built[16];

	uuid7_encode(text, UUID7_FORMAT_TEXT, range, bytes);
	EXPECT_STREQ("017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n", text);
	uuid7_encode(id, UUID7_FORMAT_RAW, range, bytes);
	uuid7_id_build(built, range.turn, range.first, 0xffffff0c0c07398fULL);
	EXPECT_EQ(0, memcmp(id, built, sizeof(id)));
	EXPECT_TRUE(uuid7_id_is_v7(id));
	EXPECT_EQ(1645557742000ULL, uuid7_id_ms(id));
	EXPECT_EQ(range.turn, uuid7_id_turn(id));
}

static __u8 *limit;

static bool store_below_limit(__u8 *to, __u64 word)
{
	return to + sizeof(word) <= limit && uuid7_store_memory(to, word);
}

TEST(a_failed_store_counts_whole_records)
{
	struct uuid7_range range = { .turn = 1, .first = 254, .nr = 4 };
	__u8 records[4 * UUID7_SIZE_TEXT], bytes[32] = { 0 };

	for (__u32 format = 0; format <= UUID7_FORMAT_ULID; format++) {
		__u32 size = uuid7_record_size(format);

		for (__u32 room = 0; room <= range.nr * size; room++) {
			limit = records + room;
			ASSERT_EQ(room / size,
				  uuid7_encode_with(store_below_limit, records,
						    format, range, bytes));
		}
	}
}

TEST_HARNESS_MAIN
