// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that the module cannot be unloaded while anything uses it, and that it
 * leaves no timer or memory behind.
 */
#include "../harness/ring.h"
#include "../harness/faults.h"

#define OPENERS 3

FIXTURE_LOADED_WITH(unload, DEFAULT_PARAMETERS);

TEST_F(unload, waits_for_a_file_of_any_device)
{
	static const char *const paths[] = { DEV_UUID7, DEV_ULID,
					     DEV_SNOWFLAKE };
	char buf[64];

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		int fd = open_device(paths[i], O_RDONLY);

		EXPECT_EQ(-EWOULDBLOCK, try_unload());
		EXPECT_LT(0, read(fd, buf, sizeof(buf)));
		close(fd);
	}
	ASSERT_EQ(0, try_unload());
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		EXPECT_EQ(-ENOENT, result(access(paths[i], F_OK)));
}

TEST_F(unload, waits_for_a_mapping)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	const struct uuid7_status_page *page = map_status(fd);
	struct id id = next_id(fd, 0);

	close(fd);
	ASSERT_EQ(-EWOULDBLOCK, try_unload());
	EXPECT_EQ(id.turn, status_word(&page->turn));
	ASSERT_EQ(0, munmap((void *)page, getpagesize()));
	EXPECT_EQ(0, try_unload());
}

TEST_F(unload, waits_for_a_ring)
{
	int fd = open_format(UUID7_FORMAT_U64, 0);
	struct io_uring ring;
	uint64_t id;

	/*
	 * The ring holds the file by registration, and then by a waiting read.
	 */
	ASSERT_EQ(0, io_uring_queue_init(2, &ring, 0));
	ASSERT_EQ(0, io_uring_register_files(&ring, &fd, 1));
	close(fd);
	EXPECT_EQ(-EWOULDBLOCK, try_unload());
	io_uring_queue_exit(&ring);
	reload("%s", "");

	grant_counting(UUID7_LAYOUT_MAX_UNIT_MS, 0);
	fd = open_format(UUID7_FORMAT_U64, 0);
	next_snowflake(fd);
	ASSERT_EQ(0, io_uring_queue_init(2, &ring, 0));
	ring_submit_read(&ring, fd, &id, sizeof(id), 0);
	close(fd);
	EXPECT_EQ(-EWOULDBLOCK, try_unload());
	EXPECT_EQ(0, io_uring_cq_ready(&ring));
	io_uring_queue_exit(&ring);
	unload();
}

/* A timer that outlived the module would bring the machine down. */
TEST_F(unload, stops_both_timers)
{
	const int64_t delay = 400 * MS;
	int fd, flakes;
	uint64_t id;

	reload("hold_us=%d", (int)(delay / US));
	fd = open_device(DEV_UUID7, O_RDONLY);
	flakes = open_device(DEV_SNOWFLAKE, O_RDONLY | O_NONBLOCK);
	grant_counting(delay / MS, 0);
	await(fill(flakes, &id, 1, UUID7_FORMAT_U64, 0) == -EAGAIN);
	next_id(fd, UUID7_FILL_PREFETCH);
	close(fd);
	close(flakes);
	ASSERT_EQ(0, try_unload());
	sleep_ns(delay + 50 * MS);
	EXPECT_EQ(0, try_load(""));
}

/* Takes a few IDs whenever the device is there. */
static void __attribute__((noreturn))
keep_opening(struct order_checker *checker, int account, atomic_int *served)
{
	int format = account ? UUID7_FORMAT_RAW : UUID7_FORMAT_U64;
	char buf[100 * UUID7_SIZE_RAW];

	for (;; sleep_ns(3 * MS)) {
		struct call call = call_begin(checker, account,
					      account ? HOST_ORDER :
							SNOWFLAKE_ORDER);
		int fd = open(account ? DEV_UUID7 : DEV_SNOWFLAKE, O_RDONLY);

		if (fd < 0) {
			require(errno == ENOENT || errno == ENODEV);
			continue;
		}
		call_end(&call, format, buf,
			 fill(fd, buf, 100, format,
			      account == 1 ? UUID7_FILL_PREFETCH : 0));
		close(fd);
		*served |= 1 << account;
	}
}

static int64_t held_kib(void)
{
	return get_number("/proc/meminfo", "SUnreclaim:") +
	       get_number("/proc/meminfo", "VmallocUsed:") +
	       get_number("/proc/meminfo", "Percpu:");
}

FIXTURE_LOADED_WITH(cycles, DEFAULT_PARAMETERS)
{
	int rounds;
};

VARIANT(cycles, quick, 5);
VARIANT(cycles, slow, 1000);

TEST_F(cycles, race_with_callers_and_keep_the_order)
{
	atomic_int *served = map_shared(sizeof(*served));
	struct order_checker *checker = checker_new();
	int64_t before = held_kib();
	pid_t openers[OPENERS];

	for (int i = 0; i < OPENERS; i++) {
		openers[i] = spawn();
		if (!openers[i])
			keep_opening(checker, i, served);
	}
	for (int i = 0; i < variant->rounds; i++) {
		reload(DEFAULT_PARAMETERS);
		*served = 0;
		await(*served == (1 << OPENERS) - 1);
	}
	for (int i = 0; i < OPENERS; i++)
		end_child(openers[i]);
	EXPECT_LT(variant->rounds, checker_audit(checker));
	/* A page lost at each of a thousand loads would show. */
	await(held_kib() - before < 3000);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
