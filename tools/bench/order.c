// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every format but u64 sorts as its bytes do. The check is on the clock when
 * several workers run, so the two binary formats avoid a call to memcmp().
 */
#include <endian.h>
#include <string.h>

#include "order.h"

static inline uint64_t load(const uint8_t *from)
{
	uint64_t word;

	memcpy(&word, from, sizeof(word));
	return word;
}

static inline bool rises(unsigned int format, size_t size, const uint8_t *a,
			 const uint8_t *b)
{
	if (format == UUID7_FORMAT_U64)
		return load(a) < load(b);
	if (format != UUID7_FORMAT_RAW)
		return memcmp(a, b, size) < 0;
	if (load(a) != load(b))
		return be64toh(load(a)) < be64toh(load(b));
	return be64toh(load(a + 8)) < be64toh(load(b + 8));
}

static inline uint64_t count_falls(unsigned int format, size_t size,
				   const uint8_t *records, size_t count)
{
	uint64_t falls = 0;

	for (; count > 1; count--, records += size)
		falls += !rises(format, size, records, records + size);
	return falls;
}

uint64_t order_check(const struct source *source, struct last_record *last,
		     const uint8_t *records, size_t count)
{
	size_t size = source->size;
	uint64_t falls = !rises(source->format, size, last->bytes, records);

	memcpy(last->bytes, records + (count - 1) * size, size);
	if (source->format == UUID7_FORMAT_RAW)
		return falls + count_falls(UUID7_FORMAT_RAW, UUID7_SIZE_RAW,
					   records, count);
	return falls + count_falls(source->format, size, records, count);
}
