// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The three devices and their files.
 *
 * A read that fits a record goes to the device's source without a lock. Shells
 * read a byte at a time, so a smaller read stores one record in the file, and
 * it and the next reads are served from that partial record. A read stops at the
 * end of the partial record, so that a caller who reads one line at a time never
 * leaves the start of another ID behind to grow old.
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

/* /dev/uuid7 comes last: whoever waits for it finds the others too. */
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
 * Until the last device is registered the load can fail, and the kernel would
 * then free the module under any open file. The misc core sets this_device under
 * the lock that it also holds for an open, so unlike a flag of our own it is
 * never late for a caller who has seen /dev/uuid7 appear.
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
	/* Even in file order, IDs follow all those from before the open. */
	atomic64_set(&file->last.value, uuid7_turn_newest());
	uuid7_snowflake_waiter_init(&file->waiter);
	mutex_init(&file->lock);

	filp->private_data = file;
	/* Lets io_uring read inline, not from a worker thread. */
	filp->f_mode |= FMODE_NOWAIT;
	return stream_open(inode, filp);
}

static int uuid7_release(struct inode *inode, struct file *filp)
{
	struct uuid7_file *file = filp->private_data;

	if (file->source == &uuid7_snowflake_source)
		uuid7_snowflake_waiter_leave(&file->waiter);
	mutex_destroy(&file->lock);
	kfree(file);
	return 0;
}

static ssize_t read_records(struct uuid7_file *file, struct iov_iter *to,
			    struct uuid7_mode mode, u32 flags)
{
	size_t room = iov_iter_count(to);
	ssize_t ret;

	ret = file->source->fill(file, to, mode.format, mode.flags | flags);
	return ret < 0 ? ret : room - iov_iter_count(to);
}

static int load_partial(struct uuid7_file *file, u32 flags)
{
	struct kvec vec = {
		.iov_base = file->partial,
		.iov_len = file->source->record_size(file->mode.format),
	};
	struct iov_iter iter;
	ssize_t len;

	lockdep_assert_held(&file->lock);
	iov_iter_kvec(&iter, ITER_DEST, &vec, 1, vec.iov_len);
	len = read_records(file, &iter, file->mode, flags);
	if (len < 0)
		return len;
	file->partial_at = 0;
	WRITE_ONCE(file->partial_left, len);
	return 0;
}

static ssize_t read_partial(struct uuid7_file *file, struct iov_iter *to,
			    u32 flags)
{
	size_t len;
	int err;

	lockdep_assert_held(&file->lock);
	err = file->partial_left ? 0 : load_partial(file, flags);
	if (err)
		return err;
	len = copy_to_iter(file->partial + file->partial_at, file->partial_left,
			   to);
	file->partial_at += len;
	WRITE_ONCE(file->partial_left, file->partial_left - len);
	return len ? (ssize_t)len : -EFAULT;
}

static ssize_t uuid7_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	struct uuid7_file *file = iocb->ki_filp->private_data;
	struct uuid7_mode mode = READ_ONCE(file->mode);
	bool inline_only = iocb->ki_flags & IOCB_NOWAIT;
	u32 flags = 0;
	ssize_t ret;

	if (!iov_iter_count(to))
		return 0;
	if (inline_only || (iocb->ki_filp->f_flags & O_NONBLOCK))
		flags = UUID7_FILL_NOWAIT;
	if (!READ_ONCE(file->partial_left) &&
	    iov_iter_count(to) >= file->source->record_size(mode.format))
		return read_records(file, to, mode, flags);

	if (inline_only) {
		if (!mutex_trylock(&file->lock))
			return -EAGAIN;
	} else if (mutex_lock_interruptible(&file->lock)) {
		return -ERESTARTSYS;
	}
	ret = read_partial(file, to, flags);
	mutex_unlock(&file->lock);
	return ret;
}

static __poll_t uuid7_poll(struct file *filp, poll_table *table)
{
	struct uuid7_file *file = filp->private_data;
	__poll_t events = file->source->poll(filp, table);

	if (READ_ONCE(file->partial_left))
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
 * An open that we refused still holds the module, and reads uuid7_fops as it
 * lets go. The kernel does not wait for that after a failed load.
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
