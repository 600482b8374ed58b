/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The ChaCha20 function, written once for every width of vector. Before each
 * include, define CHACHA_FUNCTION as its name, and CHACHA_LANES as the number of
 * blocks that it works on at once.
 *
 * The function writes blocks 0 to 7 to @stream. With 16 lanes it gets blocks 8 to
 * 15 in the same time, and writes those to @extra.
 */
#define ROTATE(x, bits) ((x) << (bits) | (x) >> (32 - (bits)))

#define QUARTER_ROUND(a, b, c, d)               \
	do {                                    \
		x[a] += x[b];                   \
		x[d] = ROTATE(x[d] ^ x[a], 16); \
		x[c] += x[d];                   \
		x[b] = ROTATE(x[b] ^ x[c], 12); \
		x[a] += x[b];                   \
		x[d] = ROTATE(x[d] ^ x[a], 8);  \
		x[c] += x[d];                   \
		x[b] = ROTATE(x[b] ^ x[c], 7);  \
	} while (0)

static void CHACHA_FUNCTION(uint8_t *stream,
			    uint8_t *extra __attribute__((__unused__)),
			    const uint8_t *key)
{
	/* One word of the cipher's state, for each of the blocks in work. */
	typedef uint32_t words_t
		__attribute__((__vector_size__(4 * CHACHA_LANES)));
	static const uint32_t blocks[] = { 0, 1, 2,  3,	 4,  5,	 6,  7,
					   8, 9, 10, 11, 12, 13, 14, 15 };
	const size_t stored = 4 * (CHACHA_LANES > 8 ? 8 : CHACHA_LANES);
	uint32_t start[16] = { 0x61707865, 0x3320646e, 0x79622d32, 0x6b206574 };

	memcpy(&start[4], key, UUID7_CHACHA_KEY_SIZE);
	for (size_t first = 0; first < 8; first += CHACHA_LANES) {
		words_t x[16], counters, zero = { 0 };

		memcpy(&counters, &blocks[first], sizeof(counters));
#pragma GCC unroll 16
		for (int i = 0; i < 16; i++)
			x[i] = (i == 12 ? counters : zero) + start[i];
		for (int round = 0; round < 20; round += 2) {
			QUARTER_ROUND(0, 4, 8, 12);
			QUARTER_ROUND(1, 5, 9, 13);
			QUARTER_ROUND(2, 6, 10, 14);
			QUARTER_ROUND(3, 7, 11, 15);
			QUARTER_ROUND(0, 5, 10, 15);
			QUARTER_ROUND(1, 6, 11, 12);
			QUARTER_ROUND(2, 7, 8, 13);
			QUARTER_ROUND(3, 4, 9, 14);
		}
#pragma GCC unroll 16
		for (size_t i = 0; i < 16; i++) {
			words_t result = x[i] + (i == 12 ? counters : zero) +
					 start[i];

			memcpy(stream + 4 * (8 * i + first), &result, stored);
#if CHACHA_LANES > 8
			memcpy(extra + 4 * (8 * i), (uint8_t *)&result + stored,
			       stored);
#endif
		}
	}
}

#undef CHACHA_FUNCTION
#undef CHACHA_LANES
