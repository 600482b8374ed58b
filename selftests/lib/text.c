// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests formatting, parsing and the times of IDs, under the sanitizers. The
 * results are compared with published vectors, and with a reference that works
 * a bit at a time. The plan runs this twice, once with SSSE3 hidden from the
 * library.
 */
#include <ctype.h>
#include <limits.h>
#include <sys/random.h>

#include "../../userspace/lib/codec.h"
#include "../harness/library.h"

#define RFC_TEXT "017f22e2-79b0-7cc3-98c4-dc0c0c07398f" /* RFC 9562, A.6 */
#define RFC_HEX	 "017f22e279b07cc398c4dc0c0c07398f"
#define RFC_ULID "01FWHE4YDGFK1SHH6W1G60EECF"
#define RFC_MS	 1645557742000ULL

#if defined(__x86_64__) || defined(__i386__)
#include "cpu_model.h"

static __attribute__((__constructor__)) void hide_cpu_features(void)
{
	if (!getenv("HIDE_CPU_FEATURES"))
		return;
	cpu_model.features = 0;
	require(uuid7_codec_pick() == &uuid7_codec_scalar);
}
#endif

static const uuid7_t rfc_id = { { 0x01, 0x7f, 0x22, 0xe2, 0x79, 0xb0, 0x7c,
				  0xc3, 0x98, 0xc4, 0xdc, 0x0c, 0x0c, 0x07,
				  0x39, 0x8f } };

static const struct spelling {
	unsigned int format;
	int digit_bits;
	const char *digits, *sample;
} spellings[] = {
	{ UUID7_FORMAT_TEXT, 4, "0123456789abcdef", RFC_TEXT },
	{ UUID7_FORMAT_HEX, 4, "0123456789abcdef", RFC_HEX },
	{ UUID7_FORMAT_ULID, 5, "0123456789ABCDEFGHJKMNPQRSTVWXYZ", RFC_ULID },
};

static void reference_format(const struct spelling *how, uuid7_t id, char *text)
{
	int bit = how->digit_bits == 5 ? -2 : 0;

	for (const char *at = how->sample; *at; at++) {
		int digit = 0;

		for (int i = 0; *at != '-' && i < how->digit_bits; i++, bit++)
			digit = digit << 1 | (bit >= 0 && (id.bytes[bit / 8] &
							   0x80 >> bit % 8));
		*text++ = *at == '-' ? '-' : how->digits[digit];
	}
	*text = '\0';
}

/*
 * Parses a copy with no spare room, so that a load past either end is caught.
 */
static int parse_bytes(const char *text, size_t length, uuid7_t *id)
{
	char *copy = malloc(length);
	int ret = CALL(uuid7_parse(memcpy(copy, text, length), length, id));

	free(copy);
	return ret;
}

static int parse(const char *text, uuid7_t *id)
{
	return parse_bytes(text, strlen(text), id);
}

static bool is_text(uuid7_t id, const char *expected)
{
	char text[UUID7_SIZE_TEXT];

	require(!uuid7_format(&id, UUID7_FORMAT_TEXT, text, sizeof(text)));
	return !strcmp(text, expected);
}

TEST(formats_the_rfc_example_in_just_enough_room)
{
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		size_t size = strlen(spellings[i].sample) + 1;
		char *text = calloc(1, size);

		EXPECT_EQ(-ENOBUFS, uuid7_format(&rfc_id, spellings[i].format,
						 text, size - 1));
		EXPECT_EQ(0, text[0]);
		EXPECT_EQ(0, uuid7_format(&rfc_id, spellings[i].format, text,
					  size));
		EXPECT_STREQ(spellings[i].sample, text);
		free(text);
	}
}

TEST(refuses_other_formats_and_huge_counts)
{
	char text[64];

	EXPECT_EQ(-EINVAL,
		  uuid7_format(&rfc_id, UUID7_FORMAT_RAW, text, sizeof(text)));
	EXPECT_EQ(-EINVAL,
		  uuid7_format(&rfc_id, UUID7_FORMAT_U64, text, sizeof(text)));
	EXPECT_EQ(-ENOBUFS,
		  uuid7_format_lines(&rfc_id, SIZE_MAX / UUID7_SIZE_TEXT + 1,
				     UUID7_FORMAT_TEXT, text, sizeof(text)));
	EXPECT_EQ(0,
		  uuid7_format_lines(&rfc_id, 0, UUID7_FORMAT_TEXT, text, 0));
}

TEST(lines_match_the_reference_and_parse_back)
{
	static uuid7_t ids[5001];

	ASSERT_EQ((ssize_t)sizeof(ids), getrandom(ids, sizeof(ids), 0));
	memset(&ids[0], 0, sizeof(ids[0]));
	memset(&ids[1], 0xff, sizeof(ids[1]));
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		size_t length = strlen(spellings[i].sample);
		size_t size = ARRAY_SIZE(ids) * (length + 1);
		char *lines = malloc(size), *line = lines, expected[40];
		uuid7_t id;

		require(!uuid7_format_lines(ids, ARRAY_SIZE(ids),
					    spellings[i].format, lines, size));
		for (size_t n = 0; n < ARRAY_SIZE(ids);
		     n++, line += length + 1) {
			reference_format(&spellings[i], ids[n], expected);
			require(!memcmp(line, expected, length) &&
				line[length] == '\n');
			require(!parse(expected, &id) &&
				!memcmp(&id, &ids[n], sizeof(id)));
		}
		free(lines);
	}
}

/* Returns the usual spelling of @c, or 0 if it is invalid in this column. */
static char canonical(const struct spelling *how, size_t column, int c)
{
	if (how->sample[column] == '-')
		return c == '-' ? c : 0;
	c = how->digit_bits == 5 ? toupper(c) : tolower(c);
	if (how->digit_bits == 5 && (c == 'I' || c == 'L' || c == 'O'))
		return c == 'O' ? '0' : '1';
	return strchr(how->digits, c) ? c : 0;
}

static void check_byte(const struct spelling *how, size_t column, int c)
{
	uuid7_t id = rfc_id;
	char text[40], back[40];
	int ret, expected = 0;

	snprintf(text, sizeof(text), "%s", how->sample);
	text[column] = c;
	ret = parse_bytes(text, strlen(how->sample), &id);
	text[column] = canonical(how, column, c);
	if (!text[column])
		expected = -EINVAL;
	else if (how->digit_bits == 5 && text[0] > '7')
		expected = -ERANGE;
	require(ret == expected);
	reference_format(how, id, back);
	require(!strcmp(back, ret ? how->sample : text));
}

TEST(every_byte_in_every_column)
{
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		for (size_t column = 0; spellings[i].sample[column]; column++)
			for (int c = 0; c < 256; c++)
				check_byte(&spellings[i], column, c);
}

TEST(takes_ids_as_people_paste_them)
{
	static const char *const pasted[] = {
		RFC_TEXT "\r\n",      " \t" RFC_ULID " ",   "{" RFC_TEXT "}",
		"{" RFC_HEX "}",      "\"" RFC_TEXT "\"",   "'" RFC_HEX "'\n",
		"urn:uuid:" RFC_TEXT, "URN:UUID:" RFC_TEXT, "\"{" RFC_HEX "}\"",
		"   " RFC_ULID "   ", /* as long as 32 digits */
	};

	for (size_t i = 0; i < ARRAY_SIZE(pasted); i++) {
		uuid7_t id = { 0 };

		EXPECT_EQ(0, parse(pasted[i], &id));
		EXPECT_TRUE(is_text(id, RFC_TEXT));
	}
}

TEST(refuses_near_misses)
{
	static const char *const bad[] = {
		"",
		" ",
		"\"",
		"{}",
		"urn:",
		"urn:uuid:",
		RFC_TEXT "-",
		RFC_TEXT "0",
		RFC_HEX "0",
		"0" RFC_ULID,
		"{" RFC_TEXT,
		"\"" RFC_TEXT "'",
		"{{" RFC_TEXT "}}",
		"urn:uuid:{" RFC_TEXT "}",
		"017f22e279b0-7cc3-98c4-dc0c-0c07398f",
	};
	uuid7_t id = rfc_id;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, parse(bad[i], &id));
	EXPECT_EQ(-ERANGE, parse(" 80000000000000000000000000", &id));
	EXPECT_TRUE(is_text(id, RFC_TEXT));
}

TEST(time_needs_version_7_or_the_ulid_flag)
{
	uint64_t ms = 0;
	uuid7_t id;

	EXPECT_EQ(0, uuid7_time(&rfc_id, 0, &ms));
	EXPECT_EQ(RFC_MS, ms);
	EXPECT_EQ(-EINVAL, uuid7_time(&rfc_id, 2, &ms));
	ASSERT_EQ(0, parse("017f22e2-79b0-7cc3-78c4-dc0c0c07398f", &id));
	EXPECT_EQ(-ENOMSG, uuid7_time(&id, 0, &ms));
	ASSERT_EQ(0, parse("7ZZZZZZZZZZZZZZZZZZZZZZZZZ", &id));
	EXPECT_EQ(-ENOMSG, uuid7_time(&id, 0, &ms));
	EXPECT_EQ(0, uuid7_time(&id, UUID7_ANY_ULID, &ms));
	EXPECT_EQ(UUID7_TIME_LIMIT_MS - 1, ms);
}

TEST(bounds_are_inclusive_ids_of_a_half_open_range)
{
	uuid7_t low, high;

	EXPECT_EQ(0, uuid7_bounds(RFC_MS, RFC_MS + 1, 0, &low, &high));
	EXPECT_TRUE(is_text(low, "017f22e2-79b0-7000-8000-000000000000"));
	EXPECT_TRUE(is_text(high, "017f22e2-79b0-7fff-bfff-ffffffffffff"));
	EXPECT_EQ(0, uuid7_bounds(0, UUID7_TIME_LIMIT_MS, UUID7_ANY_ULID, &low,
				  &high));
	EXPECT_TRUE(is_text(low, "00000000-0000-0000-0000-000000000000"));
	EXPECT_TRUE(is_text(high, "ffffffff-ffff-ffff-ffff-ffffffffffff"));
	EXPECT_EQ(-EINVAL, uuid7_bounds(5, 5, 0, &low, &high));
	EXPECT_EQ(-EINVAL, uuid7_bounds(5, 6, 2, &low, &high));
	EXPECT_EQ(-ERANGE,
		  uuid7_bounds(5, UUID7_TIME_LIMIT_MS + 1, 0, &low, &high));
}

TEST(ids_for_a_time_vary_in_all_their_other_bits)
{
	uuid7_t ids[128], any = { 0 }, all;

	memset(&all, 0xff, sizeof(all));
	ASSERT_EQ(0, CALL(uuid7_at(RFC_MS, ids, ARRAY_SIZE(ids))));
	for (size_t i = 0; i < sizeof(ids); i++) {
		any.bytes[i % 16] |= ids[i / 16].bytes[i % 16];
		all.bytes[i % 16] &= ids[i / 16].bytes[i % 16];
	}
	EXPECT_TRUE(is_text(all, "017f22e2-79b0-7000-8000-000000000000"));
	EXPECT_TRUE(is_text(any, "017f22e2-79b0-7fff-bfff-ffffffffffff"));
	EXPECT_EQ(-ERANGE, uuid7_at(UUID7_TIME_LIMIT_MS, ids, 1));
}

TEST(error_text_names_the_cure)
{
	EXPECT_TRUE(strstr(uuid7_strerror(-ENOENT), "modprobe"));
	EXPECT_TRUE(strstr(uuid7_strerror(ENODATA), "uuid7-lease"));
	EXPECT_STREQ(strerror(EIO), uuid7_strerror(-EIO));
	EXPECT_STREQ("unknown error", uuid7_strerror(INT_MIN));
	EXPECT_STREQ("unknown error", uuid7_strerror(4000));
}

TEST_HARNESS_MAIN
