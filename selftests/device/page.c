// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the status page, UUID7_FILL_PREFETCH, and the timer that expires
 * prefetched IDs by changing the page's generation.
 */
#include "../harness/test.h"

static char buf[2 * UUID7_PREFETCH_MAX * UUID7_SIZE_RAW];

FIXTURE(status)
{
	int fd;
	int64_t hold_ns;
	const struct uuid7_status_page *page;
};

FIXTURE_SETUP(status)
{
	NEED_PREFETCH();
	self->fd = open_device(DEV_UUID7, O_RDONLY);
	self->hold_ns = get_info().hold_us * US;
	self->page = map_status(self->fd);
}

FIXTURE_TEARDOWN(status)
{
}

static long try_map(int fd, size_t len, int prot, int flags, off_t offset)
{
	return mmap(NULL, len, prot, flags, fd, offset) == MAP_FAILED ? -errno :
									0;
}

TEST_F(status, is_one_page_at_offset_0)
{
	int size = getpagesize();

	EXPECT_EQ(0, try_map(self->fd, 1, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL,
		  try_map(self->fd, size + 1, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL,
		  try_map(self->fd, size, PROT_READ, MAP_SHARED, size));
	EXPECT_EQ(MAP_FAILED,
		  mremap((void *)self->page, size, 2 * size, MREMAP_MAYMOVE));
}

TEST_F(status, cannot_be_made_writable)
{
	/* For a shared mapping of a read-only file, the VFS alone refuses. */
	void *private = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, self->fd, 0);
	const int prot = PROT_READ | PROT_WRITE;

	ASSERT_NE(MAP_FAILED, private);
	EXPECT_EQ(-EACCES, result(mprotect(private, 1, prot)));
	EXPECT_EQ(-EACCES, try_map(self->fd, 1, prot, MAP_SHARED, 0));
	EXPECT_EQ(-EPERM, try_map(self->fd, 1, prot, MAP_PRIVATE, 0));
	EXPECT_EQ(-EACCES, result(mprotect((void *)self->page, 1, prot)));
}

TEST_F(status, shows_nothing_but_its_two_words_and_the_window)
{
	const uint64_t *words = (const uint64_t *)self->page;
	const int window = UUID7_WINDOW_OFFSET / 8;
	const int window_end = window + sizeof(struct uuid7_window) / 8;

	ask_window(self->fd, UUID7_WRITER_NEW, &(struct uuid7_writer){});
	next_id(self->fd, UUID7_FILL_PREFETCH);
	for (int i = 0; i < getpagesize() / 8; i++)
		if (i != 0 && i != 16 && (i < window || i >= window_end))
			ASSERT_EQ(0, words[i]);
}

TEST_F(status, outlives_its_descriptor_and_follows_a_fork)
{
	int other = open_device(DEV_ULID, O_RDONLY);
	pid_t child;

	close(self->fd);
	child = spawn();
	if (!child) {
		uint64_t turn = next_id(other, 0).turn;

		_exit(turn > status_word(&self->page->turn));
	}
	EXPECT_EQ(0, reap(child));
}

/*
 * A prefetched batch must never have the newest turn. A program that saw that
 * turn on the page would take the batch for current, and could hand out its IDs
 * after later ones.
 */
TEST_F(status, a_prefetched_batch_is_in_order_but_never_the_newest)
{
	struct id last = {};

	for (int i = 0; i < 200; i++) {
		int count = 1 + i % 50;

		if (i >= 100)
			ask_window(self->fd, 0, &(struct uuid7_writer){});
		ASSERT_EQ(count, fill(self->fd, buf, count, UUID7_FORMAT_RAW,
				      i % 2 ? UUID7_FILL_PREFETCH : 0));
		check_filled(UUID7_FORMAT_RAW, buf, count, &last);
		if (i % 2)
			ASSERT_LT(last.turn, status_word(&self->page->turn));
	}
}

TEST_F(status, a_prefetch_is_at_most_one_range)
{
	struct id first, last = {};

	EXPECT_EQ(UUID7_PREFETCH_MAX,
		  fill(self->fd, buf, 2 * UUID7_PREFETCH_MAX, UUID7_FORMAT_RAW,
		       UUID7_FILL_PREFETCH));
	ASSERT_EQ(0, set_mode(self->fd, UUID7_FORMAT_RAW, UUID7_FILL_PREFETCH));
	EXPECT_EQ(UUID7_PREFETCH_MAX,
		  check_rising(UUID7_FORMAT_RAW, buf,
			       read(self->fd, buf, sizeof(buf)), &last));
	decode(UUID7_FORMAT_RAW, buf, &first);
	EXPECT_EQ(first.turn, last.turn);
}

/* A timer may be very late now and then, so this checks the median. */
TEST_F(status, every_prefetch_expires)
{
	int64_t late[9];

	for (size_t i = 0; i < ARRAY_SIZE(late); i++) {
		uint64_t generation = status_word(&self->page->generation);
		int64_t start;

		next_id(self->fd,
			UUID7_FILL_PREFETCH | (i & UUID7_FILL_FILE_ORDER));
		start = mono_ns();
		await(status_word(&self->page->generation) != generation);
		late[i] = mono_ns() - start - self->hold_ns;
	}
	EXPECT_LT(percentile(late, ARRAY_SIZE(late), 50), 100 * MS);
}

TEST_F(status, an_idle_host_runs_no_timer)
{
	uint64_t generation;

	SKIP_UNLESS(in_guest(), "another program may be prefetching");
	sleep_ns(self->hold_ns + 50 * MS);
	generation = status_word(&self->page->generation);
	next_id(self->fd, UUID7_FILL_PREFETCH);
	await(status_word(&self->page->generation) != generation);
	/* Plain requests do not start it again, either. */
	next_id(self->fd, 0);
	next_id(self->fd, UUID7_FILL_FILE_ORDER);
	sleep_ns(self->hold_ns + 100 * MS);
	EXPECT_EQ(generation + 1, status_word(&self->page->generation));
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
