/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the module's files offer each other. Each calls only those below it. */
#ifndef UUID7_INTERNAL_H
#define UUID7_INTERNAL_H

#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/poll.h>
#include <linux/uuid7.h>
#include <linux/wait.h>

#include "compat.h"
#include "core/encode.h"
#include "core/queue.h"
#include "core/window.h"

/* A caller that waits for Snowflakes. The Snowflake lock guards @entry. */
struct uuid7_snowflake_waiter {
	struct uuid7_waiter entry;
	wait_queue_head_t wait;
};

/* Small enough to be read in one load. */
struct uuid7_mode {
	u16 format;
	u16 flags;
} __aligned(4);

struct uuid7_file {
	const struct uuid7_source *source;
	struct uuid7_atomic64 last; /* the newest turn used in file order */
	/* Stands in the queue for polls, and for requests that do not wait. */
	struct uuid7_snowflake_waiter waiter;

	struct uuid7_mode mode;
	struct mutex partials_lock;
	struct list_head partials;
};

/**
 * struct uuid7_source - a kind of ID
 * @flags: the UUID7_FILL_* that it takes
 * @record_size: the largest record of a format, or 0 for a format it lacks
 * @fill: writes at most as many records as fit, which is at least one; returns
 *	their number, or an error if there were none
 * @poll: the file operation, for a file with no partial record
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

/* window.c */
int uuid7_window_ioctl(struct uuid7_writer __user *argp);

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
int uuid7_turn_open_window(u32 rotation, struct uuid7_writer *writer);
int uuid7_turn_set_floor(const u8 id[16]);
void uuid7_turn_reset(void);
void uuid7_turn_fork(void);
u64 uuid7_turn_newest(void);
void uuid7_turn_last_id(u8 id[16]);
u64 uuid7_turn_lead(void);

/* clock.c */
int uuid7_clock_init(bool windows);
void uuid7_clock_exit(void);
int uuid7_clock_flags(void);
u32 uuid7_clock_window_state(void);

/* skew.c */
void uuid7_skew_set_source(bool matters);
void uuid7_skew_check_cpu(unsigned int cpu);
void uuid7_skew_check_all(void);
bool uuid7_skew_found(void);
void uuid7_skew_exit(void);

/* clone.c */
int uuid7_clone_init(void (*handler)(void));
void uuid7_clone_exit(void);
void uuid7_clone_check(void);
void uuid7_clone_info(struct uuid7_info *info);

/* page.c */
extern unsigned int uuid7_hold_us;
extern struct uuid7_window_ctl uuid7_window_ctl;
int uuid7_page_init(unsigned int hold_us);
void uuid7_page_exit(void);
void uuid7_page_arm(void);
void uuid7_page_expire(void);
int uuid7_page_mmap(struct vm_area_struct *vma);

/* random.c */
#define UUID7_KEYSTREAM_MAX 2560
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

/* Counters, which any file adds to and sysfs.c shows. */
enum uuid7_counter {
	UUID7_COUNT_IDS,
	UUID7_COUNT_REQUESTS,
	UUID7_COUNT_TURNS,
	UUID7_COUNT_PREFETCHES,
	UUID7_COUNT_RESETS,
	UUID7_COUNT_SNOWFLAKES,
	UUID7_COUNT_WAITS,
	UUID7_COUNT_NO_NODE,
	UUID7_COUNT_EXPIRED,
	UUID7_COUNT_TIME_USED_UP,
	UUID7_COUNT_FUTURE_EPOCH,
	UUID7_COUNT_NODE_TOO_LARGE,
	UUID7_COUNTERS
};

DECLARE_PER_CPU(u64, uuid7_counters[UUID7_COUNTERS]);

static inline void uuid7_count(enum uuid7_counter counter, u64 amount)
{
	this_cpu_add(uuid7_counters[counter], amount);
}

#endif /* UUID7_INTERNAL_H */
