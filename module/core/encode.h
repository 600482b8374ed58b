/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Turning a run and its random bytes into records.
 *
 * A record is built in registers and stored as 8-byte words, which overlap
 * where they must, so that nothing is written past the record's end. The
 * store is the caller's function, inlined: the kernel passes one that writes
 * to user memory. The time and all but the lowest 8 bits of the count are
 * encoded once for a span of up to 256 IDs.
 */
#ifndef UUID7_CORE_ENCODE_H
#define UUID7_CORE_ENCODE_H

#include <linux/uuid7.h>

#include "digits.h"
#include "id.h"

#define UUID7_RANDOM_BYTES (UUID7_RANDOM_BITS / 8)

/* The encoders load 8 bytes for each 5 they use, so they read this much more. */
#define UUID7_RANDOM_SLACK (8 - UUID7_RANDOM_BYTES)

#define UUID7_PREFIX_COUNTERS 256U
#define UUID7_LAST_NEWLINE    ((__u64)'\n' << 56)

/* Stores @word at @to, lowest byte first. Returns false if that failed. */
typedef bool uuid7_put_fn(__u8 *to, __u64 word);

/* The words that the records of a span start with, less what varies. */
struct uuid7_prefix {
	__u64 word[3];
};

/* The size of a record, or 0 if @format is not one for 128-bit IDs. */
static __always_inline __u32 uuid7_record_size(__u32 format)
{
	if (format == UUID7_FORMAT_RAW)
		return UUID7_SIZE_RAW;
	if (format == UUID7_FORMAT_TEXT)
		return UUID7_SIZE_TEXT;
	if (format == UUID7_FORMAT_HEX)
		return UUID7_SIZE_HEX;
	return format == UUID7_FORMAT_ULID ? UUID7_SIZE_ULID : 0;
}

/* @low has the lowest 8 bits of its count and all its random bits clear. */
static __always_inline struct uuid7_prefix uuid7_prefix(__u32 format,
							__u64 high, __u64 low)
{
	struct uuid7_prefix prefix;
	__u64 dash = '-';

	if (format == UUID7_FORMAT_RAW) {
		prefix.word[0] = __swab64(high);
		prefix.word[1] = __swab64(low);
		prefix.word[2] = 0;
	} else if (format == UUID7_FORMAT_TEXT) {
		prefix.word[0] = uuid7_hex8(high >> 32);
		prefix.word[1] = dash | uuid7_hex4(high >> 16, 1) | dash << 40 |
				 uuid7_hex2(high >> 8, 6);
		prefix.word[2] = uuid7_hex2(high, 0) | dash << 16 |
				 uuid7_hex4(low >> 48, 3) | dash << 56;
	} else if (format == UUID7_FORMAT_HEX) {
		prefix.word[0] = uuid7_hex8(high >> 32);
		prefix.word[1] = uuid7_hex8(high);
		prefix.word[2] = uuid7_hex4(low >> 48, 0);
	} else {
		/* 26 digits hold 130 bits: 40, 40, 10 and the 40 random. */
		prefix.word[0] = uuid7_base32_8(high >> 26);
		prefix.word[1] = uuid7_base32_8(high << 14 | low >> 50);
		prefix.word[2] = low >> UUID7_RANDOM_BITS & 0x300;
	}
	return prefix;
}

/*
 * The end of a record, which varies from ID to ID, as two words that overlap.
 * @last ends the record, and is zero in the bytes that it shares with @first.
 */
struct uuid7_suffix {
	__u64 first;
	__u64 last;
};

/* 12 digits and a newline, for text and hex records alike. */
static __always_inline struct uuid7_suffix uuid7_hex_suffix(size_t count,
							    const __u8 *random)
{
	return (struct uuid7_suffix){
		uuid7_pair(uuid7_hex_pairs, count, 0) |
			uuid7_hex2(random[0], 2) | uuid7_hex2(random[1], 4) |
			uuid7_hex2(random[2], 6),
		uuid7_hex2(random[3], 3) | uuid7_hex2(random[4], 5) |
			UUID7_LAST_NEWLINE,
	};
}

/* 10 bits of count, 40 random bits and a newline. */
static __always_inline struct uuid7_suffix uuid7_ulid_suffix(size_t count,
							     const __u8 *random)
{
	__u64 bits = uuid7_load_be64(random);

	return (struct uuid7_suffix){
		uuid7_pair(uuid7_base32_pairs, count, 0) |
			uuid7_base32_2(bits >> 54, 2) |
			uuid7_base32_2(bits >> 44, 4) |
			uuid7_base32_2(bits >> 34, 6),
		uuid7_base32_2(bits >> 24, 5) | UUID7_LAST_NEWLINE,
	};
}

/*
 * @count is the lowest 8 bits of the ID's count. All loads come before the first
 * store, which the compiler would have to assume could change them.
 */
static __always_inline bool uuid7_put_record(uuid7_put_fn *put, __u8 *to,
					     __u32 format,
					     const struct uuid7_prefix *prefix,
					     size_t count, const __u8 *random)
{
	const __u64 *word = prefix->word;
	__u8 *end = to + uuid7_record_size(format);
	struct uuid7_suffix suffix;

	if (format == UUID7_FORMAT_RAW) {
		__u64 low = (word[1] + ((__u64)count << 16)) |
			    uuid7_load_le64(random) << 24;

		return put(to, word[0]) && put(to + 8, low);
	}
	if (format == UUID7_FORMAT_ULID) {
		suffix = uuid7_ulid_suffix(word[2] + count, random);
		return put(to, word[0]) && put(to + 8, word[1]) &&
		       put(end - 8, suffix.last) && put(end - 11, suffix.first);
	}
	suffix = uuid7_hex_suffix(count, random);
	return put(to, word[0]) && put(to + 8, word[1]) &&
	       put(to + 16, word[2]) && put(end - 13, suffix.first) &&
	       put(end - 8, suffix.first >> 40 | suffix.last);
}

static __always_inline __u32 uuid7_put_format(uuid7_put_fn *put, __u8 *to,
					      __u32 format,
					      struct uuid7_range range,
					      const __u8 *random)
{
	__u32 at = range.first, end = range.first + range.nr;

	while (at < end) {
		__u32 base = at & ~(UUID7_PREFIX_COUNTERS - 1);
		size_t stop = uuid7_min(end - base, UUID7_PREFIX_COUNTERS);
		struct uuid7_prefix prefix =
			uuid7_prefix(format, uuid7_high_word(range.turn),
				     uuid7_low_word(range.turn, base));
		size_t count;

#pragma GCC unroll 4
		for (count = at - base; count < stop; count++) {
			if (!uuid7_put_record(put, to, format, &prefix, count,
					      random))
				return base + count - range.first;
			to += uuid7_record_size(format);
			random += UUID7_RANDOM_BYTES;
		}
		at = base + stop;
	}
	return range.nr;
}

/**
 * uuid7_put_range() - encode a run through the caller's store
 * @put: the store
 * @to: room for the records
 * @format: a format for which uuid7_record_size() is not 0
 * @range: the IDs
 * @random: UUID7_RANDOM_BYTES for each, then UUID7_RANDOM_SLACK that are
 *	read but not used
 *
 * Return: the number of whole records stored before @put first failed.
 */
static __always_inline __u32 uuid7_put_range(uuid7_put_fn *put, __u8 *to,
					     __u32 format,
					     struct uuid7_range range,
					     const __u8 *random)
{
	/* A constant format gives each its own loop. */
	if (format == UUID7_FORMAT_RAW)
		return uuid7_put_format(put, to, UUID7_FORMAT_RAW, range,
					random);
	if (format == UUID7_FORMAT_TEXT)
		return uuid7_put_format(put, to, UUID7_FORMAT_TEXT, range,
					random);
	if (format == UUID7_FORMAT_HEX)
		return uuid7_put_format(put, to, UUID7_FORMAT_HEX, range,
					random);
	return uuid7_put_format(put, to, UUID7_FORMAT_ULID, range, random);
}

static __always_inline bool uuid7_put_memory(__u8 *to, __u64 word)
{
	__le64 bytes = __cpu_to_le64(word);

	__builtin_memcpy(to, &bytes, sizeof(bytes));
	/* Stores in the order given are faster than as the compiler has them. */
	__asm__ __volatile__("" : : : "memory");
	return true;
}

/* uuid7_put_range() into ordinary memory. */
static inline void uuid7_encode(void *to, __u32 format,
				struct uuid7_range range, const __u8 *random)
{
	uuid7_put_range(uuid7_put_memory, to, format, range, random);
}

/* Takes up to @count IDs off the start of @range. */
static inline struct uuid7_range uuid7_range_split(struct uuid7_range *range,
						   __u32 count)
{
	struct uuid7_range head = *range;

	head.nr = uuid7_min(count, range->nr);
	range->first += head.nr;
	range->nr -= head.nr;
	return head;
}

#endif /* UUID7_CORE_ENCODE_H */
