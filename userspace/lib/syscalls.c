// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The system calls that reach the module; see syscalls.h. */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "descriptor.h"
#include "syscalls.h"

static const char *const paths[UUID7_DEVICES] = {
	[UUID7_DEVICE_IDS] = "/dev/uuid7",
	[UUID7_DEVICE_SNOWFLAKE] = "/dev/snowflake",
};

int uuid7_sys_open(enum uuid7_device device, int flags)
{
	/* Without O_NONBLOCK, a FIFO under the device's name would never open. */
	int fd = or_errno(
		syscall(SYS_openat, AT_FDCWD, paths[device],
			O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags));
	int ret = fd;

	if (fd < 0)
		return fd;
	if (!(flags & O_NONBLOCK) && fcntl(fd, F_SETFL, 0))
		ret = -errno;
	/*
	 * Stay off descriptors 0 to 2. A program that has closed its standard input
	 * would otherwise read IDs from it.
	 */
	else if (fd <= STDERR_FILENO)
		ret = or_errno(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
	if (ret != fd)
		uuid7_close(fd);
	return ret;
}

int uuid7_sys_exists(enum uuid7_device device)
{
	return or_errno(access(paths[device], F_OK));
}

int uuid7_sys_ioctl(int fd, unsigned int command, void *arg)
{
	return or_errno(ioctl(fd, command, arg));
}

int uuid7_sys_poll(int fd, long long timeout_ns)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	/* The kernel's timespec, whatever size the C library gives to time_t. */
	__kernel_long_t timeout[] = { timeout_ns / 1000000000,
				      timeout_ns % 1000000000 };

	return or_errno(syscall(SYS_ppoll, &readable, 1, timeout, NULL, 0));
}

int uuid7_sys_map(int fd, void *where)
{
	void *page = mmap(where, sizeof(struct uuid7_status_page), PROT_READ,
			  MAP_SHARED | MAP_FIXED, fd, 0);

	return page == MAP_FAILED ? -errno : 0;
}
