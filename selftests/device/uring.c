// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests reads through io_uring. A read completes while it is being submitted,
 * or, if it must wait for Snowflakes, waits by poll. In neither case may
 * io_uring start a worker thread, which we would see as a second thread of the
 * process.
 */
#include <poll.h>

#include "../harness/ring.h"
#include "../harness/formats.h"

#define BUF_SIZE (UUID7_PREFETCH_MAX * RECORD_MAX)

static struct io_uring ring;
static char *buf;

static int threads(void)
{
	return get_number("/proc/self/status", "Threads:");
}

static bool start_ring(unsigned int flags)
{
	/* Linux 6.1 registers only anonymous memory. */
	buf = mmap(NULL, BUF_SIZE, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(buf != MAP_FAILED);
	if (!has_rings())
		return false;
	require(!io_uring_queue_init(64, &ring, flags));
	return true;
}

#define NEED_RING(flags) SKIP_UNLESS(start_ring(flags), "io_uring is refused")

TEST_F(each_format, reads_inline)
{
	enum {
		PLAIN,
		REGISTERED,
		VECTORED
	};
	struct iovec whole, halves[2];

	NEED_RING(0);
	whole = (struct iovec){ buf, BUF_SIZE };
	ASSERT_EQ(0, io_uring_register_buffers(&ring, &whole, 1));
	for (int i = 0; i < 6; i++) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&ring);
		long count = i < 3 ? 1 : 4000, len = count * self->size;

		halves[0] = (struct iovec){ buf + 1, 5 };
		halves[1] = (struct iovec){ buf + 6, len - 5 };
		if (i % 3 == PLAIN)
			io_uring_prep_read(sqe, self->fd, buf + 1, len, 0);
		else if (i % 3 == REGISTERED)
			io_uring_prep_read_fixed(sqe, self->fd, buf + 1, len, 0,
						 0);
		else
			io_uring_prep_readv(sqe, self->fd, halves, 2, 0);
		ASSERT_EQ(1, io_uring_submit(&ring));
		if (!is_snowflake_format(self->format))
			EXPECT_EQ(1, io_uring_cq_ready(&ring));
		len = ring_reap(&ring);
		EXPECT_GE(count, check_rising(self->format, buf + 1, len,
					      &self->last));
	}
	EXPECT_EQ(1, threads());
}

TEST(a_prefetch_is_never_cut_short)
{
	int fd, flags = UUID7_FILL_PREFETCH | UUID7_FILL_FILE_ORDER;
	const int len = UUID7_PREFETCH_MAX * UUID7_SIZE_RAW;
	struct id last = {};

	NEED_PREFETCH();
	NEED_RING(0);
	fd = open_format(UUID7_FORMAT_RAW, flags);
	for (int i = 0; i < 20; i++) {
		ring_submit_read(&ring, fd, buf, len, 0);
		ASSERT_EQ(1, io_uring_cq_ready(&ring));
		ASSERT_EQ(len, ring_reap(&ring));
		check_rising(UUID7_FORMAT_RAW, buf, len, &last);
	}
	EXPECT_EQ(1, threads());
}

TEST(small_reads_go_through_the_partial_record)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);

	NEED_RING(0);
	ring_submit_read(&ring, fd, buf, 10, 0);
	ASSERT_EQ(10, ring_reap(&ring));
	ring_submit_read(&ring, fd, buf + 10, 1000, 0);
	ASSERT_EQ(27, ring_reap(&ring));
	check_rising(UUID7_FORMAT_TEXT, buf, 37, &(struct id){});
	EXPECT_EQ(1, threads());
}

TEST(a_bad_page_gives_whole_records_or_efault)
{
	char *edge = map_before_edge(100, PROT_NONE);
	int fd = open_device(DEV_UUID7, O_RDONLY);

	NEED_RING(0);
	ring_submit_read(&ring, fd, edge, 1000, 0);
	EXPECT_EQ(74, ring_reap(&ring));
	ring_submit_read(&ring, fd, edge + 74, 1000, 0);
	EXPECT_EQ(-EFAULT, ring_reap(&ring));
}

TEST(sqpoll_reads_on_its_one_thread)
{
	int fd = open_format(UUID7_FORMAT_RAW, UUID7_FILL_FILE_ORDER);
	struct id last = {};

	NEED_RING(IORING_SETUP_SQPOLL);
	for (int i = 0; i < 10; i++) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&ring);

		io_uring_prep_read(sqe, fd, buf, 16000, 0);
		ASSERT_LE(0, io_uring_submit(&ring));
		check_rising(UUID7_FORMAT_RAW, buf, ring_reap(&ring), &last);
	}
	EXPECT_EQ(2, threads());
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
