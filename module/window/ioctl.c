// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * UUID7_IOC_WINDOW, by which a process opens a window and gets a writer: the
 * number and the key that it needs to make IDs there.
 */
#include <linux/string.h>
#include <linux/time_namespace.h>
#include <linux/uaccess.h>

#include "window.h"

/*
 * Returns how far the caller's time namespace shifts its CLOCK_MONOTONIC_RAW.
 */
static u64 caller_clock_shift_ns(void)
{
	struct timespec64 shift = {};

	timens_add_monotonic(&shift);
	return (u64)shift.tv_sec * NSEC_PER_SEC + shift.tv_nsec;
}

/*
 * Serves a request with UUID7_WRITER_NEW. The key generation is read before the
 * key is drawn; uuid7_window_key_generation() says why.
 */
static int add_writer(struct uuid7_writer __user *argp)
{
	struct uuid7_writer writer = {
		.flags = UUID7_WRITER_NEW | UUID7_WRITER_RAW_CLOCK,
		.key_generation =
			uuid7_window_key_generation(&uuid7_window_ctl),
		.clock_shift_ns = caller_clock_shift_ns(),
	};
	int err;

	uuid7_random_key(writer.key);
	/*
	 * Open the window last, so that our own work uses up none of its time.
	 */
	err = uuid7_windows_open(uuid7_random_u64(), &writer);
	if (!err && copy_to_user(argp, &writer, sizeof(writer)))
		err = -EFAULT;
	memzero_explicit(writer.key, sizeof(writer.key));
	return err;
}

int uuid7_windows_ioctl(struct uuid7_writer __user *argp)
{
	u32 flags, reserved;
	int err;

	if (get_user(flags, &argp->flags) ||
	    get_user(reserved, &argp->reserved))
		return -EFAULT;
	if ((flags & ~(UUID7_WRITER_NEW | UUID7_WRITER_RAW_CLOCK)) || reserved)
		return -EINVAL;
	if (!(flags & UUID7_WRITER_RAW_CLOCK))
		return -EOPNOTSUPP;
	/*
	 * Ask before taking the lock. On a host without windows, every process
	 * would otherwise contend for it just to be refused.
	 */
	err = uuid7_clock_flags();
	if (err < 0)
		return err;
	err = uuid7_random_wait(true);
	if (err)
		return err;
	uuid7_clone_check();
	if (flags & UUID7_WRITER_NEW)
		return add_writer(argp);
	return uuid7_windows_open(uuid7_random_u64(), NULL);
}
