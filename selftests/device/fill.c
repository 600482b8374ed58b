// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests valid uses of the FILL, SET_MODE and INFO ioctls. This file is also
 * built as a 32-bit program.
 */
#include "../harness/formats.h"

#define COUNT_MAX 8200

static char buf[COUNT_MAX * RECORD_MAX + 128];

/* The counts lie around the sizes at which the module splits a request. */
TEST_F(each_format, writes_what_was_asked_and_no_more)
{
	static const int counts[] = { 1,   2,	 3,    4,	 5,   7,
				      8,   9,	 16,   17,	 63,  64,
				      65,  127,	 128,  129,	 256, 257,
				      513, 4096, 4097, COUNT_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		size_t len, end = counts[i] * self->size + 64;
		char *at = buf + i % 16;
		int count;

		memset(buf, POISON, end + 16);
		count = fill(self->fd, at, counts[i], self->format, 0);
		len = check_filled(self->format, at, count, &self->last);
		ASSERT_GE(counts[i], count);
		if (!is_snowflake_format(self->format))
			ASSERT_EQ(counts[i], count);
		ASSERT_TRUE(is_poison(buf, at - buf));
		ASSERT_TRUE(is_poison(at + len, end - len));
	}
	EXPECT_EQ(0, fill(self->fd, NULL, 0, self->format, 0));
}

TEST_F(each_format, needs_no_room_past_the_last_record)
{
	for (int want = 1; want <= 300; want += 299) {
		char *at = map_before_edge(want * self->size, PROT_NONE);
		int count = fill(self->fd, at, want, self->format, 0);

		check_filled(self->format, at, count, &self->last);
		if (!is_snowflake_format(self->format))
			EXPECT_EQ(want, count);
	}
}

TEST(both_devices_give_every_format_from_one_sequence)
{
	int fds[] = { open_device(DEV_UUID7, O_RDONLY),
		      open_device(DEV_ULID, O_RDONLY) };
	struct id last = {};

	for (int i = 0; i < 2 * UUID7_FORMAT_U64; i++) {
		int fd = fds[i % 2], format = i / 2;

		ASSERT_EQ(3, fill(fd, buf, 3, format, UUID7_FILL_NOWAIT));
		check_filled(format, buf, 3, &last);
		ASSERT_EQ(0, set_mode(fd, format, UUID7_FILL_NOWAIT));
		check_rising(format, buf, read(fd, buf, 100), &last);
	}
}

TEST(every_format_takes_every_flag)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);

	NEED_PREFETCH();
	for (int i = 0; i < 8 * UUID7_FORMAT_U64; i++) {
		int flags = i % 8, format = i / 8;

		ASSERT_EQ(50, fill(fd, buf, 50, format, flags));
		check_filled(format, buf, 50, &(struct id){});
		ASSERT_EQ(0, set_mode(fd, format, flags));
		check_rising(format, buf, read(fd, buf, 500), &(struct id){});
	}
}

TEST(the_mode_belongs_to_the_open_file)
{
	int fd = open_format(UUID7_FORMAT_HEX, 0);
	int other = open_device(DEV_UUID7, O_RDONLY);

	ASSERT_EQ(1, fill(fd, buf, 1, UUID7_FORMAT_RAW, 0));
	EXPECT_EQ(UUID7_SIZE_HEX, read(dup(fd), buf, 40));
	EXPECT_EQ(UUID7_SIZE_TEXT, read(other, buf, 40));
}

TEST(info_is_the_same_on_every_device)
{
	static const char *const paths[] = { DEV_UUID7, DEV_ULID,
					     DEV_SNOWFLAKE };
	struct uuid7_info first = get_info(), info;

	EXPECT_EQ(!!first.hold_us, !!(first.features & UUID7_FEATURE_PREFETCH));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		memset(&info, POISON, sizeof(info));
		ASSERT_EQ(0, ioctl(open_device(paths[i], O_RDONLY),
				   UUID7_IOC_INFO, &info));
		EXPECT_EQ(first.features, info.features);
		EXPECT_EQ(first.hold_us, info.hold_us);
		EXPECT_EQ(first.clone_protection, info.clone_protection);
		EXPECT_EQ(first.vm_forks, info.vm_forks);
		EXPECT_EQ(first.grant.nonce, info.grant.nonce);
		EXPECT_EQ(first.grant.node, info.grant.node);
		for (size_t j = 0; j < ARRAY_SIZE(info.reserved); j++)
			EXPECT_EQ(0, info.reserved[j]);
	}
}

TEST(the_last_id_is_after_every_id_so_far)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	struct uuid7_info info;
	struct id last;

	for (int flags = 0; flags <= (int)UUID7_FILL_FILE_ORDER; flags++) {
		ASSERT_EQ(100, fill(fd, buf, 100, UUID7_FORMAT_RAW, flags));
		info = get_info();
		decode(UUID7_FORMAT_RAW, info.last_id, &last);
		EXPECT_GE(memcmp(info.last_id, buf + 99 * 16, 16), 0);
		EXPECT_LE(id_ns(last), wall_ns() + (int64_t)info.lead_ns + MS);
	}
}

TEST(info_describes_the_snowflakes)
{
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	uint64_t id, ms, before = wall_ms();
	const struct uuid7_layout *layout;
	struct uuid7_info info;

	NEED_FORMAT(UUID7_FORMAT_U64);
	id = next_snowflake(fd);
	info = get_info();
	layout = &info.grant.layout;
	ms = layout->epoch_ms +
	     (id >> (layout->node_bits + layout->sequence_bits)) *
		     layout->unit_ms;
	EXPECT_GT(ms + layout->unit_ms, before);
	EXPECT_LE(ms, info.snowflake_ms);
	EXPECT_LE(info.snowflake_ms - info.snowflake_lead_ms, wall_ms());
	if (!(layout->flags & UUID7_LAYOUT_NODE_LOW))
		id >>= layout->sequence_bits;
	EXPECT_EQ(info.grant.node, id & ((1ULL << layout->node_bits) - 1));
}

TEST(the_status_page_shows_the_turn)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	const struct uuid7_status_page *page;
	uint64_t before, seen;

	NEED_PREFETCH();
	page = map_status(fd);
	before = next_id(fd, 0).turn;
	seen = status_word(&page->turn);
	EXPECT_LE(before, seen);
	EXPECT_LE(seen >> 32, next_id(fd, 0).turn >> 32);
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
