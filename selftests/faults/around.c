// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the module under load while CPUs go offline and memory runs short. Most
 * tests first set the clock back. Otherwise the advancing clock would end each
 * CPU's cached turn and put IDs in order, which would hide a mistake.
 */
#include <sched.h>

#include "../harness/faults.h"

#define HOG_STEP  (4 << 20)
#define SPARE_KIB (24 << 10)

FIXTURE_LOADED_WITH(around, LONG_HOLD)
{
	int rounds;
};

VARIANT(around, quick, 1);
VARIANT(around, slow, 10);

static struct load *start_behind_the_clock(void)
{
	struct load *load = load_start(LOAD_ALL);

	step_clock(-HOUR);
	return load;
}

TEST_F(around, cpus_go_offline_and_return)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	struct load *load;

	SKIP_UNLESS(cpu_count() > 1 && set_online(1, true),
		    "no CPU can be taken offline");
	load = start_behind_the_clock();
	for (int i = 0; i < variant->rounds; i++) {
		int cpu = 1 + i % (cpu_count() - 1);
		struct id floor = id_at(wall_ns() + (i + 2) * HOUR);

		/* Take the CPU offline with a cached turn, then set a floor. */
		pin(cpu);
		next_id(fd, UUID7_FILL_FILE_ORDER);
		ASSERT_TRUE(set_online(cpu, false));
		ASSERT_EQ(0, set_floor(floor));
		checker_set_floor(load->checker, floor);
		load_run(load, 20);
		ASSERT_TRUE(set_online(cpu, true));
		pin(cpu);
		ASSERT_TRUE(
			id_before(floor, next_id(fd, UUID7_FILL_FILE_ORDER)));
		load_run(load, 20);
	}
	load_stop(load);
}

/* The module compares the clock of each CPU that returns with the others'. */
TEST_F(around, windows_outlast_a_cpu)
{
	struct load *load;

	NEED_WINDOWS();
	SKIP_UNLESS(cpu_count() > 1 && set_online(1, true),
		    "no CPU can be taken offline");
	load = load_start(LOAD_ALL);
	for (int i = 0; i < 2 * variant->rounds; i++) {
		ASSERT_TRUE(set_online(1 + i / 2 % (cpu_count() - 1), i % 2));
		await(load_run_in_windows(load, 20));
	}
	load_stop(load);
}

TEST_F(around, a_timer_outlives_its_cpu)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	uint64_t generation = status_word(&page->generation);

	SKIP_UNLESS(cpu_count() > 1 && set_online(1, true),
		    "no CPU can be taken offline");
	pin(1);
	next_id(fd, UUID7_FILL_PREFETCH);
	ASSERT_TRUE(set_online(1, false));
	await(status_word(&page->generation) != generation);
}

TEST_F(around, callers_are_moved_in_mid_request)
{
	struct load *load = load_start(LOAD_ALL | LOAD_UNPINNED);
	uint64_t seed = 1;

	for (int i = 0; i < 200 * variant->rounds; i++) {
		pid_t pid = load->callers[pick(&seed, load->size)].pid;
		cpu_set_t one;

		/* Windows are open until this step, halfway through. */
		if (i == 100 * variant->rounds)
			step_clock(-HOUR);
		CPU_ZERO(&one);
		CPU_SET(cpu_number(pick(&seed, cpu_count())), &one);
		ASSERT_EQ(0, sched_setaffinity(pid, sizeof(one), &one));
		if (i % 20 == 0)
			load_run(load, 1);
	}
	load_stop(load);
}

/* Takes enough memory to make the kernel reclaim, but not to run out. */
static void hog_memory(int most_steps)
{
	while (most_steps-- &&
	       get_number("/proc/meminfo", "MemAvailable:") > SPARE_KIB)
		require(mmap(NULL, HOG_STEP, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
			     0) != MAP_FAILED);
}

TEST_F(around, memory_runs_short)
{
	static char buf[4096 * UUID7_SIZE_RAW]
		__attribute__((aligned(1 << 16)));
	struct load *load = start_behind_the_clock();
	int fd = open_device(DEV_UUID7, O_RDONLY);

	hog_memory(variant->rounds > 1 ? INT32_MAX : 16);
	for (int i = 0; i < 4 * variant->rounds; i++) {
		struct call call = call_begin(load->checker, LOAD_MAX,
					      HOST_ORDER);

		/*
		 * Make the module take a page fault on each page that it
		 * writes.
		 */
		ASSERT_EQ(0, madvise(buf, sizeof(buf), MADV_DONTNEED));
		ASSERT_EQ(4096, fill(fd, buf, 4096, UUID7_FORMAT_RAW, 0));
		call_end(&call, UUID7_FORMAT_RAW, buf, 4096);
		/*
		 * Compaction, if the kernel has it, moves the callers' pages.
		 */
		put_text("/proc/sys/vm/compact_memory", "1");
		load_run(load, 5);
	}
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
