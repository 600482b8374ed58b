// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The process's descriptors: one for each device in use.
 *
 * The program may close one at any time and reuse its number. So a published
 * number is never closed, and never read: all it gets is an ioctl that no other
 * driver knows, and when that fails the device is opened again. Threads that race
 * to do so each open one, and the losers of a compare-and-swap close their own.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "core/id.h"
#include "device.h"

/* More than one retry is needed only if the program keeps closing the file. */
#define REOPEN_TRIES 4

/* Tells our opening of a device from the program's. O_ASYNC is never set. */
#define MARK (NSIG - 1)

/* @word is a serial number, as the same fd often comes back, above fd + 1. */
static struct {
	_Atomic uint64_t word;
	_Atomic uint64_t rdev;
} descriptors[UUID7_DEVICES];

/* The mapping keeps the module loaded, so these stay true for good. */
struct uuid7_page_room uuid7_page_room;
static atomic_int page_error = -EOPNOTSUPP;
static atomic_uint hold_us;

static enum uuid7_device device_of(unsigned int format)
{
	return format >= UUID7_FORMAT_U64 ? UUID7_DEVICE_SNOWFLAKE :
					    UUID7_DEVICE_IDS;
}

static int fd_of(uint64_t word)
{
	return (int)(uint32_t)word - 1;
}

static uint64_t rdev_of(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && S_ISCHR(st.st_mode) ? st.st_rdev : 0;
}

/*
 * An empty FILL shows that the device is what its name says: a file that was
 * made before a reload can have another device's number.
 */
static int open_checked(enum uuid7_device device)
{
	struct uuid7_fill_args none = {
		.format = device == UUID7_DEVICE_IDS ? UUID7_FORMAT_RAW :
						       UUID7_FORMAT_U64,
	};
	int fd = uuid7_sys_open(device);
	int err;

	if (fd < 0)
		return fd;
	err = uuid7_sys_ioctl(fd, UUID7_IOC_FILL, &none);
	if (!err)
		return fd;
	uuid7_close(fd);
	return err == -EINVAL || err > 0 ? -ENOTTY : err;
}

/* Replaces the descriptor that @stale names, unless another thread has. */
static int reopen(enum uuid7_device device, uint64_t stale)
{
	_Atomic uint64_t *word = &descriptors[device].word;
	int fd = open_checked(device);

	if (fd < 0)
		return load_acquire(word) == stale ? fd : 0;
	fcntl(fd, F_SETSIG, MARK);
	store_relaxed(&descriptors[device].rdev, rdev_of(fd));
	if (!atomic_compare_exchange_strong(
		    word, &stale, ((stale >> 32) + 1) << 32 | (fd + 1)))
		uuid7_close(fd);
	return 0;
}

int uuid7_device_fd(enum uuid7_device device)
{
	_Atomic uint64_t *word = &descriptors[device].word;
	int err = load_acquire(word) ? 0 : reopen(device, 0);

	return err ? err : fd_of(load_acquire(word));
}

int uuid7_device_attach(struct uuid7_info *info)
{
	int err = uuid7_device_fd(UUID7_DEVICE_IDS), fd = err;

	*info = (struct uuid7_info){ 0 };
	if (fd >= 0)
		err = uuid7_sys_ioctl(fd, UUID7_IOC_INFO, info);
	if (err < 0)
		return err;
	/* Some drivers answer any ioctl with 0. */
	if (!uuid7_id_is_v7(info->last_id))
		return -ENOTTY;
	store_relaxed(&hold_us, info->hold_us);
	if (info->hold_us && page_error)
		page_error = uuid7_sys_map(fd, &uuid7_page_room);
	return 0;
}

int uuid7_device_page_error(void)
{
	return page_error;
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
		got = uuid7_sys_ioctl(fd, UUID7_IOC_FILL, &args);
	while (got == -EINTR);
	/* Some drivers answer any ioctl with 0. The module never does. */
	return got ? got : -ENOTTY;
}

static bool is_stale(enum uuid7_device device, int fd, int err)
{
	/* Another thread may have put the device back on this number by now. */
	if (err == -EBADF || err == -ENOTTY)
		return true;
	return err != -EAGAIN &&
	       rdev_of(fd) != load_relaxed(&descriptors[device].rdev);
}

int uuid7_device_fill(void *ids, size_t count, unsigned int format,
		      unsigned int flags)
{
	enum uuid7_device device = device_of(format);

	for (int tries = 0; tries < REOPEN_TRIES; tries++) {
		uint64_t word = load_acquire(&descriptors[device].word);
		int fd = fd_of(word);
		int ret;

		if (word) {
			ret = uuid7_device_fill_fd(fd, ids, count, format,
						   flags);
			if (ret > 0 || !is_stale(device, fd, ret))
				return ret;
		}
		ret = reopen(device, word);
		if (ret)
			return ret;
	}
	return -EBADF;
}

int uuid7_device_open(unsigned int format, unsigned int flags)
{
	struct uuid7_mode_args mode = { .format = format, .flags = flags };
	int fd = open_checked(device_of(format));
	int err = fd < 0 ? 0 : uuid7_sys_ioctl(fd, UUID7_IOC_SET_MODE, &mode);

	if (err < 0)
		uuid7_close(fd);
	return err < 0 ? err : fd;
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

/*
 * A plug-in that links libuuid7.a can be unloaded. Its memory goes with it, and
 * this closes its descriptors. It also runs at exit, when other threads may still
 * be calling; they then open the device again, as after a close by the program.
 * Neither a program's own copy nor libuuid7.so is ever unloaded, so they do
 * nothing here, which keeps them working to the last in a chroot or a sandbox.
 */
static __attribute__((__destructor__(101))) void close_at_unload(void)
{
	uintptr_t program_headers = getauxval(AT_PHDR);

	if (&uuid7_never_unloaded ||
	    program_headers - (uintptr_t)this_object < LARGEST_PAGE)
		return;
	for (int device = 0; device < UUID7_DEVICES; device++) {
		int fd = fd_of(load_acquire(&descriptors[device].word));

		if (fd >= 0 && rdev_of(fd) == descriptors[device].rdev &&
		    fcntl(fd, F_GETSIG) == MARK)
			uuid7_close(fd);
	}
}
