// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The ioctls of all three devices. Each handler checks the caller and the
 * argument, and then calls the file that does the work.
 */
#include <linux/capability.h>
#include <linux/uaccess.h>

#include "internal.h"

/* These sizes are ABI, and the same for 32-bit and 64-bit callers. */
static_assert(sizeof(struct uuid7_fill_args) == 24);
static_assert(sizeof(struct uuid7_mode_args) == 8);
static_assert(sizeof(struct uuid7_floor_args) == 16);
static_assert(sizeof(struct uuid7_layout) == 16);
static_assert(sizeof(struct uuid7_grant) == 56);
static_assert(sizeof(struct uuid7_info) == 160);
static_assert(sizeof(struct uuid7_window) == 64);
static_assert(sizeof(struct uuid7_writer) == 72);

/*
 * Checks that @source accepts @format and @flags. Returns the size of the
 * format's longest record, or a negative errno.
 */
static int check_mode(const struct uuid7_source *source, u32 format, u32 flags)
{
	u32 size = source->record_size(format);

	if (!size || (flags & ~source->flags))
		return -EINVAL;
	if ((flags & UUID7_FILL_PREFETCH) && !uuid7_hold_us)
		return -EOPNOTSUPP;
	return size;
}

static long ioctl_fill(struct file *filp, const void __user *argp)
{
	struct uuid7_file *file = filp->private_data;
	struct uuid7_fill_args args;
	struct iov_iter iter;
	void __user *to;
	int size;

	if (!(filp->f_mode & FMODE_READ))
		return -EBADF;
	if (copy_from_user(&args, argp, sizeof(args)))
		return -EFAULT;
	if (args.reserved)
		return -EINVAL;
	size = check_mode(file->source, args.format, args.flags);
	if (size < 0)
		return size;
	if (args.count > UUID7_FILL_MAX)
		return -E2BIG;
	if (!args.count)
		return 0;
	to = u64_to_user_ptr(args.addr);
	if (args.addr != (uintptr_t)to || !access_ok(to, args.count * size))
		return -EFAULT;

	if (filp->f_flags & O_NONBLOCK)
		args.flags |= UUID7_FILL_NOWAIT;
	iov_iter_ubuf(&iter, ITER_DEST, to, args.count * size);
	return file->source->fill(file, &iter, args.format, args.flags);
}

static long ioctl_set_mode(struct file *filp, const void __user *argp)
{
	struct uuid7_file *file = filp->private_data;
	struct uuid7_mode_args args;
	struct uuid7_mode mode;
	int ret;

	if (copy_from_user(&args, argp, sizeof(args)))
		return -EFAULT;
	ret = check_mode(file->source, args.format, args.flags);
	if (ret < 0)
		return ret;
	mode = (struct uuid7_mode){ .format = args.format,
				    .flags = args.flags };

	ret = uuid7_partial_discard(file);
	if (ret)
		return ret;
	WRITE_ONCE(file->mode, mode);
	return 0;
}

static long ioctl_window(struct file *filp, void __user *argp)
{
	struct uuid7_file *file = filp->private_data;

	if (!(filp->f_mode & FMODE_READ))
		return -EBADF;
	if (file->source != &uuid7_id_source)
		return -EINVAL;
	return uuid7_windows_ioctl(argp);
}

static long ioctl_info(void __user *argp)
{
	struct uuid7_info info = {
		.features = UUID7_FEATURE_WINDOW,
		.hold_us = uuid7_hold_us,
	};

	info.features |= (u64)uuid7_clock_window_state()
			 << UUID7_WINDOW_STATE_SHIFT;
	if (uuid7_hold_us)
		info.features |= UUID7_FEATURE_PREFETCH;
	if (UUID7_CHACHA)
		info.features |= UUID7_FEATURE_CHACHA;
	info.lead_ns = uuid7_turn_lead();
	uuid7_turn_last_id(info.last_id);
	uuid7_clone_check();
	/*
	 * Read the grant before the count of forks. A caller that sees the
	 * nonce from after a fork then also sees that fork counted.
	 */
	uuid7_snowflake_info(&info);
	uuid7_clone_info(&info);
	return copy_to_user(argp, &info, sizeof(info)) ? -EFAULT : 0;
}

static int check_admin(const struct file *filp)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return filp->f_mode & FMODE_WRITE ? 0 : -EBADF;
}

static long ioctl_set_floor(const void __user *argp)
{
	struct uuid7_floor_args args;

	if (copy_from_user(&args, argp, sizeof(args)))
		return -EFAULT;
	return uuid7_turn_set_floor(args.id);
}

static long ioctl_reset(unsigned long arg)
{
	if (arg)
		return -EINVAL;
	uuid7_turn_reset();
	return 0;
}

static long ioctl_grant(const void __user *argp)
{
	struct uuid7_grant grant;

	if (copy_from_user(&grant, argp, sizeof(grant)))
		return -EFAULT;
	return uuid7_snowflake_grant(&grant);
}

long uuid7_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	void __user *argp = (void __user *)arg;

	switch (cmd) {
	case UUID7_IOC_FILL:
		return ioctl_fill(filp, argp);
	case UUID7_IOC_SET_MODE:
		return ioctl_set_mode(filp, argp);
	case UUID7_IOC_INFO:
		return ioctl_info(argp);
	case UUID7_IOC_WINDOW:
		return ioctl_window(filp, argp);
	case UUID7_IOC_SET_FLOOR:
		return check_admin(filp) ?: ioctl_set_floor(argp);
	case UUID7_IOC_RESET:
		return check_admin(filp) ?: ioctl_reset(arg);
	case UUID7_IOC_GRANT:
		return check_admin(filp) ?: ioctl_grant(argp);
	default:
		return -ENOTTY;
	}
}
