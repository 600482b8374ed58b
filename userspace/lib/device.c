// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The process's descriptors: one for each device in use.
 *
 * The program may close one between any two system calls, and reuse its number.
 * So a published number is never read: all it gets is an ioctl that no other
 * driver knows, and when that fails the device is opened again. Nothing is closed
 * without a look at the mark that it was opened with.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>

#include "core/id.h"
#include "device.h"

/* More than one retry is needed only if the program keeps closing the file. */
#define TRIES 4

/* It means nothing on a file that is only read, so a program's has not got it. */
#define MARK O_DSYNC

static atomic_int published[UUID7_DEVICES] = { -1, -1 };

/* No marked descriptor has had a higher number. */
static atomic_int highest;

/* The mapping keeps the module loaded, so these stay true for good. */
struct uuid7_page_room uuid7_page_room;
static atomic_int page_error = -EOPNOTSUPP;
__fast_data atomic_uint uuid7_device_hold_us;

static enum uuid7_device device_of(unsigned int format)
{
	return format >= UUID7_FORMAT_U64 ? UUID7_DEVICE_SNOWFLAKE :
					    UUID7_DEVICE_IDS;
}

static bool is_marked(int fd)
{
	int flags = or_errno(fcntl(fd, F_GETFL));

	/* A sandbox that refuses the question must not make us open ever more. */
	if (flags < 0)
		return flags != -EBADF;
	return (flags & (O_ACCMODE | O_SYNC)) == (O_RDONLY | MARK);
}

/*
 * An empty FILL shows that the device is what its name says: a file that was
 * made before a reload can have another device's number.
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

/* Returns the number to use: @fd, unless a racing thread has published another. */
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

/* -EBADF if the program has taken the new descriptor away already. */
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
 * Tasks can share memory but not descriptors. If another has published a number
 * from its table, the descriptor in ours is still open, so look for that first.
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
		/* Else the answers, or the page, may be another file's. */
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

static bool is_stale(enum uuid7_device device, int fd, int err)
{
	/* Another thread may have put the device back on this number by now. */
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
		/* O_NONBLOCK stays until now, when the file is known to be ours. */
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
		int fd = published[device];

		if (fd >= 0 && is_ours(device, fd))
			uuid7_close(fd);
	}
}
