// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests public IDs against the published vectors, and against a second
 * implementation that uses libsodium's SipHash. It also tests that the public
 * forms of consecutive IDs look random, and the parsing of keys.
 */
#include <math.h>
#include <sodium.h>

#include "../harness/library.h"

#define KEY_TEXT  "000102030405060708090a0b0c0d0e0f"
#define FREE_BITS 122
#define HALF_BITS 61
#define MANY	  1000000

static struct uuid7_key key_of(const char *text)
{
	struct uuid7_key key;

	require(!uuid7_key_parse(text, strlen(text), &key, NULL));
	return key;
}

static uuid7_t parse(const char *text)
{
	uuid7_t id;

	require(!uuid7_parse(text, strlen(text), &id));
	return id;
}

static bool same(uuid7_t a, uuid7_t b)
{
	return !memcmp(&a, &b, sizeof(a));
}

/*
 * Returns the position in a UUID of free bit @nth, counting from the top. The
 * free bits are all but those of the version and the variant.
 */
static int place_of(int nth)
{
	return nth + (nth >= 48) * 4 + (nth >= 60) * 2;
}

static int free_bit(const uuid7_t *id, int nth)
{
	return id->bytes[place_of(nth) / 8] >> (7 - place_of(nth) % 8) & 1;
}

/* Encrypts as docs/public-ids.md describes, one bit at a time. */
static uuid7_t reference_encrypt(const struct uuid7_key *key, uuid7_t id)
{
	uuid7_t public_id = { .bytes = { [6] = 0x40, [8] = 0x80 } };
	uint64_t half[2] = { 0 };

	for (int i = 0; i < FREE_BITS; i++)
		half[i / HALF_BITS] = half[i / HALF_BITS] << 1 |
				      free_bit(&id, i);
	for (uint64_t round = 0; round < 8; round++) {
		uint64_t message = htole64(round << HALF_BITS | half[1]);
		uint64_t hash, left = half[0];

		crypto_shorthash_siphash24((void *)&hash, (void *)&message,
					   sizeof(message), key->bytes);
		half[0] = half[1];
		half[1] = left ^ le64toh(hash) % (1ULL << HALF_BITS);
	}
	for (int i = 0; i < FREE_BITS; i++) {
		int bit = half[i / HALF_BITS] >> (60 - i % HALF_BITS) & 1;

		public_id.bytes[place_of(i) / 8] |= bit
						    << (7 - place_of(i) % 8);
	}
	return public_id;
}

TEST(the_published_vectors_hold_both_ways)
{
	static const char *const vectors[][2] = {
		{ "017f22e2-79b0-7cc3-98c4-dc0c0c07398f",
		  "77e24cb1-d61b-4d40-ad98-150f80ad9e0d" },
		{ "017f22e2-79b0-7cc3-98c4-dc0c0c073990",
		  "39dd0b4b-40c3-4cf2-9ead-64dae74c57a2" },
		{ "00000000-0000-7000-8000-000000000000",
		  "e1dcea8f-031f-413d-bd39-6274e61857db" },
		{ "ffffffff-ffff-7fff-bfff-ffffffffffff",
		  "3f316ebf-0aba-488c-b497-9abc68506bda" },
	};
	const struct uuid7_key key = key_of(KEY_TEXT);

	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		uuid7_t id = parse(vectors[i][0]);

		ASSERT_EQ(0, CALL(uuid7_encrypt(&key, &id, &id)));
		EXPECT_TRUE(same(id, parse(vectors[i][1])));
		ASSERT_EQ(0, CALL(uuid7_decrypt(&key, &id, &id)));
		EXPECT_TRUE(same(id, parse(vectors[i][0])));
	}
}

TEST(a_second_implementation_agrees)
{
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		struct uuid7_key key;
		uuid7_t id, public_id;

		for (size_t i = 0; i < sizeof(id); i++) {
			key.bytes[i] = pick(&seed, 256);
			id.bytes[i] = pick(&seed, 256);
		}
		id.bytes[6] = 0x70 | id.bytes[6] % 16;
		id.bytes[8] = 0x80 | id.bytes[8] % 64;
		ASSERT_EQ(0, uuid7_encrypt(&key, &id, &public_id));
		ASSERT_TRUE(same(public_id, reference_encrypt(&key, id)));
	}
}

/* Neighbours differ as little as they can: only their last bits count up. */
static uuid7_t consecutive(uint32_t nth)
{
	uuid7_t id = parse("017f22e2-79b0-7cc3-98c4-dc0c00000000");

	uuid7_store_be64(id.bytes + 8, uuid7_load_be64(id.bytes + 8) + nth);
	return id;
}

/* Each bound is five standard deviations of what random UUIDs would give. */
TEST(a_million_consecutive_ids_come_back_and_look_random)
{
	const struct uuid7_key key = key_of(KEY_TEXT);
	uuid7_t public_id, previous = NIL, back;
	long ones[FREE_BITS] = { 0 }, rises = 0;
	double trend = 0;

	for (uint32_t i = 0; i < MANY; i++, previous = public_id) {
		uuid7_t id = consecutive(i);

		ASSERT_EQ(0, uuid7_encrypt(&key, &id, &public_id));
		ASSERT_EQ(0, uuid7_decrypt(&key, &public_id, &back));
		ASSERT_TRUE(same(id, back));
		for (int bit = 0; bit < FREE_BITS; bit++)
			ones[bit] += free_bit(&public_id, bit);
		rises += memcmp(&previous, &public_id, sizeof(id)) < 0;
		trend += ((double)i / MANY - 0.5) *
			 (ldexp(uuid7_id_ms(public_id.bytes), -48) - 0.5);
	}
	for (int bit = 0; bit < FREE_BITS; bit++)
		EXPECT_TRUE(labs(ones[bit] - MANY / 2) < 5 * sqrt(MANY / 4.0));
	/* Neither neighbours nor the run as a whole may show any order. */
	EXPECT_TRUE(labs(rises - MANY / 2) < 5 * sqrt(MANY / 12.0));
	EXPECT_TRUE(fabs(trend) < 5 * sqrt(MANY) / 12);
}

TEST(only_the_right_version_and_variant_are_taken)
{
	const struct uuid7_key key = key_of(KEY_TEXT);

	for (int bits = 0; bits < 64; bits++) {
		uuid7_t id = consecutive(0), out = NIL;
		int version = bits / 4, variant = bits % 4;
		bool is_v7 = version == 7 && variant == 2;
		bool is_v4 = version == 4 && variant == 2;

		id.bytes[6] = version << 4;
		id.bytes[8] = variant << 6;
		EXPECT_EQ(is_v7 ? 0 : -ENOMSG, uuid7_encrypt(&key, &id, &out));
		EXPECT_EQ(is_v4 ? 0 : -EBADMSG, uuid7_decrypt(&key, &id, &out));
		EXPECT_EQ(!is_v7 && !is_v4, same(out, NIL));
	}
}

TEST(a_key_of_equal_bytes_is_refused)
{
	uuid7_t id = consecutive(0), public_id, out;
	struct uuid7_key key;

	for (int byte = 0; byte < 256; byte++) {
		memset(&key, byte, sizeof(key));
		key.bytes[byte % 16] ^= 1;
		ASSERT_EQ(0, uuid7_encrypt(&key, &id, &public_id));
		key.bytes[byte % 16] ^= 1;
		ASSERT_EQ(-EKEYREJECTED, uuid7_encrypt(&key, &id, &out));
		ASSERT_EQ(-EKEYREJECTED, uuid7_decrypt(&key, &public_id, &out));
	}
}

TEST(a_key_is_read_as_people_save_it)
{
	static const char *const spellings[] = {
		KEY_TEXT "\n",
		KEY_TEXT "\r\n",
		"\n\t " KEY_TEXT " \r\n\r\n",
		"000102030405060708090A0B0C0D0E0F",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct uuid7_key key = key_of(spellings[i]);

		for (int byte = 0; byte < 16; byte++)
			EXPECT_EQ(byte, key.bytes[byte]);
	}
}

TEST(every_byte_but_a_hex_digit_is_refused_in_a_key)
{
	for (int c = 0; c < 256; c++) {
		char text[] = KEY_TEXT, digit[] = { c, 0 }, *end;
		long value = strtol(digit, &end, 16);
		struct uuid7_key key = { 0 };

		text[9] = c;
		ASSERT_EQ(end > digit ? 0 : -EKEYREJECTED,
			  uuid7_key_parse(text, strlen(KEY_TEXT), &key, NULL));
		ASSERT_EQ(value, key.bytes[4]);
	}
}

TEST(a_bad_key_gets_a_reason)
{
	static const char *const cases[][2] = {
		{ " \r\n", "empty" },
		{ "000102030405060708090a0b0c0d0e0", "fewer than 32" },
		{ KEY_TEXT "0", "more than 32" },
		{ KEY_TEXT "\n" KEY_TEXT "\n", "more than one line" },
		{ "\xef\xbb\xbf" KEY_TEXT, "byte order mark" },
		{ "\"" KEY_TEXT "\"", "quotes" },
		{ "0x" KEY_TEXT, "not a hex digit" },
		{ "abababababababababababababababab", "all equal" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct uuid7_key before = key_of(KEY_TEXT);
		struct uuid7_key key = before;
		const char *why = NULL;

		ASSERT_EQ(-EKEYREJECTED,
			  uuid7_key_parse(cases[i][0], strlen(cases[i][0]),
					  &key, &why));
		EXPECT_TRUE(why && strstr(why, cases[i][1]));
		EXPECT_EQ(0, memcmp(&key, &before, sizeof(key)));
	}
}

TEST_HARNESS_MAIN
