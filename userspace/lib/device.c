// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The process's descriptors: one for each node in use.
 *
 * The program may close one at any time and reuse its number. So a published
 * number is never closed, and never read: all it gets is an ioctl that no other
 * driver knows, and when that fails the node is opened again. Threads that race
 * to do so each open one, and the losers of a compare-and-swap close their own.
 */
#include <sys/stat.h>

#include "core/port.h"
#include "device.h"

/* More than one retry is needed only if the program keeps closing the file. */
#define REOPEN_TRIES 4

/* @word is a serial number, as the same fd often comes back, above fd + 1. */
static struct {
	_Atomic uint64_t word;
	_Atomic uint64_t rdev;
} descriptors[UUID7_NODES];

/* The mapping keeps the module loaded, so these stay true for good. */
static const struct uuid7_status_page *_Atomic status_page;
static atomic_uint hold_us;

static int fd_of(uint64_t word)
{
	return (int)(uint32_t)word - 1;
}

static uint64_t rdev_of(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && S_ISCHR(st.st_mode) ? st.st_rdev : 0;
}

/* Opens @node and sends it @command, which also shows that it is the module. */
static int open_with(enum uuid7_node node, unsigned int command, void *arg)
{
	int fd = uuid7_node_open(node);
	int err;

	if (fd < 0)
		return fd;
	err = uuid7_node_ioctl(fd, command, arg);
	if (err >= 0)
		return fd;
	uuid7_close(fd);
	return err;
}

/* Replaces the descriptor that @stale names, unless another thread has. */
static int reopen(enum uuid7_node node, uint64_t stale)
{
	_Atomic uint64_t *word = &descriptors[node].word;
	struct uuid7_info info = { 0 };
	int fd = open_with(node, UUID7_IOC_INFO, &info);

	if (fd < 0)
		return load_acquire(word) == stale ? fd : 0;
	store_relaxed(&hold_us, info.hold_us);
	store_relaxed(&descriptors[node].rdev, rdev_of(fd));
	if (!atomic_compare_exchange_strong(
		    word, &stale, ((stale >> 32) + 1) << 32 | (fd + 1)))
		uuid7_close(fd);
	return 0;
}

int uuid7_device_fd(enum uuid7_node node)
{
	_Atomic uint64_t *word = &descriptors[node].word;
	int err = load_acquire(word) ? 0 : reopen(node, 0);

	return err ? err : fd_of(load_acquire(word));
}

int uuid7_device_attach(void)
{
	const struct uuid7_status_page *page, *none = NULL;
	int fd = uuid7_device_fd(UUID7_NODE_IDS);

	if (fd < 0)
		return fd;
	if (!load_relaxed(&hold_us) || load_acquire(&status_page))
		return 0;
	page = uuid7_node_map(fd);
	if (page && !atomic_compare_exchange_strong(&status_page, &none, page))
		uuid7_node_unmap(page);
	return 0;
}

const struct uuid7_status_page *uuid7_device_page(void)
{
	return load_acquire(&status_page);
}

unsigned int uuid7_device_hold_us(void)
{
	return load_relaxed(&hold_us);
}

int uuid7_device_fill_fd(int fd, void *ids, size_t count, unsigned int format,
			 unsigned int flags)
{
	struct uuid7_fill_args args = {
		.addr = (uintptr_t)ids,
		.count = uuid7_min(count, UUID7_FILL_MAX),
		.format = format,
		.flags = flags,
	};
	int got;

	do
		got = uuid7_node_ioctl(fd, UUID7_IOC_FILL, &args);
	while (got == -EINTR);
	/* Some drivers answer any ioctl with 0. The module never does. */
	return got ? got : -ENOTTY;
}

static bool is_stale(enum uuid7_node node, int fd, int err)
{
	/* Another thread may have put the device back on this number by now. */
	if (err == -EBADF || err == -ENOTTY)
		return true;
	return err != -EAGAIN &&
	       rdev_of(fd) != load_relaxed(&descriptors[node].rdev);
}

int uuid7_device_fill(void *ids, size_t count, unsigned int format,
		      unsigned int flags)
{
	enum uuid7_node node = uuid7_node_of(format);

	for (int tries = 0; tries < REOPEN_TRIES; tries++) {
		uint64_t word = load_acquire(&descriptors[node].word);
		int fd = fd_of(word);
		int ret;

		if (word) {
			ret = uuid7_device_fill_fd(fd, ids, count, format,
						   flags);
			if (ret > 0 || !is_stale(node, fd, ret))
				return ret;
		}
		ret = reopen(node, word);
		if (ret)
			return ret;
	}
	return -EBADF;
}

int uuid7_device_open(unsigned int format, unsigned int flags)
{
	struct uuid7_mode_args mode = { .format = format, .flags = flags };

	return open_with(uuid7_node_of(format), UUID7_IOC_SET_MODE, &mode);
}

int uuid7_open(unsigned int format, unsigned int flags, int *fd)
{
	const unsigned int known = UUID7_FILL_FILE_ORDER | UUID7_FILL_PREFETCH |
				   UUID7_FILL_NOWAIT;
	int saved __restore_errno = errno;
	int ret = -EINVAL;

	if (format <= UUID7_FORMAT_DECIMAL && !(flags & ~known))
		ret = uuid7_device_open(format, flags);
	*fd = ret < 0 ? -1 : ret;
	return ret < 0 ? ret : 0;
}
