// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the choice of back end and transport in a chroot and under seccomp.
 */
#include <sys/prctl.h>
#include <sys/stat.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "../harness/library.h"

#define CLOCKSOURCE "/sys/devices/system/clocksource/clocksource0/"

static void install(struct sock_filter *code, size_t length)
{
	struct sock_fprog program = { length, code };

	require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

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

	install(code, ARRAY_SIZE(code));
}

static void filter_io_uring(unsigned int action)
{
	filter(SYS_io_uring_setup, SYS_io_uring_register, action);
}

static bool hide_module(void)
{
	return !module_loaded() || enter_empty_root();
}

static bool backend_is(unsigned int expected, int expected_reason)
{
	unsigned int backend = 0;
	int reason = 1;

	require(!CALL(uuid7_backend(&backend, &reason)));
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
	require(!fchdir(root) && !chroot("."));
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

/*
 * Checks that the library falls back if /dev/uuid7 is this other kind of file.
 */
static void check_impostor(mode_t type, dev_t number)
{
	char path[] = "/tmp/uuid7-root-XXXXXX";
	int fd;

	require(mkdtemp(path) && !chroot(path) && !mkdir("/dev", 0755));
	require(!mknod("/dev/uuid7", type | 0444, number));
	warm(NULL);
	require(backend_is(UUID7_BACKEND_PROCESS, -ENOTTY));
	require(uuid7_open(UUID7_FORMAT_RAW, 0, &fd) == -ENOTTY);
}

static dev_t number_of(const char *device)
{
	struct stat st;

	require(!stat(device, &st));
	return st.st_rdev;
}

TEST(a_plain_file_is_not_the_device)
{
	NEED_GUEST();
	check_impostor(S_IFREG, 0);
}

TEST(a_fifo_is_not_the_device)
{
	NEED_GUEST();
	check_impostor(S_IFIFO, 0);
}

TEST(another_driver_is_not_the_device)
{
	NEED_GUEST();
	check_impostor(S_IFCHR, number_of("/dev/urandom"));
}

/* A container can see this if it was started before the module was reloaded. */
TEST(the_snowflake_device_is_not_the_device)
{
	NEED_GUEST();
	check_impostor(S_IFCHR, number_of("/dev/snowflake"));
}

TEST(a_stream_names_what_kept_the_status_page_away)
{
	struct uuid7_stream *stream;
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args[3])),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, MAP_SHARED, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	NEED_MODULE();
	install(code, ARRAY_SIZE(code));
	stream = open_stream(0);
	draw(stream, warm(NULL), 1000);
	EXPECT_TRUE(transport_is(stream, UUID7_TRANSPORT_IOCTL, -EACCES));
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

/* Makes any system call fatal unless the manual lists it as needed. */
static void allow_only_what_the_manual_lists(void)
{
	static const unsigned int allowed[] = {
		SYS_openat,	SYS_ioctl,    SYS_fcntl,   SYS_close,
		SYS_mmap,	SYS_munmap,   SYS_madvise, SYS_clock_gettime,
		SYS_exit_group, SYS_pwrite64, /* these two are the test's own */
	};
	struct sock_filter code[ARRAY_SIZE(allowed) + 3] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		[ARRAY_SIZE(allowed) + 1] = BPF_STMT(BPF_RET | BPF_K,
						     SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	for (size_t i = 0; i < ARRAY_SIZE(allowed); i++)
		code[i + 1] = (struct sock_filter)BPF_JUMP(
			BPF_JMP | BPF_JEQ | BPF_K, allowed[i],
			ARRAY_SIZE(allowed) - i, 0);
	install(code, ARRAY_SIZE(code));
}

TEST(the_listed_system_calls_suffice_through_a_change_of_clock_source)
{
	char was[32], others[128];
	pid_t child;
	int fd;

	NEED_GUEST();
	NEED(windows_are_on(), "the module and a fine clock");
	get_text(CLOCKSOURCE "available_clocksource", others, sizeof(others));
	NEED(strstr(others, "acpi_pm"), "a clock source with no vDSO");
	ASSERT_LT(0, get_text(CLOCKSOURCE "current_clocksource", was,
			      sizeof(was)));
	fd = open_device(CLOCKSOURCE "current_clocksource", O_WRONLY);
	child = spawn();
	if (!child) {
		uuid7_t last;

		allow_only_what_the_manual_lists();
		do
			last = next();
		while (!is_from_window(last));
		require(pwrite(fd, "acpi_pm", 7, 0) == 7);
		close_from(STDERR_FILENO + 1);
		_exit(is_from_window(draw(NULL, last, 1000)));
	}
	EXPECT_EQ(0, reap(child));
	EXPECT_FALSE(windows_are_on());
	EXPECT_EQ(0, put_text(CLOCKSOURCE "current_clocksource", was));
}

TEST(ids_for_a_past_time_need_no_madvise)
{
	uuid7_t id;

	filter(SYS_madvise, SYS_madvise, SECCOMP_RET_KILL_PROCESS);
	EXPECT_EQ(0, CALL(uuid7_at(0, &id, 1)));
}

/* It must fail, because its IDs would have no random bits. */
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
