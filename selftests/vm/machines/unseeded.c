// SPDX-License-Identifier: GPL-2.0-only
/*
 * No ID before the kernel's generator is ready. A boot is unseeded only once,
 * and the first caller that waits makes the kernel gather entropy, so the test
 * that waits comes last.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/uio.h>

#include <kselftest_harness.h>
#include <linux/uuid7.h>

static bool seeded(void)
{
	char byte;

	return getrandom(&byte, 1, GRND_NONBLOCK) == 1;
}

FIXTURE(unseeded)
{
	int blocking, nonblocking;
};

FIXTURE_SETUP(unseeded)
{
	if (!getenv("UUID7_GUEST"))
		SKIP(return, "needs a guest that has only just booted");
	ASSERT_FALSE(seeded());
	/* Unloading must stop the worker that watches for the seed. */
	ASSERT_EQ(0, system("/run/vm/module load"));
	self->blocking = open("/dev/uuid7", O_RDONLY);
	self->nonblocking = open("/dev/ulid", O_RDONLY | O_NONBLOCK);
	ASSERT_GE(self->blocking, 0);
	ASSERT_GE(self->nonblocking, 0);
}

FIXTURE_TEARDOWN(unseeded)
{
	close(self->blocking);
	close(self->nonblocking);
}

TEST_F(unseeded, callers_that_will_not_wait_get_eagain)
{
	char text[UUID7_SIZE_TEXT];
	struct iovec vector = { text, sizeof(text) };
	struct uuid7_fill_args fill = {
		.addr = (uintptr_t)text,
		.count = 1,
		.flags = UUID7_FILL_NOWAIT,
	};

	EXPECT_EQ(-1, read(self->nonblocking, text, sizeof(text)));
	EXPECT_EQ(EAGAIN, errno);
	EXPECT_EQ(-1, read(self->nonblocking, text, 1));
	EXPECT_EQ(EAGAIN, errno);
	EXPECT_EQ(-1, preadv2(self->blocking, &vector, 1, -1, RWF_NOWAIT));
	EXPECT_EQ(EAGAIN, errno);
	EXPECT_EQ(-1, ioctl(self->blocking, UUID7_IOC_FILL, &fill));
	EXPECT_EQ(EAGAIN, errno);
}

TEST_F(unseeded, poll_says_not_ready)
{
	struct pollfd watch = { self->blocking, POLLIN, 0 };

	EXPECT_EQ(0, poll(&watch, 1, 300));
	EXPECT_FALSE(seeded());
}

TEST_F(unseeded, a_reader_waits_for_the_seed_and_a_poller_wakes)
{
	struct pollfd watch = { self->nonblocking, POLLIN, 0 };
	char text[UUID7_SIZE_TEXT];
	pid_t reader = fork();
	int status = -1;

	ASSERT_GE(reader, 0);
	if (!reader) {
		/* Let the parent fall asleep in poll() first. */
		usleep(300000);
		if (seeded())
			_exit(1);
		if (read(self->blocking, text, sizeof(text)) != sizeof(text))
			_exit(2);
		_exit(seeded() ? 0 : 3);
	}
	/* Without a limit: poll() looks once more when its time is up. */
	EXPECT_EQ(1, poll(&watch, 1, -1));
	EXPECT_TRUE(seeded());
	EXPECT_EQ(UUID7_SIZE_ULID, read(self->nonblocking, text, sizeof(text)));
	EXPECT_EQ(reader, waitpid(reader, &status, 0));
	EXPECT_EQ(0, status);
}

TEST_HARNESS_MAIN
