// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The three character devices, and their file operations other than ioctl.
 *
 * Each device has a source of IDs and a default format. /dev/uuid7 and
 * /dev/ulid share the source in fill.c, and /dev/snowflake has the one in
 * snowflake.c. A read with room for a whole record goes straight to the source,
 * and takes no lock of the file. partial.c serves smaller reads.
 */
#include <linux/compat.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "internal.h"

struct id_device {
	struct miscdevice misc;
	const struct uuid7_source *source;
	u32 format;
};

/* /dev/uuid7 comes last, so that whoever waits for it finds the others too. */
static struct id_device devices[] = {
	{
		.misc = { .name = "snowflake",
			  .groups = uuid7_snowflake_groups },
		.source = &uuid7_snowflake_source,
		.format = UUID7_FORMAT_DECIMAL,
	},
	{
		.misc = { .name = "ulid" },
		.source = &uuid7_id_source,
		.format = UUID7_FORMAT_ULID,
	},
	{
		.misc = { .name = "uuid7", .groups = uuid7_id_groups },
		.source = &uuid7_id_source,
		.format = UUID7_FORMAT_TEXT,
	},
};

/*
 * Whether all the devices are registered. Until then the load can still fail,
 * and the kernel would free the module even if a file were open. So opens must
 * be refused.
 *
 * A flag of our own would be set a moment after /dev/uuid7 appears, and a
 * caller who had seen it appear could be refused. The misc core sets
 * this_device under the same lock that it holds for an open, which leaves no
 * such gap.
 */
static bool load_succeeded(void)
{
	const struct miscdevice *last = &devices[ARRAY_SIZE(devices) - 1].misc;

	return !IS_ERR_OR_NULL(READ_ONCE(last->this_device));
}

static int uuid7_open(struct inode *inode, struct file *filp)
{
	struct id_device *device = container_of(filp->private_data,
						struct id_device, misc);
	struct uuid7_file *file;

	if (!load_succeeded())
		return -ENODEV;
	file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);
	if (!file)
		return -ENOMEM;
	file->source = device->source;
	file->mode.format = device->format;
	/*
	 * Start here, so that even IDs in file order sort after all that were
	 * issued before the open.
	 */
	atomic64_set(&file->last.value, uuid7_windows_newest_turn());
	uuid7_snowflake_waiter_init(&file->waiter);
	uuid7_partial_init(file);

	filp->private_data = file;
	/*
	 * This lets io_uring read inline. Without it, it would use a worker
	 * thread.
	 */
	filp->f_mode |= FMODE_NOWAIT;
	return stream_open(inode, filp);
}

static int uuid7_release(struct inode *inode, struct file *filp)
{
	struct uuid7_file *file = filp->private_data;

	if (file->source == &uuid7_snowflake_source)
		uuid7_snowflake_waiter_leave(&file->waiter);
	uuid7_partial_destroy(file);
	kfree(file);
	return 0;
}

static ssize_t uuid7_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	struct uuid7_file *file = iocb->ki_filp->private_data;
	struct uuid7_mode mode = READ_ONCE(file->mode);
	bool inline_only = iocb->ki_flags & IOCB_NOWAIT;
	size_t room = iov_iter_count(to);
	u32 flags = 0;
	ssize_t ret;

	if (!room)
		return 0;
	if (inline_only || (iocb->ki_filp->f_flags & O_NONBLOCK))
		flags = UUID7_FILL_NOWAIT;
	if (room < file->source->record_size(mode.format) ||
	    uuid7_partial_pending(file))
		return uuid7_partial_read(file, to, flags, inline_only);

	ret = file->source->fill(file, to, mode.format, mode.flags | flags);
	return ret < 0 ? ret : room - iov_iter_count(to);
}

static __poll_t uuid7_poll(struct file *filp, poll_table *table)
{
	struct uuid7_file *file = filp->private_data;
	__poll_t events = file->source->poll(filp, table);

	if (uuid7_partial_pending(file))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

static int uuid7_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct uuid7_file *file = filp->private_data;

	return file->source->mmap ? file->source->mmap(vma) : -ENODEV;
}

static const struct file_operations uuid7_fops = {
	.owner = THIS_MODULE,
	.open = uuid7_open,
	.release = uuid7_release,
	.read_iter = uuid7_read_iter,
	.splice_read = copy_splice_read,
	.poll = uuid7_poll,
	.mmap = uuid7_mmap,
	.unlocked_ioctl = uuid7_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static void remove_devices(size_t count)
{
	while (count--)
		misc_deregister(&devices[count].misc);
}

/*
 * Waits until the module's reference count is back at @references. An open that
 * we refused holds the module for a moment longer, and reads uuid7_fops when it
 * lets go. After a failed load, the kernel frees the module without waiting for
 * that.
 */
static void __init wait_for_refused_opens(int references)
{
	while (uuid7_module_references() > references)
		msleep(20);
}

int __init uuid7_device_init(void)
{
	int references = uuid7_module_references();
	size_t i;

	for (i = 0; i < ARRAY_SIZE(devices); i++) {
		struct miscdevice *misc = &devices[i].misc;
		int err;

		misc->minor = MISC_DYNAMIC_MINOR;
		misc->fops = &uuid7_fops;
		misc->mode = 0444;
		err = misc_register(misc);
		if (err) {
			remove_devices(i);
			wait_for_refused_opens(references);
			return err;
		}
	}
	return 0;
}

void uuid7_device_exit(void)
{
	remove_devices(ARRAY_SIZE(devices));
}
