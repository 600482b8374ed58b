// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The three nodes and their files.
 *
 * A read that fits a record goes to the node's source without a lock. Shells
 * read a byte at a time, so a smaller read puts one record in the file's carry
 * and is served from there. A read that starts in the carry ends with it: a
 * reader that takes a line at a time is then never given part of an old ID.
 */
#include <linux/compat.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "internal.h"

struct node {
	struct miscdevice misc;
	const struct uuid7_source *source;
	u32 format;
};

static int uuid7_open(struct inode *inode, struct file *filp)
{
	struct node *node = container_of(filp->private_data, struct node, misc);
	struct uuid7_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;
	file->source = node->source;
	file->mode.format = node->format;
	/* Even in file order, IDs follow all those from before the open. */
	atomic64_set(&file->last.value, uuid7_word_read(uuid7_newest));
	uuid7_place_init(&file->place);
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
		uuid7_place_leave(&file->place);
	mutex_destroy(&file->lock);
	kfree(file);
	return 0;
}

int uuid7_device_set_mode(struct uuid7_file *file, u32 format, u32 flags)
{
	struct uuid7_mode mode = { .format = format, .flags = flags };

	if (mutex_lock_interruptible(&file->lock))
		return -ERESTARTSYS;
	WRITE_ONCE(file->mode, mode);
	WRITE_ONCE(file->carry_left, 0);
	mutex_unlock(&file->lock);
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

static int load_carry(struct uuid7_file *file, u32 flags)
{
	struct kvec vec = {
		.iov_base = file->carry,
		.iov_len = file->source->record_size(file->mode.format),
	};
	struct iov_iter iter;
	ssize_t len;

	lockdep_assert_held(&file->lock);
	iov_iter_kvec(&iter, ITER_DEST, &vec, 1, vec.iov_len);
	len = read_records(file, &iter, file->mode, flags);
	if (len < 0)
		return len;
	file->carry_at = 0;
	WRITE_ONCE(file->carry_left, len);
	return 0;
}

static ssize_t read_carry(struct uuid7_file *file, struct iov_iter *to,
			  u32 flags)
{
	int err = file->carry_left ? 0 : load_carry(file, flags);
	size_t len;

	if (err)
		return err;
	len = copy_to_iter(file->carry + file->carry_at, file->carry_left, to);
	file->carry_at += len;
	WRITE_ONCE(file->carry_left, file->carry_left - len);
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
	if (!READ_ONCE(file->carry_left) &&
	    iov_iter_count(to) >= file->source->record_size(mode.format))
		return read_records(file, to, mode, flags);

	if (inline_only) {
		if (!mutex_trylock(&file->lock))
			return -EAGAIN;
	} else if (mutex_lock_interruptible(&file->lock)) {
		return -ERESTARTSYS;
	}
	ret = read_carry(file, to, flags);
	mutex_unlock(&file->lock);
	return ret;
}

static __poll_t uuid7_poll(struct file *filp, poll_table *table)
{
	struct uuid7_file *file = filp->private_data;
	__poll_t events = file->source->poll(filp, table);

	if (READ_ONCE(file->carry_left))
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

/* /dev/uuid7 comes last: whoever waits for it finds the others too. */
static struct node nodes[] = {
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

static void remove_nodes(size_t count)
{
	while (count--)
		misc_deregister(&nodes[count].misc);
}

int __init uuid7_device_init(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(nodes); i++) {
		struct miscdevice *misc = &nodes[i].misc;
		int err;

		misc->minor = MISC_DYNAMIC_MINOR;
		misc->fops = &uuid7_fops;
		misc->mode = 0444;
		err = misc_register(misc);
		if (err) {
			remove_nodes(i);
			return err;
		}
	}
	return 0;
}

void uuid7_device_exit(void)
{
	remove_nodes(ARRAY_SIZE(nodes));
}
