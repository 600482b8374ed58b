// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the 40 random bits of each ID. They must be unbiased, be independent of
 * the next ID and of the ID's other fields, and not repeat across CPUs, chunks
 * and forks. Statistics cannot show that the bits are secret, only that the
 * generator's output is used correctly. Each limit is so wide that a sound
 * module fails less than one run in a million.
 */
#include <math.h>

#include "../harness/test.h"

#define SIGMAS 7
#define TAKERS 4

FIXTURE(bits)
{
	int64_t *values;
};

FIXTURE_VARIANT(bits)
{
	int per_request, total;
};

/* Requests of different sizes get their bits in different ways. */
VARIANT(bits, single, 1, 1 << 12);
VARIANT(bits, few, 4, 1 << 13);
VARIANT(bits, dozens, 32, 1 << 14);
VARIANT(bits, batch, 1 << 13, 1 << 16);
VARIANT(bits, slow, 1 << 13, 1 << 20);

/*
 * Stores the random bits of @total IDs, and changes format with each request.
 */
static void take(int fd, int per_request, int64_t *values, int total)
{
	static char buf[(1 << 13) * RECORD_MAX];

	for (int done = 0; done < total;) {
		int format = done / per_request % UUID7_FORMAT_U64;
		const char *at = buf;
		struct id id;

		require(fill(fd, buf, per_request, format, 0) == per_request);
		for (int i = 0; i < per_request; i++) {
			at += decode(format, at, &id);
			values[done++] = id.random;
		}
	}
}

/*
 * Collects the values in children on different CPUs. The parent makes a request
 * first, so that the children would repeat any state that they inherited.
 */
FIXTURE_SETUP(bits)
{
	int fd = open_device(DEV_UUID7, O_RDONLY),
	    each = variant->total / TAKERS;
	pid_t takers[TAKERS];

	self->values = map_shared(variant->total * sizeof(*self->values));
	take(fd, variant->per_request, self->values, variant->per_request);
	for (int i = 0; i < TAKERS; i++) {
		takers[i] = spawn();
		if (!takers[i]) {
			pin(i);
			take(fd, variant->per_request, self->values + i * each,
			     each);
			_exit(0);
		}
	}
	for (int i = 0; i < TAKERS; i++)
		ASSERT_EQ(0, reap(takers[i]));
}

FIXTURE_TEARDOWN(bits)
{
}

/*
 * Tells whether @hits in @tries is plausible for an event with these @odds. The
 * 10 allows for small counts, whose tail is longer than a normal curve's.
 */
static bool is_likely(int hits, int tries, double odds)
{
	return fabs(hits - tries * odds) <=
	       SIGMAS * sqrt(tries * odds * (1 - odds)) + 10;
}

static int byte_of(int64_t value, int nth)
{
	return value >> 8 * nth & 0xff;
}

static void check_bias(const int64_t *values, int total, int byte)
{
	int seen[256] = {}, ones[8] = {};
	double chi2 = 0, mean = total / 256.0;

	for (int i = 0; i < total; i++)
		seen[byte_of(values[i], byte)]++;
	for (int value = 0; value < 256; value++) {
		chi2 += (seen[value] - mean) * (seen[value] - mean) / mean;
		for (int bit = 0; bit < 8; bit++)
			ones[bit] += value >> bit & 1 ? seen[value] : 0;
	}
	for (int bit = 0; bit < 8; bit++)
		if (!is_likely(ones[bit], total, 0.5))
			die("bit %d is set in %d of %d IDs", byte * 8 + bit,
			    ones[bit], total);
	/*
	 * There are 255 degrees of freedom. A counter would spread too evenly.
	 */
	if (chi2 < 130 || chi2 > 440)
		die("byte %d has a chi-square of %.0f", byte, chi2);
}

/* Looks for a random byte that is used again in the same ID or the next. */
static void check_reuse(const int64_t *values, int total, int byte)
{
	for (int other = byte + 1; other < 10; other++) {
		int same = 0;

		for (int i = 0; i < total - 1; i++)
			same += byte_of(values[i], byte) ==
				byte_of(values[i + other / 5], other % 5);
		if (!is_likely(same, total - 1, 1.0 / 256))
			die("bytes %d and %d agree in %d of %d IDs", byte,
			    other, same, total);
	}
}

TEST_F(bits, are_even_and_fresh)
{
	int repeats = 0, total = variant->total;
	/* Chance gives this many repeats. A reused key would give hundreds. */
	double expected = (double)total * total / 2 / (1ULL << RANDOM_BITS);

	for (int byte = 0; byte < RANDOM_BITS / 8; byte++) {
		check_bias(self->values, total, byte);
		check_reuse(self->values, total, byte);
	}
	/* This call is made only because it sorts the values. */
	percentile(self->values, total, 0);
	for (int i = 1; i < total; i++)
		repeats += self->values[i] == self->values[i - 1];
	EXPECT_LE(repeats, (int)(2 + 8 * expected));
}

/* Besides the random bits, these two keep the IDs of two hosts apart. */
TEST(a_new_turn_starts_at_a_random_tiebreak_and_count)
{
	int tiebreaks[8] = {}, counts[8] = {}, copied[RANDOM_BITS] = {};
	int fd = open_device(DEV_UUID7, O_RDONLY);
	const int total = 512;
	struct id last = next_id(fd, 0), id;

	SKIP_UNLESS(in_guest(), "other programs take turns too");
	for (int i = 0; i < total; i++, last = id) {
		do
			id = next_id(fd, 0);
		while (id_ns(id) == id_ns(last));
		tiebreaks[(id.turn - 1) >> 4 & 7]++;
		ASSERT_LE(UUID7_WRITERS, id.count);
		counts[(id.count - UUID7_WRITERS) * 8 /
		       ((1 << COUNT_BITS) - UUID7_WRITERS)]++;
		for (int bit = 0; bit < RANDOM_BITS; bit++)
			copied[bit] += !((id.random >> bit ^ (id.turn - 1)) &
					 127);
	}
	for (int i = 0; i < 8; i++) {
		EXPECT_TRUE(is_likely(tiebreaks[i], total, 1.0 / 8));
		EXPECT_TRUE(is_likely(counts[i], total, 1.0 / 8));
	}
	for (int bit = 0; bit < RANDOM_BITS; bit++)
		EXPECT_TRUE(is_likely(copied[bit], total, 1.0 / 128));
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
