// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the fallback on a clock that the test controls. This program defines
 * clock_gettime() and ioctl() in place of libc's. Its ioctl() always fails, so
 * the library finds no module.
 */
#include <sys/ioctl.h>

#include "../harness/library.h"

#define START_MS 1700000000000ULL
#define IDS	 100000

static uint64_t now_ms = START_MS;
static int nested_calls_left;
static uuid7_t ids[IDS];

/*
 * A fill reads the clock while it holds a slot. With nested_calls_left set,
 * this calls the library again from there, as a signal handler could.
 */
int clock_gettime(clockid_t clock_id __attribute__((unused)),
		  struct timespec *tp)
{
	if (nested_calls_left) {
		uuid7_t *id = &ids[--nested_calls_left];

		require(!uuid7_fill(id, 1));
		require(before(*id, next()));
	}
	*tp = (struct timespec){ now_ms / 1000, now_ms % 1000 * 1000000 };
	return 0;
}

int ioctl(int fd __attribute__((unused)),
	  IOCTL_REQUEST request __attribute__((unused)), ...)
{
	errno = ENOTTY;
	return -1;
}

TEST(rises_and_keeps_time_while_the_clock_stands_still)
{
	uuid7_t last = draw(NULL, next(), IDS);

	ASSERT_EQ(0, uuid7_fill(ids, IDS));
	for (int i = 0; i < IDS; last = ids[i++])
		ASSERT_TRUE(before(last, ids[i]));
	EXPECT_EQ(START_MS, ms_of(last));
}

TEST(holds_still_after_a_step_back)
{
	uuid7_t last = next();
	pid_t child;

	now_ms -= 11000;
	last = draw(NULL, last, 1000);
	EXPECT_EQ(START_MS, ms_of(last));
	child = fork();
	if (!child)
		_exit(!before(last, next()));
	EXPECT_EQ(0, reap(child));
	now_ms = START_MS + 1;
	EXPECT_EQ(now_ms, ms_of(next()));
}

TEST(never_waits_though_every_slot_is_taken)
{
	nested_calls_left = 300;
	fill_one();
	for (int i = 1; i < 300; i++)
		EXPECT_TRUE(before(ids[i - 1], ids[i]));
}

static int by_random_bits(const void *a, const void *b)
{
	return memcmp((const char *)a + 11, (const char *)b + 11, 5);
}

/*
 * Checks the random bits of ids[]. By chance, we expect 0.005 pairs of equal
 * IDs, and each byte value 390 times, with a standard deviation of 20.
 */
static void check_random_bits(void)
{
	int repeats = 0, echoes = 0, seen[5][256] = { 0 };

	for (int i = 1; i < IDS; i++) {
		for (int byte = 0; byte < 5; byte++) {
			seen[byte][ids[i].bytes[11 + byte]]++;
			for (int other = 11; other < 16; other++)
				echoes += ids[i].bytes[11 + byte] ==
					  ids[i - 1].bytes[other];
		}
	}
	require(echoes < 25 * IDS / 256 * 11 / 10);
	for (int i = 0; i < 5 * 256; i++)
		require(seen[i / 256][i % 256] > 250 &&
			seen[i / 256][i % 256] < 550);
	qsort(ids, IDS, sizeof(ids[0]), by_random_bits);
	for (int i = 1; i < IDS; i++)
		repeats += !by_random_bits(&ids[i - 1], &ids[i]);
	require(repeats < 4);
}

TEST(next_uses_no_random_byte_twice)
{
	for (int i = 0; i < IDS; i++) {
		now_ms += i % 5000 == 0;
		ids[i] = next();
	}
	check_random_bits();
}

TEST(fill_uses_no_random_byte_twice)
{
	for (size_t done = 0, count = 1; done < IDS; done += count) {
		count = uuid7_min(count * 3 % 5003, IDS - done);
		ASSERT_EQ(0, uuid7_fill(&ids[done], count));
	}
	check_random_bits();
}

TEST_HARNESS_MAIN
