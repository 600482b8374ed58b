/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the module's files offer each other. They are listed from the top down,
 * and each calls only those below it. The arithmetic and the protocols are in
 * core/, which the library and the tests share.
 *
 * A read or UUID7_IOC_FILL on /dev/uuid7 takes this path:
 *
 *   device.c or ioctl.c   checks the request, and calls the device's source
 *   fill.c                splits it into ranges of up to 4096 IDs; for each,
 *     turn.c              reserves the range, which fixes the IDs' order
 *     random.c            gives their random bits
 *     core/encode.h       writes the records to the caller's buffer
 */
#ifndef UUID7_INTERNAL_H
#define UUID7_INTERNAL_H

#include <linux/list.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/poll.h>
#include <linux/uuid7.h>
#include <linux/wait.h>

#include "compat.h"
#include "core/encode.h"
#include "core/queue.h"
#include "core/reserve.h"

/* A caller that waits for Snowflakes. The lock in snowflake.c guards @entry. */
struct uuid7_snowflake_waiter {
	struct uuid7_waiter entry;
	wait_queue_head_t wait;
};

/* What UUID7_IOC_SET_MODE sets. It fits in one load, so reads need no lock. */
struct uuid7_mode {
	u16 format;
	u16 flags;
} __aligned(4);

/**
 * struct uuid7_file - an open file of any of the three devices
 * @source: the kind of ID that its device gives
 * @last: the newest turn that its requests in file order have used
 * @waiter: its place in the queue for Snowflakes, on behalf of poll() and of
 *	requests that do not block
 * @mode: the format and flags of its reads
 * @partials_lock: guards @partials, which may also be searched under RCU
 * @partials: the records that processes are reading in parts; see partial.c
 */
struct uuid7_file {
	const struct uuid7_source *source;
	struct uuid7_atomic64 last;
	struct uuid7_snowflake_waiter waiter;
	struct uuid7_mode mode;
	struct mutex partials_lock;
	struct list_head partials;
};

/**
 * struct uuid7_source - a kind of ID: 128-bit IDs, or Snowflakes
 * @flags: the UUID7_FILL_* flags that it accepts
 * @record_size: returns the size of a format's longest record, or 0 if this
 *	source does not have the format
 * @fill: writes up to as many records as fit in @to, which has room for at
 *	least one. It returns their number, or a negative errno if it wrote
 *	none.
 * @poll: the file operation, for a caller that has no partial record
 * @mmap: the file operation, or NULL
 */
struct uuid7_source {
	u32 flags;
	u32 (*record_size)(u32 format);
	ssize_t (*fill)(struct uuid7_file *file, struct iov_iter *to,
			u32 format, u32 flags);
	__poll_t (*poll)(struct file *filp, poll_table *table);
	int (*mmap)(struct vm_area_struct *vma);
};

/*
 * The status page with the kernel's atomic types: struct uuid7_status_page, and
 * the window after it. The three parts change at very different rates, so each
 * has cache lines of its own.
 */
struct uuid7_kernel_status {
	struct uuid7_atomic64 newest_turn;
	u64 reserved[15];
	atomic64_t generation;
	u64 unused[15];
	struct uuid7_window window;
};

/* device.c */
int uuid7_device_init(void);
void uuid7_device_exit(void);

/* ioctl.c */
long uuid7_ioctl(struct file *filp, unsigned int cmd, unsigned long arg);

/* partial.c */
void uuid7_partial_init(struct uuid7_file *file);
void uuid7_partial_destroy(struct uuid7_file *file);
bool uuid7_partial_pending(struct uuid7_file *file);
ssize_t uuid7_partial_read(struct uuid7_file *file, struct iov_iter *to,
			   u32 flags, bool nowait);
int uuid7_partial_discard(struct uuid7_file *file);

/* fill.c */
extern const struct uuid7_source uuid7_id_source;

/* snowflake.c */
extern const struct uuid7_source uuid7_snowflake_source;
int uuid7_snowflake_init(int node);
void uuid7_snowflake_exit(void);
void uuid7_snowflake_waiter_init(struct uuid7_snowflake_waiter *waiter);
void uuid7_snowflake_waiter_leave(struct uuid7_snowflake_waiter *waiter);
int uuid7_snowflake_grant(const struct uuid7_grant *grant);
void uuid7_snowflake_fork(void);
void uuid7_snowflake_info(struct uuid7_info *info);

/* sysfs.c */
extern const struct attribute_group *uuid7_id_groups[];
extern const struct attribute_group *uuid7_snowflake_groups[];

/* turn.c */
struct uuid7_range uuid7_turn_reserve(struct uuid7_file *file, u32 count,
				      u32 flags, u32 random);
int uuid7_turn_set_floor(const u8 id[16]);
void uuid7_turn_reset(void);
void uuid7_turn_fork(void);
void uuid7_turn_last_id(u8 id[16]);
u64 uuid7_turn_lead(void);

/* window/ioctl.c */
int uuid7_windows_ioctl(struct uuid7_writer __user *argp);

/* window/state.c */
void uuid7_windows_init(void);
struct uuid7_range uuid7_windows_reserve(struct uuid7_turn_cache *cache,
					 const struct uuid7_request *req);
u64 uuid7_windows_newest_turn(void);
void uuid7_windows_block(void);
void uuid7_windows_unblock(void);
void uuid7_windows_void_writers(void);
u64 uuid7_windows_opened(void);
u64 uuid7_windows_writers(void);

/* window/clock.c */
int uuid7_clock_init(bool windows);
void uuid7_clock_exit(void);
u32 uuid7_clock_window_state(void);

/* clone.c */
int uuid7_clone_init(void (*handler)(void));
void uuid7_clone_exit(void);
void uuid7_clone_check(void);
void uuid7_clone_info(struct uuid7_info *info);

/* page.c */
extern unsigned int uuid7_hold_us;
extern struct uuid7_kernel_status *uuid7_status;
int uuid7_page_init(unsigned int hold_us);
void uuid7_page_exit(void);
void uuid7_page_arm(void);
void uuid7_page_expire(void);
int uuid7_page_mmap(struct vm_area_struct *vma);

/* random.c */
#define UUID7_KEYSTREAM_MAX 2560 /* bytes in one call of uuid7_keystream() */
int uuid7_random_init(void);
void uuid7_random_exit(void);
int uuid7_random_wait(bool nowait);
__poll_t uuid7_random_poll(struct file *filp, poll_table *table);
void uuid7_random_salt(u64 value);
u64 uuid7_random_u64(void);
void uuid7_random_words(u64 *words, size_t count);
void uuid7_random_key(u8 key[CHACHA_KEY_SIZE]);
void uuid7_keystream_init(struct chacha_state *state);
void uuid7_keystream(struct chacha_state *state, u8 *to, size_t len);

/* copy.c */
size_t uuid7_copy_records(struct iov_iter *to, const void *records, size_t len,
			  size_t size);

/* Statistics, which any file adds to and sysfs.c shows. */
enum uuid7_stat {
	UUID7_STAT_IDS,
	UUID7_STAT_REQUESTS,
	UUID7_STAT_TURNS,
	UUID7_STAT_PREFETCHES,
	UUID7_STAT_RESETS,
	UUID7_STAT_SNOWFLAKES,
	UUID7_STAT_WAITS,
	UUID7_STAT_NO_NODE,
	UUID7_STAT_EXPIRED,
	UUID7_STAT_TIME_USED_UP,
	UUID7_STAT_FUTURE_EPOCH,
	UUID7_STAT_NODE_TOO_LARGE,
	UUID7_NR_STATS
};

DECLARE_PER_CPU(u64, uuid7_stats[UUID7_NR_STATS]);

static inline void uuid7_stat_add(enum uuid7_stat stat, u64 amount)
{
	this_cpu_add(uuid7_stats[stat], amount);
}

#endif /* UUID7_INTERNAL_H */
