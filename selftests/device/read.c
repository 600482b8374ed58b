// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the devices as files. read() returns whole records if at least one
 * fits, and a smaller read returns one record in parts. readv, poll, splice and
 * sendfile must behave in the same way.
 */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "../harness/formats.h"

static const struct {
	const char *path;
	int format;
} devices[] = {
	{ DEV_UUID7, UUID7_FORMAT_TEXT },
	{ DEV_ULID, UUID7_FORMAT_ULID },
	{ DEV_SNOWFLAKE, UUID7_FORMAT_DECIMAL },
};

static char buf[1 << 16];

TEST(each_device_has_its_default_format)
{
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		int fd = open_device(devices[i].path, O_RDONLY);

		NEED_FORMAT(devices[i].format);
		check_rising(devices[i].format, buf, read(fd, buf, 1000),
			     &(struct id){});
	}
}

TEST(everyone_may_read)
{
	struct stat st;

	SKIP_UNLESS(in_guest(), "udev may have changed the mode");
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		ASSERT_EQ(0, stat(devices[i].path, &st));
		EXPECT_EQ(S_IFCHR | 0444, st.st_mode);
	}
}

TEST(devices_are_not_seekable)
{
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		int fd = open_device(devices[i].path, O_RDONLY);

		EXPECT_EQ(-ESPIPE, result(lseek(fd, 0, SEEK_CUR)));
		EXPECT_EQ(-ESPIPE, result(pread(fd, buf, 100, 0)));
	}
}

TEST(each_open_file_has_its_own_partial_record)
{
	int one = open_device(DEV_UUID7, O_RDONLY);
	int other = open_device(DEV_UUID7, O_RDONLY);

	ASSERT_EQ(5, read(one, buf, 5));
	ASSERT_EQ(37, read(other, buf + 37, 37));
	ASSERT_EQ(32, read(one, buf + 5, 100));
	check_rising(UUID7_FORMAT_TEXT, buf, 74, &(struct id){});
}

TEST(fill_leaves_the_partial_record_alone)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);

	ASSERT_EQ(30, read(fd, buf, 30));
	ASSERT_EQ(1, fill(fd, buf + 37, 1, UUID7_FORMAT_TEXT, 0));
	ASSERT_EQ(7, read(fd, buf + 30, 100));
	check_rising(UUID7_FORMAT_TEXT, buf, 74, &(struct id){});
}

TEST(set_mode_drops_the_partial_record)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);

	ASSERT_EQ(5, read(fd, buf, 5));
	ASSERT_EQ(0, set_mode(fd, UUID7_FORMAT_ULID, 0));
	ASSERT_EQ(54, read(fd, buf, 54));
	check_rising(UUID7_FORMAT_ULID, buf, 54, &(struct id){});
}

TEST_F(each_format, gives_whole_records)
{
	const long lengths[] = { 0, 1, self->size - 1, 100, 4096, 60000 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		long room = self->size + lengths[i], len, count;

		memset(buf, POISON, room + 64);
		len = read(self->fd, buf, room);
		count = check_rising(self->format, buf, len, &self->last);
		ASSERT_LE(len, room);
		EXPECT_TRUE(is_poison(buf + len, room + 64 - len));
		if (!is_snowflake_format(self->format))
			EXPECT_EQ(room / self->size, count);
	}
}

TEST_F(each_format, small_reads_add_up_to_records)
{
	long whole = read(self->fd, buf, self->size);

	EXPECT_EQ(0, read(self->fd, buf, 0));
	for (long step = 1; step < whole; step++) {
		/* No read crosses from one record into the next. */
		for (long at = 0; at < whole; at += step)
			ASSERT_EQ(MIN(step, whole - at),
				  read(self->fd, buf + at, step));
		check_rising(self->format, buf, whole, &self->last);
	}
	/* A large read, too, ends with the partial record. */
	ASSERT_EQ(3, read(self->fd, buf, 3));
	ASSERT_EQ(whole - 3, read(self->fd, buf + 3, 4096));
	check_rising(self->format, buf, whole, &self->last);
}

TEST_F(each_format, readv_splits_records_anywhere)
{
	static const size_t pieces[] = { 1, 0, 7, 40, 3, 5000, 0, 2, 9000, 11 };
	struct iovec vec[ARRAY_SIZE(pieces)];
	static char joined[sizeof(buf)];
	size_t room = 0, at = 0;
	long len;

	memset(buf, POISON, sizeof(buf));
	/* A gap of one byte follows each piece. */
	for (size_t i = 0; i < ARRAY_SIZE(pieces); room += pieces[i++])
		vec[i] = (struct iovec){ buf + room + i, pieces[i] };
	len = readv(self->fd, vec, ARRAY_SIZE(vec));
	for (size_t i = 0; i < ARRAY_SIZE(pieces); at += pieces[i++]) {
		memcpy(joined + at, vec[i].iov_base, pieces[i]);
		EXPECT_TRUE(is_poison(buf + at + i + pieces[i], 1));
	}
	check_rising(self->format, joined, len, &self->last);
	if (!is_snowflake_format(self->format))
		EXPECT_EQ(room / self->size * self->size, len);
}

TEST_F(each_format, polls_as_readable)
{
	struct pollfd ready = { .fd = self->fd, .events = POLLIN | POLLOUT };
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0);

	ASSERT_EQ(1, poll(&ready, 1, PATIENCE / MS));
	EXPECT_EQ(POLLIN, ready.revents);
	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, self->fd, &event));
	EXPECT_EQ(1, epoll_wait(epoll, &event, 1, PATIENCE / MS));
}

TEST_F(each_format, splices_into_a_pipe)
{
	long len, whole = read(self->fd, buf, self->size);
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	len = splice(self->fd, NULL, ends[1], NULL, 3, 0);
	len += splice(self->fd, NULL, ends[1], NULL, 10000, 0);
	ASSERT_EQ(whole, len);
	len += splice(self->fd, NULL, ends[1], NULL, 10000, 0);
	len += sendfile(ends[1], self->fd, NULL, 10000);
	ASSERT_EQ(len, read(ends[0], buf, sizeof(buf)));
	EXPECT_LE(3, check_rising(self->format, buf, len, &self->last));
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
