// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that nobody, not even root, can write the status page. It also tests
 * that a floor, a reset or a grant needs both the host's CAP_SYS_ADMIN and a
 * descriptor that is open for writing.
 */
#include <glob.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "../harness/ring.h"
#include "../harness/faults.h"

#define COUNTERS \
	"/sys/class/misc/{uuid7,snowflake}/{ids,last_id,re*,turns,prefetches,waits}"

FIXTURE_LOADED_WITH(root, DEFAULT_PARAMETERS);

static void try_to_write(struct __test_metadata *_metadata, int fd, char *page)
{
	struct iovec from = { "\377", 1 }, to = { page + 7, 1 };
	int memory = open("/proc/self/mem", O_RDWR);
	struct io_uring ring;
	pid_t child;

	EXPECT_EQ(-EACCES, result(mprotect(page, 1, PROT_READ | PROT_WRITE)));
	/* A debugger writes this way, which ignores a mapping's protection. */
	EXPECT_EQ(-EIO, result(pwrite(memory, "\377", 1, (uintptr_t)page + 7)));
	EXPECT_GT(0, process_vm_writev(getpid(), &from, 1, &to, 1, 0));
	EXPECT_EQ(-EFAULT, result(read(fd, page, 100)));
	EXPECT_EQ(-EFAULT, fill(fd, page, 1, UUID7_FORMAT_RAW, 0));
	ASSERT_EQ(0, io_uring_queue_init(2, &ring, 0));
	EXPECT_GT(0, io_uring_register_buffers(&ring, &to, 1));
	EXPECT_GT(0, madvise(page, 1, MADV_REMOVE));
	child = spawn();
	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		page[7] = -1;
		_exit(0);
	}
	EXPECT_EQ(-SIGSEGV, reap(child));
}

TEST_F(root, cannot_write_the_status_page)
{
	static const int kinds[] = { MAP_SHARED, MAP_PRIVATE };
	struct load *load = load_start(LOAD_ALL);
	int fd = open_device(DEV_UUID7, O_RDWR);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct uuid7_status_page *page;
		uint64_t turn;

		EXPECT_EQ(MAP_FAILED, mmap(NULL, 1, PROT_READ | PROT_WRITE,
					   kinds[i], fd, 0));
		EXPECT_EQ(EPERM, errno);
		page = mmap(NULL, 1, PROT_READ, kinds[i], fd, 0);
		ASSERT_NE(MAP_FAILED, page);
		try_to_write(_metadata, fd, (char *)page);
		/* Dropping the mapping's page does not drop the module's. */
		EXPECT_EQ(0, madvise(page, 1, MADV_DONTNEED));
		turn = next_id(fd, 0).turn;
		EXPECT_LE(turn, status_word(&page->turn));
	}
	EXPECT_GT(MS, get_info().lead_ns);
	load_stop(load);
}

TEST_F(root, alone_reads_the_counters)
{
	struct stat st;
	glob_t files;

	ASSERT_EQ(0, glob(COUNTERS, GLOB_BRACE, NULL, &files));
	EXPECT_EQ(13, files.gl_pathc);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		ASSERT_EQ(0, stat(files.gl_pathv[i], &st));
		EXPECT_EQ(S_IFREG | 0400, st.st_mode);
	}
}

static void stay_root(void)
{
}

static void become_nobody(void)
{
	drop_root();
	require(open(DEV_UUID7, O_RDWR) < 0 && errno == EACCES);
}

static void drop_sys_admin(void)
{
	struct __user_cap_header_struct head = { _LINUX_CAPABILITY_VERSION_3,
						 0 };
	struct __user_cap_data_struct caps[2];

	require(!syscall(SYS_capget, &head, caps));
	caps[0].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	require(!syscall(SYS_capset, &head, caps));
}

/*
 * The process gets every capability in the namespace, and stays user 0 outside.
 */
static void enter_user_namespace(void)
{
	require(!unshare(CLONE_NEWUSER));
}

FIXTURE_LOADED_WITH(caller, DEFAULT_PARAMETERS)
{
	void (*become)(void);
	int open_flags, err;
};

VARIANT(caller, unprivileged, become_nobody, O_RDWR, EPERM);
VARIANT(caller, without_sys_admin, drop_sys_admin, O_RDWR, EPERM);
VARIANT(caller, user_namespace, enter_user_namespace, O_RDWR, EPERM);
VARIANT(caller, read_only_file, stay_root, O_RDONLY, EBADF);

/* The descriptor is opened by root and handed down, as to a container. */
TEST_F(caller, gets_ids_but_cannot_administer)
{
	struct uuid7_floor_args floor = floor_of(id_at(wall_ns() + YEAR));
	struct uuid7_grant grant = plain_grant(twitter, 2);
	int fds[] = { open_device(DEV_UUID7, variant->open_flags),
		      open_device(DEV_SNOWFLAKE, variant->open_flags) };
	struct load *load = load_start(LOAD_ALL);
	pid_t child = spawn();

	grant.flags = UUID7_GRANT_FORCE;
	if (!child) {
		variant->become();
		next_id(open_device(DEV_ULID, O_RDONLY), UUID7_FILL_PREFETCH);
		next_snowflake(open_device(DEV_SNOWFLAKE, O_RDONLY));
		for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
			EXPECT_EQ(-variant->err,
				  result(ioctl(fds[i], UUID7_IOC_SET_FLOOR,
					       &floor)));
			EXPECT_EQ(-variant->err,
				  result(ioctl(fds[i], UUID7_IOC_RESET, 0)));
			EXPECT_EQ(
				-variant->err,
				result(ioctl(fds[i], UUID7_IOC_GRANT, &grant)));
		}
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, reap(child));
	EXPECT_GT(MS, get_info().lead_ns);
	EXPECT_EQ(1, get_info().grant.node);
	EXPECT_EQ(0, counter("uuid7/resets"));
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
