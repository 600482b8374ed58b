// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The system calls that reach the module; see syscalls.h. */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <linux/time_types.h>

#include "descriptor.h"
#include "syscalls.h"

static const char *const paths[UUID7_DEVICES] = {
	[UUID7_DEVICE_IDS] = "/dev/uuid7",
	[UUID7_DEVICE_SNOWFLAKE] = "/dev/snowflake",
};

/* Returns @fd or a duplicate of it, which the caller is to use instead. */
static int vet(int fd)
{
	struct stat st;

	if (fstat(fd, &st))
		return -errno;
	if (!S_ISCHR(st.st_mode))
		return -ENOTTY;
	if (fcntl(fd, F_SETFL, 0))
		return -errno;
	/* A program that has closed its standard input must not read IDs. */
	if (fd > STDERR_FILENO)
		return fd;
	return or_errno(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

int uuid7_sys_open(enum uuid7_device device)
{
	/* Without O_NONBLOCK, a FIFO under the device's name would never open. */
	int fd =
		or_errno(syscall(SYS_openat, AT_FDCWD, paths[device],
				 O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
	int vetted = fd < 0 ? fd : vet(fd);

	if (vetted != fd)
		uuid7_close(fd);
	return vetted;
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
	struct __kernel_old_timespec timeout = {
		.tv_sec = timeout_ns / 1000000000,
		.tv_nsec = timeout_ns % 1000000000,
	};

	return or_errno(syscall(SYS_ppoll, &readable, 1, &timeout, NULL, 0));
}

int uuid7_sys_map(int fd, void *where)
{
	void *page = mmap(where, sizeof(struct uuid7_status_page), PROT_READ,
			  MAP_SHARED | MAP_FIXED, fd, 0);

	return page == MAP_FAILED ? -errno : 0;
}
