// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the errno of each kind of invalid request. Each case starts from a
 * request that is shown to work, and changes one thing. None of these could
 * harm the host if the module accepted it. The errors of the administrator's
 * ioctls are tested in the faults suite.
 */
#include <termios.h>

#include "../harness/test.h"

#define NO_SUCH_FLAG (UUID7_FILL_NOWAIT << 1)

static char buf[256];

FIXTURE(asking)
{
	int fd;
	struct uuid7_fill_args args;
};

FIXTURE_VARIANT(asking)
{
	const char *path;
	int format, foreign_format;
};

VARIANT(asking, uuid7, DEV_UUID7, UUID7_FORMAT_TEXT, UUID7_FORMAT_U64);
VARIANT(asking, snowflake, DEV_SNOWFLAKE, UUID7_FORMAT_U64, UUID7_FORMAT_ULID);

static int call(int fd, unsigned long command, void *arg)
{
	return result(ioctl(fd, command, arg));
}

FIXTURE_SETUP(asking)
{
	NEED_FORMAT(variant->format);
	self->fd = open_device(variant->path, O_RDONLY);
	self->args = (struct uuid7_fill_args){
		.addr = (uintptr_t)buf,
		.count = 1,
		.format = variant->format,
	};
	ASSERT_EQ(1, call(self->fd, UUID7_IOC_FILL, &self->args));
	ASSERT_EQ(0, set_mode(self->fd, variant->format, 0));
	memset(buf, POISON, sizeof(buf));
}

/* A refused request must write nothing, and leave the mode as it was. */
FIXTURE_TEARDOWN(asking)
{
	long size = record_size(variant->format);

	EXPECT_TRUE(is_poison(buf, sizeof(buf)));
	EXPECT_EQ(size, read(self->fd, buf, size + 1));
}

/* Makes the fixture's valid request with one field changed. */
#define FILL_WITH(field, value)                            \
	({                                                 \
		struct uuid7_fill_args args_ = self->args; \
		args_.field = (value);                     \
		call(self->fd, UUID7_IOC_FILL, &args_);    \
	})

TEST_F(asking, fill_with_a_bad_field)
{
	EXPECT_EQ(-EINVAL, FILL_WITH(format, FORMATS));
	EXPECT_EQ(-EINVAL, FILL_WITH(format, 256 + variant->format));
	EXPECT_EQ(-EINVAL, FILL_WITH(format, UINT32_MAX));
	EXPECT_EQ(-EINVAL, FILL_WITH(format, variant->foreign_format));
	EXPECT_EQ(-EINVAL, FILL_WITH(flags, NO_SUCH_FLAG));
	EXPECT_EQ(-EINVAL, FILL_WITH(flags, 1U << 31));
	EXPECT_EQ(-EINVAL, FILL_WITH(reserved, 1));
	EXPECT_EQ(-E2BIG, FILL_WITH(count, UUID7_FILL_MAX + 1));
	EXPECT_EQ(-E2BIG, FILL_WITH(count, UINT32_MAX));
}

TEST_F(asking, fill_with_a_bad_address)
{
	EXPECT_EQ(-EFAULT, FILL_WITH(addr, 0));
	EXPECT_EQ(-EFAULT, FILL_WITH(addr, (uintptr_t)map_before_edge(0, -1)));
	EXPECT_EQ(-EFAULT,
		  FILL_WITH(addr, (uintptr_t)map_before_edge(0, PROT_READ)));
	EXPECT_EQ(-EFAULT, FILL_WITH(addr, 0xffff888000001000));
	EXPECT_EQ(-EFAULT, FILL_WITH(addr, UINT64_MAX - 3));
	/*
	 * The upper 32 bits must count even if the caller is a 32-bit program.
	 */
	EXPECT_EQ(-EFAULT, FILL_WITH(addr, self->args.addr ^ 1ULL << 46));
}

TEST_F(asking, set_mode_with_a_bad_field)
{
	int other_format = variant->format ^ 1;

	EXPECT_EQ(-EINVAL, set_mode(self->fd, FORMATS, 0));
	EXPECT_EQ(-EINVAL, set_mode(self->fd, 256 + other_format, 0));
	EXPECT_EQ(-EINVAL, set_mode(self->fd, variant->foreign_format, 0));
	EXPECT_EQ(-EINVAL, set_mode(self->fd, other_format, NO_SUCH_FLAG));
}

TEST_F(asking, with_a_bad_pointer)
{
	char *cut_short = map_before_edge(4, PROT_NONE);

	EXPECT_EQ(-EFAULT, call(self->fd, UUID7_IOC_FILL, NULL));
	EXPECT_EQ(-EFAULT, call(self->fd, UUID7_IOC_FILL, cut_short));
	EXPECT_EQ(-EFAULT, call(self->fd, UUID7_IOC_SET_MODE, NULL));
	EXPECT_EQ(-EFAULT, call(self->fd, UUID7_IOC_SET_MODE, cut_short));
	EXPECT_EQ(-EFAULT, call(self->fd, UUID7_IOC_INFO, NULL));
	EXPECT_EQ(-EFAULT, call(self->fd, UUID7_IOC_INFO, cut_short));
	EXPECT_EQ(-EFAULT, result(read(self->fd, cut_short + 4, 100)));
}

TEST_F(asking, with_an_unknown_command)
{
	const unsigned long commands[] = {
		TCGETS,
		_IO(UUID7_IOC_MAGIC, 0x7f),
		/* These differ from FILL in magic, size or direction. */
		_IOW(UUID7_IOC_MAGIC + 1, 0, struct uuid7_fill_args),
		_IOW(UUID7_IOC_MAGIC, 0, uint64_t),
		_IOWR(UUID7_IOC_MAGIC, 0, struct uuid7_fill_args),
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		EXPECT_EQ(-ENOTTY, call(self->fd, commands[i], &self->args));
}

TEST_F(asking, to_write)
{
	int fd = open(variant->path, O_RDWR);

	EXPECT_EQ(geteuid() ? -EACCES : -EINVAL,
		  result(fd < 0 ? fd : write(fd, "1\n", 2)));
}

TEST(snowflakes_take_no_flag_but_nowait)
{
	int fd = open_device(DEV_SNOWFLAKE, O_RDONLY);

	EXPECT_EQ(0, set_mode(fd, UUID7_FORMAT_U64, UUID7_FILL_NOWAIT));
	for (unsigned int flag = 1; flag < UUID7_FILL_NOWAIT; flag <<= 1) {
		EXPECT_EQ(-EINVAL, fill(fd, buf, 1, UUID7_FORMAT_U64, flag));
		EXPECT_EQ(-EINVAL, set_mode(fd, UUID7_FORMAT_U64, flag));
	}
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
