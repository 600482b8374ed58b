// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The library's own descriptors: one for each device that the process uses.
 *
 * The application may close one of ours at any moment, as daemons do with
 * closefrom(), and then get the same number for a file of its own. So we never call
 * read() on the number. We send it only ioctls that no other driver knows, and if
 * one fails, we open the device again. Before we close a number, we check that it
 * still has the mark that we opened it with.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>

#include "core/id.h"
#include "device.h"

/* One retry is enough, unless the application keeps closing our descriptor. */
#define TRIES 4

/*
 * We tag our descriptors with O_DSYNC, so that F_GETFL tells them from the
 * application's. The flag has no effect on a read-only file, so nobody else sets it
 * on one.
 */
#define MARK O_DSYNC

/* The descriptor that all threads use for each device, or -1. */
static atomic_int published[UUID7_DEVICES] = { -1, -1 };

/* The highest number that any of our descriptors has had. */
static atomic_int highest;

/* These are set once. The mapped page keeps the module loaded, so they stay true. */
struct uuid7_page_room uuid7_page_room;
static atomic_int page_error = -EOPNOTSUPP;
__hot_data atomic_uint uuid7_device_hold_us;

static enum uuid7_device device_of(unsigned int format)
{
	return format >= UUID7_FORMAT_U64 ? UUID7_DEVICE_SNOWFLAKE :
					    UUID7_DEVICE_IDS;
}

/* Whether @fd is open, and carries our tag. */
static bool is_marked(int fd)
{
	int flags = or_errno(fcntl(fd, F_GETFL));

	/*
	 * If a sandbox refuses fcntl(), assume that the descriptor is ours.
	 * Otherwise every call would open another.
	 */
	if (flags < 0)
		return flags != -EBADF;
	return (flags & (O_ACCMODE | O_SYNC)) == (O_RDONLY | MARK);
}

/*
 * Returns 0 if @fd really is @device, which it tests with an empty FILL. Device
 * numbers change when the module is reloaded, so an old file under /dev can lead to
 * another device.
 */
static int check(enum uuid7_device device, int fd)
{
	struct uuid7_fill_args none = {
		.format = device == UUID7_DEVICE_IDS ? UUID7_FORMAT_RAW :
						       UUID7_FORMAT_U64,
	};
	int err = uuid7_sys_ioctl(fd, UUID7_IOC_FILL, &none);

	return err == -EINVAL || err > 0 ? -ENOTTY : err;
}

static bool is_ours(enum uuid7_device device, int fd)
{
	return is_marked(fd) && !check(device, fd);
}

/*
 * Offers @fd for all threads to use. Returns the descriptor that they will use,
 * which is another one if a racing thread got there first.
 */
static int publish(enum uuid7_device device, int fd)
{
	int seen = published[device];

	do {
		if (seen == fd || (seen >= 0 && is_ours(device, seen)))
			return seen;
	} while (
		!atomic_compare_exchange_strong(&published[device], &seen, fd));
	return fd;
}

/*
 * Opens @device and returns the descriptor to use. Returns -EBADF if the application
 * has already closed the new one.
 */
static int open_and_publish(enum uuid7_device device)
{
	int fd = uuid7_sys_open(device, MARK | O_NONBLOCK);
	int seen = highest, ret;

	if (fd < 0)
		return fd;
	while (seen < fd && !atomic_compare_exchange_weak(&highest, &seen, fd))
		;
	ret = check(device, fd) ?: publish(device, fd);
	if (ret == fd)
		return fd;
	if (!is_marked(fd))
		return -EBADF;
	uuid7_close(fd);
	return ret;
}

/*
 * Finds or opens a descriptor for @device, when the published one is no good.
 *
 * Tasks from clone(CLONE_VM) share our memory but not our descriptors. If such a
 * task has published a number from its own table, our descriptor is still open.
 * So we look for that first, or each change of hands would leak one.
 */
static int reopen(enum uuid7_device device)
{
	int ret = -EBADF;

	for (int fd = highest; fd > STDERR_FILENO; fd--)
		if (is_ours(device, fd))
			return publish(device, fd);
	for (int i = 0; i < TRIES && (ret == -EBADF || ret == -EINTR); i++)
		ret = open_and_publish(device);
	return ret;
}

int uuid7_device_fd(enum uuid7_device device)
{
	int fd = load_relaxed(&published[device]);

	return fd < 0 ? reopen(device) : fd;
}

int uuid7_device_attach(struct uuid7_info *info)
{
	const bool mapped = !page_error;

	for (int tries = 0; tries < TRIES; tries++) {
		int fd = reopen(UUID7_DEVICE_IDS), map_error = -EOPNOTSUPP, err;

		if (fd < 0)
			return fd;
		*info = (struct uuid7_info){ 0 };
		err = uuid7_sys_ioctl(fd, UUID7_IOC_INFO, info);
		/* Some drivers answer any ioctl with 0. */
		if (err >= 0)
			err = uuid7_id_is_v7(info->last_id) ? 0 : -ENOTTY;
		if (!err && info->hold_us && !mapped)
			map_error = uuid7_sys_map(fd, &uuid7_page_room);
		/*
		 * If the application closed the descriptor meanwhile, the answers
		 * or the page may have come from another file. Start again.
		 */
		if (!is_marked(fd) || err == -EBADF || map_error == -EBADF)
			continue;
		if (!err && !mapped) {
			store_relaxed(&uuid7_device_hold_us, info->hold_us);
			page_error = map_error;
		}
		return err;
	}
	return -EBADF;
}

int uuid7_device_page_error(void)
{
	return page_error;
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

	/*
	 * Valgrind cannot see the module write to @ids, and would report each use
	 * of them. Clearing them first would slow every large fill, so we do it
	 * only where there is no vDSO, which valgrind hides from its programs.
	 */
	if (format == UUID7_FORMAT_RAW && !getauxval(AT_SYSINFO_EHDR))
		memset(ids, 0, args.count * sizeof(uuid7_t));
	do
		got = uuid7_sys_ioctl(fd, UUID7_IOC_FILL, &args);
	while (got == -EINTR);
	/* Some drivers answer any ioctl with 0. The module never does. */
	return got ? got : -ENOTTY;
}

/* Whether a request failed with @err because @fd was no longer our descriptor. */
static bool is_stale(enum uuid7_device device, int fd, int err)
{
	/* Trust these two errors: another thread may have reopened @fd since. */
	return err == -EBADF || err == -ENOTTY || !is_ours(device, fd);
}

int uuid7_device_fill(void *ids, size_t count, unsigned int format,
		      unsigned int flags)
{
	enum uuid7_device device = device_of(format);
	int fd = uuid7_device_fd(device);

	for (int tries = 0; fd >= 0 && tries < TRIES; tries++) {
		int ret = uuid7_device_fill_fd(fd, ids, count, format, flags);

		if (ret > 0 || (ret == -EAGAIN && (flags & UUID7_FILL_NOWAIT)))
			return ret;
		if (is_stale(device, fd, ret))
			fd = reopen(device);
		/*
		 * The device was opened with O_NONBLOCK, and this request has to
		 * wait. Only now do we know that the file is ours to change.
		 */
		else if (ret != -EAGAIN || fcntl(fd, F_SETFL, 0))
			return ret;
	}
	return fd < 0 ? fd : -EBADF;
}

int uuid7_device_open(unsigned int format, unsigned int flags)
{
	struct uuid7_mode_args mode = { .format = format, .flags = flags };
	int fd = uuid7_sys_open(device_of(format), 0), err;

	if (fd < 0)
		return fd;
	err = check(device_of(format), fd) ?:
		      uuid7_sys_ioctl(fd, UUID7_IOC_SET_MODE, &mode);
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
 * Closes our descriptors when a plug-in that links libuuid7.a is unloaded. This also
 * runs at exit, when other threads may still be making calls. They then open the
 * device again, as they do when the application has closed it.
 *
 * A copy that is linked into the program itself is never unloaded, and neither is
 * libuuid7.so. Those two keep their descriptors, because in a chroot or a sandbox
 * they could not open the device again.
 */
static __attribute__((__destructor__(101))) void close_at_unload(void)
{
	uintptr_t program_headers = getauxval(AT_PHDR);

	if (&uuid7_never_unloaded ||
	    program_headers - (uintptr_t)this_object < LARGEST_PAGE)
		return;
	for (int device = 0; device < UUID7_DEVICES; device++) {
		int fd = published[device];

		if (fd >= 0 && is_ours(device, fd))
			uuid7_close(fd);
	}
}
