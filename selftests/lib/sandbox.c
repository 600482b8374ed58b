// SPDX-License-Identifier: GPL-2.0-only
/* The choice of back end and transport, in a chroot and under seccomp. */
#include <sys/prctl.h>
#include <sys/stat.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "helpers.h"

/* Applies @action to the system calls numbered @first to @last. */
static void filter(unsigned int first, unsigned int last, unsigned int action)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first, 0, 2),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, last, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(code), code };

	MUST(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	MUST(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

static void filter_io_uring(unsigned int action)
{
	filter(SYS_io_uring_setup, SYS_io_uring_register, action);
}

/* Enters a folder that is empty for good, as it has been removed. */
static bool enter_empty_root(void)
{
	char path[] = "/tmp/uuid7-root-XXXXXX";

	MUST(mkdtemp(path) && !chdir(path) && !rmdir(path));
	return !chroot(".");
}

static bool hide_module(void)
{
	return !module_loaded() || enter_empty_root();
}

static bool backend_is(unsigned int expected, int expected_reason)
{
	unsigned int backend = 0;
	int reason = 1;

	MUST(!CALL(uuid7_backend(&backend, &reason)));
	return backend == expected && reason == expected_reason;
}

static bool transport_is(struct uuid7_stream *stream, unsigned int expected,
			 int expected_reason)
{
	int reason = 1;

	return transport_of(stream, &reason) == expected &&
	       reason == expected_reason;
}

TEST(unknown_flags_are_refused)
{
	struct uuid7_stream *stream = (void *)&stream;
	int fd = 0;

	EXPECT_EQ(-EINVAL, uuid7_init(2));
	EXPECT_EQ(-EINVAL, uuid7_stream_open(&stream, 4));
	EXPECT_EQ(NULL, stream);
	EXPECT_EQ(-EINVAL,
		  uuid7_stream_open(&stream, UUID7_STREAM_SQPOLL |
						     UUID7_STREAM_NO_URING));
	EXPECT_EQ(-EINVAL, uuid7_open(UUID7_FORMAT_DECIMAL + 1, 0, &fd));
	EXPECT_EQ(-EINVAL, uuid7_open(UUID7_FORMAT_RAW, 8, &fd));
	EXPECT_EQ(-1, fd);
	uuid7_stream_close(NULL);
}

TEST(the_module_and_io_uring_come_first)
{
	NEED_GUEST();
	EXPECT_EQ(0, CALL(uuid7_init(UUID7_REQUIRE_DEVICE)));
	EXPECT_TRUE(backend_is(UUID7_BACKEND_DEVICE, 0));
	EXPECT_TRUE(transport_is(open_stream(0), UUID7_TRANSPORT_URING, 0));
	EXPECT_TRUE(transport_is(open_stream(UUID7_STREAM_SQPOLL),
				 UUID7_TRANSPORT_SQPOLL, 0));
	EXPECT_TRUE(transport_is(open_stream(UUID7_STREAM_NO_URING),
				 UUID7_TRANSPORT_IOCTL, 0));
}

TEST(without_the_module_it_falls_back_and_says_why)
{
	struct uuid7_stream *stream;
	uint64_t snowflake = 1;
	int fd;

	NEED(hide_module(), "root");
	stream = open_stream(UUID7_STREAM_SQPOLL);
	draw(stream, warm(NULL), 1000);
	EXPECT_TRUE(backend_is(UUID7_BACKEND_PROCESS, -ENOENT));
	EXPECT_TRUE(transport_is(stream, UUID7_TRANSPORT_PROCESS, -ENOENT));
	EXPECT_EQ(-ENOENT, CALL(uuid7_snowflake(&snowflake, 1, -1)));
	EXPECT_EQ(0, snowflake);
	EXPECT_EQ(-ENOENT, CALL(uuid7_open(UUID7_FORMAT_RAW, 0, &fd)));
}

static bool all_calls_fail(int err)
{
	struct uuid7_stream *stream;
	unsigned int backend;
	uuid7_t id;

	return CALL(uuid7_init(UUID7_REQUIRE_DEVICE)) == err &&
	       CALL(uuid7_init(0)) == err && CALL(uuid7_next(&id)) == err &&
	       CALL(uuid7_fill(&id, 1)) == err &&
	       CALL(uuid7_backend(&backend, NULL)) == err &&
	       CALL(uuid7_stream_open(&stream, 0)) == err;
}

TEST(the_fallback_can_be_forbidden)
{
	NEED(hide_module(), "root");
	EXPECT_TRUE(all_calls_fail(-ENOENT));
}

TEST(the_fallback_can_be_forbidden_after_use)
{
	struct uuid7_stream *stream;
	uuid7_t id;

	NEED(hide_module(), "root");
	stream = open_stream(0);
	warm(stream);
	EXPECT_TRUE(all_calls_fail(-ENOENT));
	EXPECT_EQ(-ENOENT, uuid7_stream_next(stream, &id));
}

/* Returns the old root, a descriptor for leave_root(). */
static int enter_root_for_now(void)
{
	int root = open("/", O_PATH);

	return enter_empty_root() ? root : -1;
}

static void leave_root(int root)
{
	MUST(!fchdir(root) && !chroot("."));
}

TEST(the_choice_is_made_once)
{
	int root = module_loaded() ? enter_root_for_now() : -1;

	NEED(root >= 0, "the module and root");
	next();
	leave_root(root);
	warm(NULL);
	EXPECT_TRUE(backend_is(UUID7_BACKEND_PROCESS, -ENOENT));
}

TEST(a_required_device_may_come_later)
{
	int root = module_loaded() ? enter_root_for_now() : -1;

	NEED(root >= 0, "the module and root");
	EXPECT_TRUE(all_calls_fail(-ENOENT));
	leave_root(root);
	warm(NULL);
	EXPECT_TRUE(backend_is(UUID7_BACKEND_DEVICE, 0));
}

TEST(another_file_under_the_name_is_not_trusted)
{
	char path[] = "/tmp/uuid7-root-XXXXXX";

	NEED_GUEST();
	ASSERT_TRUE(mkdtemp(path) && !chroot(path) && !mkdir("/dev", 0755));
	ASSERT_EQ(0, mknod("/dev/uuid7", S_IFREG | 0444, 0));
	warm(NULL);
	EXPECT_TRUE(backend_is(UUID7_BACKEND_PROCESS, -ENOTTY));
}

TEST(chroot_after_init)
{
	struct uuid7_stream *stream;
	uint64_t snowflake;

	NEED_MODULE();
	ASSERT_EQ(0, uuid7_init(0));
	ASSERT_EQ(0, uuid7_snowflake(NULL, 0, 0));
	NEED(enter_empty_root(), "root");
	stream = open_stream(0);
	draw(stream, warm(NULL), 10000);
	EXPECT_TRUE(backend_is(UUID7_BACKEND_DEVICE, 0));
	EXPECT_TRUE(transport_is(stream, UUID7_TRANSPORT_IOCTL, -ENOENT));
	EXPECT_NE(-ENOENT, uuid7_snowflake(&snowflake, 1, -1));
}

TEST(io_uring_refused)
{
	NEED_MODULE();
	filter_io_uring(SECCOMP_RET_ERRNO | EPERM);
	for (unsigned int flags = 0; flags <= UUID7_STREAM_SQPOLL; flags++) {
		struct uuid7_stream *stream = open_stream(flags);

		draw(stream, warm(stream), 10000);
		EXPECT_TRUE(
			transport_is(stream, UUID7_TRANSPORT_IOCTL, -EPERM));
	}
}

TEST(io_uring_refused_once_the_ring_is_in_use)
{
	struct uuid7_stream *stream = open_stream(0);
	uuid7_t last = warm(stream);

	NEED(transport_is(stream, UUID7_TRANSPORT_URING, 0),
	     "the module and io_uring");
	filter(SYS_io_uring_enter, SYS_io_uring_enter,
	       SECCOMP_RET_ERRNO | EPERM);
	draw(stream, last, 10000);
	EXPECT_TRUE(transport_is(stream, UUID7_TRANSPORT_IOCTL, -EPERM));
}

TEST(io_uring_kills)
{
	static uuid7_t ids[10000];

	filter_io_uring(SECCOMP_RET_KILL_PROCESS);
	draw(NULL, warm(NULL), 10000);
	EXPECT_EQ(0, uuid7_fill(ids, ARRAY_SIZE(ids)));
	draw(open_stream(UUID7_STREAM_NO_URING), ids[ARRAY_SIZE(ids) - 1],
	     10000);
}

/* libsodium would abort, or the IDs would have no random bits. */
TEST(without_getrandom_the_fallback_fails)
{
	static uuid7_t ids[1000];

	NEED(hide_module(), "root");
	filter(SYS_getrandom, SYS_getrandom, SECCOMP_RET_ERRNO | ENOSYS);
	EXPECT_EQ(-ENOSYS, CALL(uuid7_next(ids)));
	EXPECT_EQ(-ENOSYS, CALL(uuid7_fill(ids, ARRAY_SIZE(ids))));
	EXPECT_EQ(-ENOSYS, CALL(uuid7_at(0, ids, 1)));
}

TEST_HARNESS_MAIN
