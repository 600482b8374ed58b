// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that an unprivileged user cannot stall others by flooding every CPU
 * with prefetches and with reads of two gigabytes. Other tasks must still run,
 * and get IDs with the true time.
 */
#include <sys/uio.h>

#include "../harness/faults.h"

#define FLOODERS_MAX 16
#define HOLD_US	     50

FIXTURE_LOADED_WITH(flood, "hold_us=50 " DEFAULT_PARAMETERS)
{
	int rounds;
};

VARIANT(flood, quick, 15);
VARIANT(flood, slow, 100);

static void __attribute__((noreturn)) flood(bool huge, atomic_int *started)
{
	static char buf[2 << 20];
	int fd = open_format(UUID7_FORMAT_RAW, 0);
	struct iovec vec[1000];

	for (size_t i = 0; i < ARRAY_SIZE(vec); i++)
		vec[i] = (struct iovec){ buf, sizeof(buf) };
	++*started;
	for (;;)
		require((huge ? readv(fd, vec, ARRAY_SIZE(vec)) :
				fill(fd, buf, 1, UUID7_FORMAT_RAW,
				     UUID7_FILL_PREFETCH)) > 0);
}

static pid_t start_flooder(int nth, atomic_int *started)
{
	pid_t pid = spawn();

	if (!pid) {
		pin(nth / 2);
		drop_root();
		flood(nth % 2, started);
	}
	return pid;
}

TEST_F(flood, stalls_nobody)
{
	int flooders = MIN(2 * cpu_count(), FLOODERS_MAX);
	atomic_int *started = map_shared(sizeof(*started));
	struct load *load = load_start(LOAD_ALL);
	int fd = open_device(DEV_UUID7, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	int64_t delays[variant->rounds], start = mono_ns();
	uint64_t fired = status_word(&page->generation);
	pid_t pids[FLOODERS_MAX];

	for (int i = 0; i < flooders; i++)
		pids[i] = start_flooder(i, started);
	await(*started == flooders);
	for (int i = 0; i < variant->rounds; i++) {
		int64_t before = mono_ns(), ns;

		pin(i);
		sleep_ns(MS);
		ns = id_ns(next_id(fd, 0));
		delays[i] = mono_ns() - before;
		ASSERT_LE(ns, wall_ns() + 10 * US);
	}
	load_run(load, variant->rounds);
	for (int i = 0; i < flooders; i++)
		end_child(pids[i]);

	/* A read that kept its CPU would take seconds even on fast hardware. */
	EXPECT_LT(percentile(delays, variant->rounds, 50), 300 * MS);
	/* The timer fires at most once per hold_us, however many prefetch. */
	fired = status_word(&page->generation) - fired;
	EXPECT_LT(0, fired);
	EXPECT_LE(fired, 2 + (mono_ns() - start) / (HOLD_US * US));
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
