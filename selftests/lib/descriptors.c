// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the library in programs that close its descriptors, reuse their
 * numbers, or run out of descriptors.
 */
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <liburing.h>

#include "own_files.h"

static __attribute__((constructor)) void start_clean(void)
{
	reload_module(LONG_HOLD " snowflake_node=1");
	close_from(FIRST_FREE);
}

static void live_as_daemon(struct uuid7_stream *stream, uuid7_t last)
{
	uint64_t snowflake;

	require(!daemon(0, 0));
	take_over_numbers();
	draw(NULL, last, 10000);
	large_fill();
	draw(stream, last, 10000);
	require(!module_loaded() || !uuid7_snowflake(&snowflake, 1, -1));
	uuid7_stream_close(stream);
	require(own_files_untouched());
}

TEST(daemon_closefrom_and_files_on_our_numbers)
{
	atomic_bool *passed = map_shared(sizeof(*passed));
	pid_t child;

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	child = fork();
	if (!child) {
		struct uuid7_stream *stream = open_stream(0);

		uuid7_snowflake(NULL, 0, 0);
		warm(stream);
		live_as_daemon(stream, warm(NULL));
		*passed = true;
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
	EXPECT_TRUE(atomic_load(passed));
}

TEST(closed_and_not_reused)
{
	uuid7_t last = warm(NULL);
	int descriptors = count_descriptors();

	close_from(FIRST_FREE);
	EXPECT_TRUE(before(last, large_fill()));
	EXPECT_EQ(descriptors, count_descriptors());
}

/* Opens @files others first, so that the device gets a new number each time. */
static int close_all_and_take_an_id(void *files)
{
	uuid7_t id;

	close_from(FIRST_FREE);
	for (intptr_t i = 0; i < (intptr_t)files; i++)
		require(dup(STDERR_FILENO) >= 0);
	return uuid7_fill(&id, 1);
}

TEST(tasks_that_share_memory_but_not_descriptors_leak_none)
{
	const size_t stack_size = 256 << 10;
	char *stack = map_shared(stack_size);
	int descriptors;
	uuid7_t last;

	NEED_MODULE();
	take_over_numbers();
	last = large_fill();
	descriptors = count_descriptors();
	for (intptr_t i = 0; i < 40; i++) {
		ASSERT_EQ(0, reap(clone(close_all_and_take_an_id,
					stack + stack_size, CLONE_VM | SIGCHLD,
					(void *)(i % (2 * OWN_FILES)))));
		if (i % 3)
			last = rising(last, (uuid7_t[]){ large_fill() }, 1);
	}
	EXPECT_EQ(descriptors, count_descriptors());
	EXPECT_TRUE(own_files_untouched());
}

/* /dev/urandom answers an unknown ioctl with EINVAL rather than ENOTTY. */
TEST(number_reused_for_another_device)
{
	uuid7_t last = warm(NULL);
	char byte;

	close_from(FIRST_FREE);
	ASSERT_EQ(FIRST_FREE, open("/dev/urandom", O_RDONLY));
	draw(NULL, last, 10000);
	large_fill();
	EXPECT_EQ(1, read(FIRST_FREE, &byte, 1));
}

static void check_stream(unsigned int flags, long draws)
{
	struct uuid7_stream *stream = open_stream(flags);
	unsigned int transport = transport_of(stream, NULL);
	uuid7_t last = warm(stream);

	take_over_numbers();
	/* Let a polling thread fall asleep, so that it has to be woken. */
	usleep(50000);
	draw(stream, last, draws);
	require(transport_of(stream, NULL) == transport);
	uuid7_stream_close(stream);
	require(own_files_untouched());
}

TEST(streams_reconnect)
{
	check_stream(0, 10000);
}

TEST(sqpoll_streams_reconnect)
{
	check_stream(UUID7_STREAM_SQPOLL, 10000);
}

TEST(ioctl_streams_reconnect)
{
	check_stream(UUID7_STREAM_NO_URING, 10000);
}

TEST(closing_a_stream_spares_reused_numbers)
{
	check_stream(UUID7_STREAM_SQPOLL, 0);
}

/*
 * The same device, and a ring, are the hardest to tell from the stream's own.
 */
TEST(numbers_reused_for_the_device_and_a_ring)
{
	struct uuid7_stream *stream = open_stream(0);
	uuid7_t last = warm(stream);
	struct io_uring ring;
	int fds[2];

	NEED(transport_of(stream, NULL) == UUID7_TRANSPORT_URING,
	     "the module and io_uring");
	close_from(FIRST_FREE);
	ASSERT_EQ(0, uuid7_open(UUID7_FORMAT_RAW, 0, &fds[0]));
	ASSERT_EQ(0, uuid7_open(UUID7_FORMAT_RAW, 0, &fds[1]));
	ASSERT_EQ(0, io_uring_queue_init(4, &ring, 0));
	draw(stream, last, 10000);
	uuid7_stream_close(stream);
	EXPECT_EQ(FD_CLOEXEC, fcntl(fds[0], F_GETFD));
	EXPECT_EQ(FD_CLOEXEC, fcntl(fds[1], F_GETFD));
	EXPECT_EQ(FD_CLOEXEC, fcntl(ring.ring_fd, F_GETFD));
}

TEST(all_are_close_on_exec_and_none_is_standard_input)
{
	int fd;

	NEED_MODULE();
	close(STDIN_FILENO);
	next();
	ASSERT_EQ(0, uuid7_snowflake(NULL, 0, 0));
	ASSERT_EQ(STDIN_FILENO, open("/dev/null", O_RDONLY));
	open_stream(0);
	for (fd = FIRST_FREE; fcntl(fd, F_GETFD) >= 0; fd++)
		EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	EXPECT_GE(fd, FIRST_FREE + 3);
}

static void limit_descriptors(rlim_t count)
{
	struct rlimit limit;

	require(!getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = count;
	require(!setrlimit(RLIMIT_NOFILE, &limit));
}

TEST(running_out_does_not_choose_the_fallback)
{
	uuid7_t id;

	limit_descriptors(0);
	EXPECT_EQ(module_loaded() ? -EMFILE : 0, CALL(uuid7_next(&id)));
	limit_descriptors(64);
	EXPECT_EQ(module_loaded(), backend() == UUID7_BACKEND_DEVICE);
}

TEST(streams_work_with_none_to_spare)
{
	struct uuid7_stream *stream;
	int reason;

	NEED_MODULE();
	ASSERT_EQ(0, uuid7_init(0));
	limit_descriptors(0);
	stream = open_stream(0);
	warm(stream);
	EXPECT_EQ(UUID7_TRANSPORT_IOCTL, transport_of(stream, &reason));
	EXPECT_EQ(-EMFILE, reason);
}

TEST_HARNESS_MAIN
