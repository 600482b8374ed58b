// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The system calls that reach the module; see node.h. */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/time_types.h>

#include "node.h"
#include "sys.h"

static const char *const paths[UUID7_NODES] = {
	[UUID7_NODE_IDS] = "/dev/uuid7",
	[UUID7_NODE_SNOWFLAKE] = "/dev/snowflake",
};

int uuid7_node_open(enum uuid7_node node)
{
	int fd = or_errno(syscall(SYS_openat, AT_FDCWD, paths[node],
				  O_RDONLY | O_CLOEXEC | O_NOCTTY));
	int moved;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	/* A program that has closed its standard input must not read IDs. */
	moved = or_errno(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
	uuid7_close(fd);
	return moved;
}

int uuid7_node_exists(enum uuid7_node node)
{
	return or_errno(access(paths[node], F_OK));
}

int uuid7_node_ioctl(int fd, unsigned int command, void *arg)
{
	return or_errno(ioctl(fd, command, arg));
}

int uuid7_node_poll(int fd, long long timeout_ns)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	struct __kernel_old_timespec timeout = {
		.tv_sec = timeout_ns / 1000000000,
		.tv_nsec = timeout_ns % 1000000000,
	};

	return or_errno(syscall(SYS_ppoll, &readable, 1, &timeout, NULL, 0));
}

const struct uuid7_status_page *uuid7_node_map(int fd)
{
	void *page = mmap(NULL, sizeof(struct uuid7_status_page), PROT_READ,
			  MAP_SHARED, fd, 0);

	return page == MAP_FAILED ? NULL : page;
}

void uuid7_node_unmap(const struct uuid7_status_page *page)
{
	munmap((void *)page, sizeof(*page));
}
