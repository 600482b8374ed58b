// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Replaces userspace/lib/syscalls.c, and wraps ioctl() and read() for the
 * descriptors that it opens.
 *
 * The "device" is /dev/null, opened read-only and in append mode, a combination
 * that no other file is likely to have. Each request checks for that with
 * fcntl(), which is also the one system call that it has to pay for.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/encode.h"
#include "../../../userspace/lib/base.h"
#include "../../../userspace/lib/syscalls.h"
#include "standin.h"

#define FILES 4096

static struct standin_file files[FILES];

struct standin_file *standin_file(int fd)
{
	return fd >= 0 && fd < FILES && files[fd].opened ? &files[fd] : NULL;
}

static bool is_open(int fd)
{
	return standin_file(fd) &&
	       (fcntl(fd, F_GETFL) & (O_ACCMODE | O_APPEND)) == O_APPEND;
}

int uuid7_sys_exists(enum uuid7_device device)
{
	return device == UUID7_DEVICE_IDS ? 0 : -ENOENT;
}

int uuid7_sys_open(enum uuid7_device device, int flags)
{
	int fd = uuid7_sys_exists(device);

	if (!fd)
		fd = or_errno(open("/dev/null",
				   O_RDONLY | O_APPEND | O_CLOEXEC | flags));
	if (fd < 0)
		return fd;
	if (fd >= FILES) {
		close(fd);
		return -EMFILE;
	}
	files[fd] = (struct standin_file){
		.last = { standin_newest() },
		.mode.format = UUID7_FORMAT_TEXT,
		.opened = true,
	};
	return fd;
}

static int fill(int fd, void *to, __u32 count, struct uuid7_mode_args mode)
{
	/* If starting the timer took a system call, the request has paid. */
	bool paid = (mode.flags & UUID7_FILL_PREFETCH) && standin_arm();

	if (!paid && !is_open(fd))
		return -ENOTTY;
	if (!uuid7_record_size(mode.format))
		return -EINVAL;
	return standin_fill(&files[fd], to, count, mode.format, mode.flags);
}

static void get_info(struct uuid7_info *info)
{
	*info = (struct uuid7_info){
		.features = UUID7_FEATURE_PREFETCH | UUID7_FEATURE_CHACHA |
			    UUID7_FEATURE_WINDOW |
			    (__u64)standin_window_state()
				    << UUID7_WINDOW_STATE_SHIFT,
		.hold_us = STANDIN_HOLD_US,
		.clone_protection = standin_host->clone_protection,
	};
	uuid7_id_build(info->last_id, standin_newest(), UUID7_TURN_COUNTERS - 1,
		       UUID7_RANDOM_MASK);
}

int uuid7_sys_ioctl(int fd, unsigned int command, void *arg)
{
	const struct uuid7_fill_args *args = arg;

	if (command == UUID7_IOC_FILL && standin_file(fd))
		return fill(fd, (void *)(uintptr_t)args->addr, args->count,
			    (struct uuid7_mode_args){ args->format,
						      args->flags });
	if (!is_open(fd))
		return -ENOTTY;
	if (command == UUID7_IOC_WINDOW)
		return standin_window(arg);
	if (command == UUID7_IOC_SET_MODE)
		files[fd].mode = *(struct uuid7_mode_args *)arg;
	else if (command == UUID7_IOC_INFO)
		get_info(arg);
	else
		return -ENOTTY;
	return 0;
}

int uuid7_sys_poll(int fd, long long timeout_ns __attribute__((unused)))
{
	return is_open(fd) ? 1 : -EBADF;
}

/* With an old size of 0, mremap() maps shared memory a second time. */
int uuid7_sys_map(int fd, void *where)
{
	if (!is_open(fd))
		return -EBADF;
	return mremap(standin_host, 0, sizeof(standin_host->bytes),
		      MREMAP_MAYMOVE | MREMAP_FIXED, where) == MAP_FAILED ?
		       -errno :
		       0;
}

/* The linker's names for a wrapped function and its wrapper. */
int real_ioctl(int fd, unsigned long command, ...) __asm__("__real_ioctl");
int wrap_ioctl(int fd, unsigned long command,
	       void *arg) __asm__("__wrap_ioctl");
ssize_t real_read(int fd, void *to, size_t size) __asm__("__real_read");
ssize_t wrap_read(int fd, void *to, size_t size) __asm__("__wrap_read");

int wrap_ioctl(int fd, unsigned long command, void *arg)
{
	int ret = -ENOTTY;

	if (_IOC_TYPE(command) == UUID7_IOC_MAGIC)
		ret = uuid7_sys_ioctl(fd, command, arg);
	return ret < 0 ? real_ioctl(fd, command, arg) : ret;
}

/* Unlike the device, this gives only whole records. */
ssize_t wrap_read(int fd, void *to, size_t size)
{
	struct standin_file *file = standin_file(fd);
	size_t record = file ? uuid7_record_size(file->mode.format) : 0;
	int got = record ? fill(fd, to, size / record, file->mode) : -ENOTTY;

	return got < 0 ? real_read(fd, to, size) : (ssize_t)(got * record);
}
