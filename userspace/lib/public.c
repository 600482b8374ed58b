// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Public IDs: a keyed, reversible mapping from version 7 to version 4 UUIDs.
 *
 * A UUID has 122 bits besides its version and variant. They are split into two
 * halves of 61 bits, and go through eight rounds of a Feistel network whose round
 * function is SipHash-2-4. Users publish the results, so none of this can ever
 * change. docs/public-ids.md has the construction in full.
 *
 * No branch and no memory address depends on a valid key or on the bits that are
 * encrypted, so the time that a call takes reveals neither.
 */
#include <string.h>

#include <uuid7.h>

#include "core/port.h"
#include "view.h"

#define ROUNDS	   8
#define HALF_BITS  61
#define HALF_MASK  ((1ULL << HALF_BITS) - 1)
#define KEY_DIGITS (2 * sizeof(struct uuid7_key))

/* The 122 free bits of a UUID. @left has the more significant 61. */
struct halves {
	uint64_t left, right;
};

static inline uint64_t rotate_left(uint64_t value, int bits)
{
	return value << bits | value >> (64 - bits);
}

static __always_inline void sip_round(uint64_t v[4])
{
	v[0] += v[1];
	v[1] = rotate_left(v[1], 13) ^ v[0];
	v[0] = rotate_left(v[0], 32);
	v[2] += v[3];
	v[3] = rotate_left(v[3], 16) ^ v[2];
	v[0] += v[3];
	v[3] = rotate_left(v[3], 21) ^ v[0];
	v[2] += v[1];
	v[1] = rotate_left(v[1], 17) ^ v[2];
	v[2] = rotate_left(v[2], 32);
}

/* Takes one 8-byte block of the message into SipHash's state. */
static __always_inline void sip_absorb(uint64_t v[4], uint64_t block)
{
	v[3] ^= block;
	sip_round(v);
	sip_round(v);
	v[0] ^= block;
}

/* Returns SipHash-2-4 of the 8 little-endian bytes of @message. */
static __always_inline uint64_t siphash(const struct uuid7_key *key,
					uint64_t message)
{
	uint64_t k0 = uuid7_load_le64(key->bytes);
	uint64_t k1 = uuid7_load_le64(key->bytes + 8);
	uint64_t v[4] = { k0 ^ 0x736f6d6570736575, k1 ^ 0x646f72616e646f6d,
			  k0 ^ 0x6c7967656e657261, k1 ^ 0x7465646279746573 };

	sip_absorb(v, message);
	/* The last block holds the message's length in its top byte. */
	sip_absorb(v, (uint64_t)sizeof(message) << 56);
	v[2] ^= 0xff;
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		sip_round(v);
	return v[0] ^ v[1] ^ v[2] ^ v[3];
}

/* Returns what round number @round XORs into one half, given the other @half. */
static __always_inline uint64_t round_function(const struct uuid7_key *key,
					       uint64_t round, uint64_t half)
{
	return siphash(key, round << HALF_BITS | half) & HALF_MASK;
}

/*
 * The left half is the 48 bits before the version, the 12 after it, and the first
 * bit after the variant. The right half is the other 61.
 */
static struct halves split(const uuid7_t *id)
{
	uint64_t high = uuid7_load_be64(id->bytes);
	uint64_t low = uuid7_load_be64(id->bytes + 8);

	return (struct halves){
		.left = high >> 16 << 13 | (high & 0xfff) << 1 |
			(low >> HALF_BITS & 1),
		.right = low & HALF_MASK,
	};
}

/* Undoes split(), and gives the UUID this @version and the standard variant. */
static void join(struct halves bits, uint64_t version, uuid7_t *id)
{
	uuid7_store_be64(id->bytes, bits.left >> 13 << 16 | version << 12 |
					    (bits.left >> 1 & 0xfff));
	uuid7_store_be64(id->bytes + 8, 2ULL << 62 |
						(bits.left & 1) << HALF_BITS |
						bits.right);
}

static bool has_version(const uuid7_t *id, int version)
{
	return (id->bytes[6] & 0xf0) == version << 4 &&
	       (id->bytes[8] & 0xc0) == 0x80;
}

/* A key whose bytes are all equal was never set, or is a placeholder. */
static bool is_placeholder(const struct uuid7_key *key)
{
	uint64_t repeated = key->bytes[0] * 0x0101010101010101ULL;

	return !((uuid7_load_le64(key->bytes) ^ repeated) |
		 (uuid7_load_le64(key->bytes + 8) ^ repeated));
}

int uuid7_encrypt(const struct uuid7_key *key, const uuid7_t *id,
		  uuid7_t *public_id)
{
	struct halves bits = split(id);

	if (is_placeholder(key))
		return -EKEYREJECTED;
	if (!has_version(id, 7))
		return -ENOMSG;
	for (int round = 0; round < ROUNDS; round++)
		bits = (struct halves){
			.left = bits.right,
			.right = bits.left ^
				 round_function(key, round, bits.right),
		};
	join(bits, 4, public_id);
	return 0;
}

int uuid7_decrypt(const struct uuid7_key *key, const uuid7_t *public_id,
		  uuid7_t *id)
{
	struct halves bits = split(public_id);

	if (is_placeholder(key))
		return -EKEYREJECTED;
	if (!has_version(public_id, 4))
		return -EBADMSG;
	for (int round = ROUNDS - 1; round >= 0; round--)
		bits = (struct halves){
			.left = bits.right ^
				round_function(key, round, bits.left),
			.right = bits.left,
		};
	join(bits, 7, id);
	return 0;
}

/* Returns all ones if @value lies from @lowest to @highest, and otherwise 0. */
static uint32_t range_mask(uint32_t value, uint32_t lowest, uint32_t highest)
{
	return (((value - lowest) | (highest - value)) >> 31) - 1;
}

/* Returns the value of a hex digit, and clears *@valid if @c is not one. */
static uint32_t hex_value(uint8_t c, uint32_t *valid)
{
	uint32_t lower_case = c | 0x20;
	uint32_t is_digit = range_mask(c, '0', '9');
	uint32_t is_letter = range_mask(lower_case, 'a', 'f');

	*valid &= is_digit | is_letter;
	return (is_digit & (c - '0')) | (is_letter & (lower_case - 'a' + 10));
}

/* Says what is wrong with @text, which is known to hold more than hex digits. */
static const char *describe_stray_bytes(struct string_view text)
{
	size_t length = text.end - text.at;

	if (take(&text, "\xef\xbb\xbf") || take(&text, "\xff\xfe") ||
	    take(&text, "\xfe\xff"))
		return "the key starts with a byte order mark: save it as plain ASCII";
	if (memchr(text.at, '\n', length))
		return "the key has more than one line";
	if (*text.at == '"' || *text.at == '\'')
		return "the key is in quotes: give only its 32 hex digits";
	return "the key has a character that is not a hex digit";
}

/* Returns NULL, or what is wrong with @text. */
static const char *read_key(struct string_view text, struct uuid7_key *key)
{
	size_t length = text.end - text.at;
	uint32_t valid = ~0U;

	if (!length)
		return "the key is empty";
	for (size_t i = 0; i < length; i++) {
		uint8_t *byte = &key->bytes[i / 2 % sizeof(key->bytes)];

		*byte = *byte << 4 | hex_value(text.at[i], &valid);
	}
	if (!valid)
		return describe_stray_bytes(text);
	if (length != KEY_DIGITS)
		return length < KEY_DIGITS ?
			       "the key has fewer than 32 hex digits" :
			       "the key has more than 32 hex digits";
	if (is_placeholder(key))
		return "the key's bytes are all equal: make a random one with 'uuid7 keygen'";
	return NULL;
}

int uuid7_key_parse(const char *text, size_t length, struct uuid7_key *key,
		    const char **why)
{
	struct string_view digits = { text, text + length };
	struct uuid7_key parsed = { 0 };
	const char *problem;

	trim(&digits);
	problem = read_key(digits, &parsed);
	if (!problem)
		*key = parsed;
	explicit_bzero(&parsed, sizeof(parsed));
	if (why)
		*why = problem;
	return problem ? -EKEYREJECTED : 0;
}
