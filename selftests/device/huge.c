// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that a request for gigabytes yields the CPU, stops at a signal and
 * allocates no memory. The buffer maps the same 2 MiB again and again, so it
 * needs little real memory. Only piece number MARKER has pages of its own. When
 * an ID appears there, we know that the request is under way.
 */
#include <limits.h>
#include <signal.h>
#include <sys/uio.h>

#include "../harness/test.h"

#define PIECE	 (2 << 20)
#define MARKER	 8
#define ONGOING	 LONG_MIN
#define FORMAT	 UUID7_FORMAT_HEX
#define SIZE	 UUID7_SIZE_HEX
#define FILL_LEN ((size_t)UUID7_FILL_MAX * SIZE)

FIXTURE(huge)
{
	pid_t child;
	size_t asked;
	atomic_long *written;
};

FIXTURE_VARIANT(huge)
{
	bool by_fill;
};

VARIANT(huge, read, false);
VARIANT(huge, fill, true);

/*
 * Maps @len bytes in which every piece is the first piece of @memory, except
 * that piece number MARKER is the second.
 */
static char *map_pieces(int memory, size_t len)
{
	char *base = mmap(NULL, len, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	require(base != MAP_FAILED);
	for (size_t i = 0; i < len / PIECE; i++)
		require(mmap(base + i * PIECE, PIECE, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_FIXED, memory,
			     i == MARKER ? PIECE : 0) != MAP_FAILED);
	return base;
}

/*
 * Makes the huge request, and returns its length in bytes or a negative number.
 */
static long ask(bool by_fill, char *pieces)
{
	int fd = open_format(FORMAT, 0);
	struct iovec vec[1000];

	if (by_fill)
		return (long)fill(fd, pieces, UUID7_FILL_MAX, FORMAT, 0) * SIZE;
	for (size_t i = 0; i < ARRAY_SIZE(vec); i++)
		vec[i] = (struct iovec){ pieces + (i == MARKER ? i * PIECE : 0),
					 PIECE };
	return result(readv(fd, vec, ARRAY_SIZE(vec)));
}

/* Starts the request on the test's own CPU, and waits until it is under way. */
static void start(FIXTURE_DATA(huge) * self, bool by_fill)
{
	int memory = memfd_create("pieces", 0);
	char *pieces;

	require(!posix_fallocate(memory, 0, 2 * PIECE));
	pieces = map_pieces(memory, by_fill ? FILL_LEN : (MARKER + 1) * PIECE);
	self->asked = by_fill ? FILL_LEN : 1000UL * PIECE;
	*self->written = ONGOING;
	self->child = spawn();
	if (!self->child) {
		*self->written = ask(by_fill, pieces);
		_exit(0);
	}
	await(__atomic_load_n(&pieces[MARKER * PIECE], __ATOMIC_RELAXED));
}

FIXTURE_SETUP(huge)
{
	self->written = map_shared(sizeof(*self->written));
	catch_signal(SIGUSR1);
	pin(0);
}

FIXTURE_TEARDOWN(huge)
{
}

TEST_F(huge, yields_and_stops_at_a_signal)
{
	start(self, variant->by_fill);
	ASSERT_EQ(ONGOING, atomic_load(self->written));
	ASSERT_EQ(0, kill(self->child, SIGUSR1));
	ASSERT_EQ(0, reap(self->child));
	EXPECT_LE(MARKER * PIECE, atomic_load(self->written));
	EXPECT_GT(self->asked - PIECE, atomic_load(self->written));
	EXPECT_EQ(0, *self->written % SIZE);
}

/* Returns the memory that is not free, not a process's and not a cache. */
static int64_t kernel_kib(void)
{
	static const char *const others[] = { "MemFree:", "Buffers:", "Cached:",
					      "AnonPages:", "SReclaimable:" };
	int64_t kib = get_number("/proc/meminfo", "MemTotal:");

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		kib -= get_number("/proc/meminfo", others[i]);
	return kib;
}

TEST_F(huge, takes_no_memory)
{
	/* The limit is a quarter of what is written before the marker. */
	const int64_t limit_kib = MARKER * PIECE / 4 / 1024;
	int64_t grown_kib = INT64_MAX;

	/* Other programs allocate too, so one try under the limit is enough. */
	for (int try = 0; try < 8 && grown_kib >= limit_kib; try++) {
		int64_t before = kernel_kib();

		start(self, variant->by_fill);
		grown_kib = kernel_kib() - before;
		end_child(self->child);
	}
	EXPECT_LT(grown_kib, limit_kib);
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
