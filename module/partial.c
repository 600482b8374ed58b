// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads that are too small for a whole record.
 *
 * A shell's "read" takes one byte at a time. The first such read makes a record
 * and stores it in the open file, and later reads are served from there. A read
 * stops at the end of the stored record. A caller that reads one line therefore
 * never leaves the start of the next ID behind to grow old.
 *
 * The jobs of a shell script often share one open file. If they shared the
 * stored record too, each would get some bytes of every ID. So a file keeps a
 * list of partial records, with at most one for each process (thread group).
 *
 * file->partials_lock guards changes to the list, and each record's position. A
 * read of whole records only has to learn that its process has no entry, and
 * does that under RCU. A file holds at most UUID7_PARTIAL_MAX entries, each
 * charged to the memory cgroup of its reader.
 */
#include <linux/pid.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "internal.h"

struct partial_record {
	struct list_head node;
	/*
	 * Holds a reference, so a process that reuses the number cannot match.
	 */
	struct pid *owner;
	struct rcu_head rcu;
	u8 pos;
	u8 len;
	u8 bytes[UUID7_SIZE_TEXT];
};

/* Returns the calling process's entry, or NULL. Needs the lock or RCU. */
static struct partial_record *find_own(struct uuid7_file *file)
{
	struct partial_record *record;

	list_for_each_entry_rcu(record, &file->partials, node,
				lockdep_is_held(&file->partials_lock)) {
		if (record->owner == task_tgid(current))
			return record;
	}
	return NULL;
}

/* Whether the calling process is in the middle of a record. Takes no lock. */
bool uuid7_partial_pending(struct uuid7_file *file)
{
	bool found;

	rcu_read_lock();
	found = find_own(file);
	rcu_read_unlock();
	return found;
}

static void remove_record(struct partial_record *record)
{
	list_del_rcu(&record->node);
	/*
	 * A reader under RCU may still compare this pointer, but not follow it.
	 */
	put_pid(record->owner);
	kfree_rcu(record, rcu);
}

/*
 * A zombie counts as exited. A process whose main thread alone has gone does
 * not.
 */
static bool has_exited(struct pid *tgid)
{
	struct task_struct *leader;
	bool exited;

	rcu_read_lock();
	leader = pid_task(tgid, PIDTYPE_TGID);
	exited = !leader || !atomic_read(&leader->signal->live);
	rcu_read_unlock();
	return exited;
}

/* Frees the entries of processes that have exited. Returns how many remain. */
static unsigned int reclaim_records(struct uuid7_file *file)
{
	struct partial_record *record, *next;
	unsigned int remaining = 0;

	lockdep_assert_held(&file->partials_lock);
	list_for_each_entry_safe(record, next, &file->partials, node) {
		if (has_exited(record->owner))
			remove_record(record);
		else
			remaining++;
	}
	return remaining;
}

/* With @nowait, as when io_uring tries a read inline, this must not sleep. */
static int lock_partials(struct uuid7_file *file, bool nowait)
{
	if (nowait)
		return mutex_trylock(&file->partials_lock) ? 0 : -EAGAIN;
	return mutex_lock_interruptible(&file->partials_lock) ? -ERESTARTSYS :
								0;
}

/* Makes one record in the file's present mode. @flags are UUID7_FILL_*. */
static int fill_record(struct uuid7_file *file, struct partial_record *record,
		       u32 flags)
{
	struct uuid7_mode mode = READ_ONCE(file->mode);
	struct kvec vec = {
		.iov_base = record->bytes,
		.iov_len = file->source->record_size(mode.format),
	};
	struct iov_iter iter;
	ssize_t ret;

	iov_iter_kvec(&iter, ITER_DEST, &vec, 1, vec.iov_len);
	ret = file->source->fill(file, &iter, mode.format, mode.flags | flags);
	record->pos = 0;
	record->len = vec.iov_len - iov_iter_count(&iter);
	return ret < 0 ? ret : 0;
}

/* Copies what is left of @record, as far as it fits. Returns how many bytes. */
static ssize_t copy_rest(struct partial_record *record, struct iov_iter *to)
{
	size_t copied = copy_to_iter(record->bytes + record->pos,
				     record->len - record->pos, to);

	record->pos += copied;
	return copied ? (ssize_t)copied : -EFAULT;
}

/* Copies from an entry of the list, and removes it when it is used up. */
static ssize_t read_entry(struct partial_record *record, struct iov_iter *to)
{
	ssize_t ret = copy_rest(record, to);

	if (record->pos == record->len)
		remove_record(record);
	return ret;
}

/* Copies from the calling process's entry. Returns 0 only if it has none. */
static ssize_t read_own(struct uuid7_file *file, struct iov_iter *to,
			bool nowait)
{
	struct partial_record *record;
	ssize_t ret = lock_partials(file, nowait);

	if (ret)
		return ret;
	record = find_own(file);
	if (record)
		ret = read_entry(record, to);
	mutex_unlock(&file->partials_lock);
	return ret;
}

/*
 * Makes a new record, copies its start, and keeps the rest as the calling
 * process's entry.
 *
 * The record is made before the lock is taken. Making a Snowflake can sleep
 * until the next time unit, and other processes must be able to finish their
 * records meanwhile. If another thread of this process has added an entry by
 * then, we read from that one, and our ID is never used.
 *
 * A record is kept only if this read delivers a part of it. One that a failed
 * read had left behind would reach a much later read as if it were new.
 */
static ssize_t read_new(struct uuid7_file *file, struct iov_iter *to, u32 flags,
			bool nowait)
{
	gfp_t gfp = nowait ? GFP_NOWAIT : GFP_KERNEL;
	struct partial_record *record, *existing;
	ssize_t ret;

	record = kmalloc(sizeof(*record), gfp | __GFP_ACCOUNT | __GFP_NOWARN);
	if (!record)
		return nowait ? -EAGAIN : -ENOMEM;
	ret = fill_record(file, record, flags) ?: lock_partials(file, nowait);
	if (ret)
		goto out_free;
	existing = find_own(file);
	if (existing)
		ret = read_entry(existing, to);
	else if (reclaim_records(file) >= UUID7_PARTIAL_MAX)
		ret = -EUSERS;
	else
		ret = copy_rest(record, to);
	if (record->pos && record->pos < record->len) {
		record->owner = get_pid(task_tgid(current));
		list_add_rcu(&record->node, &file->partials);
		record = NULL;
	}
	mutex_unlock(&file->partials_lock);
out_free:
	kfree(record);
	return ret;
}

/**
 * uuid7_partial_read() - read from the calling process's partial record
 * @file: the open file
 * @to: room for at least one byte
 * @flags: UUID7_FILL_* to add to the file's own, if a new record is needed
 * @nowait: do not sleep for the lock or for memory
 *
 * Return: the number of bytes copied, or a negative errno. -EUSERS can come
 * only before the first byte of a record, so it never leaves a caller with half
 * an ID.
 */
ssize_t uuid7_partial_read(struct uuid7_file *file, struct iov_iter *to,
			   u32 flags, bool nowait)
{
	return read_own(file, to, nowait) ?: read_new(file, to, flags, nowait);
}

/*
 * Discards the rest of the calling process's record. Other processes keep
 * theirs.
 */
int uuid7_partial_discard(struct uuid7_file *file)
{
	struct partial_record *record;
	int err = lock_partials(file, false);

	if (err)
		return err;
	record = find_own(file);
	if (record)
		remove_record(record);
	mutex_unlock(&file->partials_lock);
	return 0;
}

void uuid7_partial_init(struct uuid7_file *file)
{
	mutex_init(&file->partials_lock);
	INIT_LIST_HEAD(&file->partials);
}

/* For the file's release, when no read can be under way. */
void uuid7_partial_destroy(struct uuid7_file *file)
{
	struct partial_record *record, *next;

	list_for_each_entry_safe(record, next, &file->partials, node)
		remove_record(record);
	mutex_destroy(&file->partials_lock);
}
