// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The loop that writes a range of IDs, for both back ends. */
#include "generator.h"

/* So many consecutive turns differ only in an ID's low 64 bits. */
#define TURNS_PER_HIGH_WORD (1U << UUID7_TIEBREAK_BITS)

/*
 * Writes @nr IDs that share their @high 64 bits. Their low 64 bits start at @low,
 * rise by @step, and are XORed with five bytes each from @random.
 */
static inline void store_ids(uuid7_t *ids, size_t nr, uint64_t high,
			     uint64_t low, uint64_t step, const uint8_t *random)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < nr; i++, low += step) {
		uint64_t bits =
			uuid7_load_le64(random + i * UUID7_RANDOM_BYTES);

		uuid7_store_be64(ids[i].bytes, high);
		uuid7_store_be64(ids[i].bytes + 8,
				 low ^ (bits & UUID7_RANDOM_MASK));
		/* Left alone, GCC joins the stores through a vector, which is slower. */
		atomic_signal_fence(memory_order_seq_cst);
	}
}

/* Writes the first @nr IDs of @range, and takes them off it. */
static inline void write_part(uuid7_t *ids, size_t nr,
			      struct uuid7_range *range, uint64_t step,
			      uint64_t mask, const uint8_t *random)
{
	range->nr -= nr;
	while (nr) {
		uint64_t high = uuid7_high_word(range->turn);
		uint64_t low = uuid7_low_word(range->turn, range->first) | mask;
		size_t alike = nr;

		if (step == UUID7_STEP_TURN) {
			alike = uuid7_min(
				nr, TURNS_PER_HIGH_WORD -
					    range->turn % TURNS_PER_HIGH_WORD);
			range->turn += alike;
		} else {
			range->first += alike;
		}
		store_ids(ids, alike, high, low, step, random);
		ids += alike;
		random += alike * UUID7_RANDOM_BYTES;
		nr -= alike;
	}
}

void uuid7_write_range(struct uuid7_slot *slot, struct uuid7_range range,
		       uint64_t step, uuid7_t *ids)
{
	alignas(64) uint8_t extra[UUID7_KEYSTREAM_SIZE];
	uint64_t mask = slot->mask & UUID7_RANDOM_MASK;

	while (range.nr) {
		size_t nr = range.nr;
		const uint8_t *random = uuid7_pool_take(&slot->pool, extra,
							&nr);

		write_part(ids, nr, &range, step, mask, random);
		ids += nr;
	}
}
