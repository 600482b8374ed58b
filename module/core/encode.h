/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Encoding a range of IDs and their random bytes as records, in any of the four
 * formats of 128-bit IDs.
 *
 * Up to 256 consecutive IDs differ only in the lowest 8 bits of their counter
 * and in their random bits. So the start of their records, the prefix, is
 * encoded once, and only the suffix is encoded for each ID.
 *
 * A record is built in registers and stored 8 bytes at a time. Where its size
 * is not a multiple of 8, the stores overlap, so that nothing is written past
 * its end. The caller supplies the store as a function to be inlined; the
 * module passes one that writes to user memory.
 */
#ifndef UUID7_CORE_ENCODE_H
#define UUID7_CORE_ENCODE_H

#include <linux/uuid7.h>

#include "digits.h"
#include "id.h"

#define UUID7_RANDOM_BYTES (UUID7_RANDOM_BITS / 8)

/*
 * The encoders load 8 bytes for each 5 they use, so they read this much more.
 */
#define UUID7_RANDOM_SLACK (8 - UUID7_RANDOM_BYTES)

#define UUID7_PREFIX_COUNTERS 256U
#define UUID7_LAST_NEWLINE    ((__u64)'\n' << 56)

/*
 * Stores the 8 bytes of @word at @to, lowest first. Returns false on a fault.
 */
typedef bool uuid7_store_fn(__u8 *to, __u64 word);

/* The first 24 bytes of a record, with zeroes in place of all that varies. */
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

/*
 * Encodes the prefix of the ID whose halves are @high and @low. In @low, the
 * lowest 8 bits of the counter and all the random bits must be zero.
 */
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
		/*
		 * 26 digits hold 130 bits: 40, 40, 10, and the 40 random ones.
		 * The 10 include the part of the counter that varies, so
		 * word[2] keeps their top two as bits, for the suffix to
		 * encode.
		 */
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

/* Encodes 8 bits of counter, 40 random bits and a newline, for text and hex. */
static __always_inline struct uuid7_suffix uuid7_hex_suffix(size_t counter,
							    const __u8 *random)
{
	return (struct uuid7_suffix){
		uuid7_pair(uuid7_hex_pairs, counter, 0) |
			uuid7_hex2(random[0], 2) | uuid7_hex2(random[1], 4) |
			uuid7_hex2(random[2], 6),
		uuid7_hex2(random[3], 3) | uuid7_hex2(random[4], 5) |
			UUID7_LAST_NEWLINE,
	};
}

/* Encodes 10 bits of counter, 40 random bits and a newline, for a ULID. */
static __always_inline struct uuid7_suffix uuid7_ulid_suffix(size_t counter,
							     const __u8 *random)
{
	__u64 bits = uuid7_load_be64(random);

	return (struct uuid7_suffix){
		uuid7_pair(uuid7_base32_pairs, counter, 0) |
			uuid7_base32_2(bits >> 54, 2) |
			uuid7_base32_2(bits >> 44, 4) |
			uuid7_base32_2(bits >> 34, 6),
		uuid7_base32_2(bits >> 24, 5) | UUID7_LAST_NEWLINE,
	};
}

/*
 * Stores the record of one ID. @counter is the lowest 8 bits of the ID's
 * counter.
 *
 * All loads come before the first store. The compiler must assume that a store
 * can change the random bytes, and would otherwise load them again.
 */
static __always_inline bool
uuid7_store_record(uuid7_store_fn *store, __u8 *to, __u32 format,
		   const struct uuid7_prefix *prefix, size_t counter,
		   const __u8 *random)
{
	const __u64 *word = prefix->word;
	__u8 *end = to + uuid7_record_size(format);
	struct uuid7_suffix suffix;

	if (format == UUID7_FORMAT_RAW) {
		__u64 low = (word[1] + ((__u64)counter << 16)) |
			    uuid7_load_le64(random) << 24;

		return store(to, word[0]) && store(to + 8, low);
	}
	if (format == UUID7_FORMAT_ULID) {
		suffix = uuid7_ulid_suffix(word[2] + counter, random);
		return store(to, word[0]) && store(to + 8, word[1]) &&
		       store(end - 8, suffix.last) &&
		       store(end - 11, suffix.first);
	}
	suffix = uuid7_hex_suffix(counter, random);
	return store(to, word[0]) && store(to + 8, word[1]) &&
	       store(to + 16, word[2]) && store(end - 13, suffix.first) &&
	       store(end - 8, suffix.first >> 40 | suffix.last);
}

/* The loop of uuid7_encode_with(), for a @format that is a constant. */
static __always_inline __u32 uuid7_encode_format(uuid7_store_fn *store,
						 __u8 *to, __u32 format,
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
		size_t i;

#pragma GCC unroll 4
		for (i = at - base; i < stop; i++) {
			if (!uuid7_store_record(store, to, format, &prefix, i,
						random))
				return base + i - range.first;
			to += uuid7_record_size(format);
			random += UUID7_RANDOM_BYTES;
		}
		at = base + stop;
	}
	return range.nr;
}

/**
 * uuid7_encode_with() - encode a range of IDs through the caller's store
 * @store: writes 8 bytes
 * @to: room for the records
 * @format: a format for which uuid7_record_size() is not 0
 * @range: the IDs
 * @random: UUID7_RANDOM_BYTES for each ID, then UUID7_RANDOM_SLACK bytes that
 *	are read but not used
 *
 * Return: the number of whole records that were written before @store first
 * failed.
 */
static __always_inline __u32 uuid7_encode_with(uuid7_store_fn *store, __u8 *to,
					       __u32 format,
					       struct uuid7_range range,
					       const __u8 *random)
{
	/*
	 * Passing each format as a constant gives it a loop with no branches.
	 */
	if (format == UUID7_FORMAT_RAW)
		return uuid7_encode_format(store, to, UUID7_FORMAT_RAW, range,
					   random);
	if (format == UUID7_FORMAT_TEXT)
		return uuid7_encode_format(store, to, UUID7_FORMAT_TEXT, range,
					   random);
	if (format == UUID7_FORMAT_HEX)
		return uuid7_encode_format(store, to, UUID7_FORMAT_HEX, range,
					   random);
	return uuid7_encode_format(store, to, UUID7_FORMAT_ULID, range, random);
}

/* The uuid7_store_fn for ordinary memory. */
static __always_inline bool uuid7_store_memory(__u8 *to, __u64 word)
{
	__le64 bytes = __cpu_to_le64(word);

	__builtin_memcpy(to, &bytes, sizeof(bytes));
	/*
	 * Keep the stores in the order given. The compiler's own order is
	 * slower.
	 */
	__asm__ __volatile__("" : : : "memory");
	return true;
}

/* uuid7_encode_with() into ordinary memory, where no store can fail. */
static inline void uuid7_encode(void *to, __u32 format,
				struct uuid7_range range, const __u8 *random)
{
	uuid7_encode_with(uuid7_store_memory, to, format, range, random);
}

/* Removes up to @count IDs from the start of @range, and returns them. */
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
