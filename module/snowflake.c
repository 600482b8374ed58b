// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The source behind /dev/snowflake. It runs the generator of core/snowflake.h
 * and the queue of core/queue.h under one lock, and supplies what they leave to
 * their host: the clocks, sleeping, and a timer that serves the queue. The
 * timer runs only while someone waits.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ktime.h>
#include <linux/random.h>
#include <linux/ratelimit.h>

#include "internal.h"

/* How many IDs are formatted on the stack at a time. */
#define BOUNCE_IDS 24

/*
 * The errors that an operator must act on. Each is counted, and logged with
 * advice.
 */
static struct refusal {
	int err;
	enum uuid7_stat stat;
	const char *advice;
	struct ratelimit_state limit;
} refusals[] = {
	{ -ENODATA, UUID7_STAT_NO_NODE,
	  "this host has no node; start uuid7-lease, run \"uuid7 snowflake grant\", or load with snowflake_node=N" },
	{ -EKEYEXPIRED, UUID7_STAT_EXPIRED,
	  "the grant has expired; check uuid7-lease and the clock" },
	{ -EOVERFLOW, UUID7_STAT_TIME_USED_UP,
	  "the time field is used up; check the clock, or grant a layout with a later epoch" },
	{ -EDOM, UUID7_STAT_FUTURE_EPOCH,
	  "the epoch is in the future; check the clock and the layout" },
	{ -ERANGE, UUID7_STAT_NODE_TOO_LARGE,
	  "the node is too large for the layout; choose a smaller one" },
};

/*
 * Guards the three below, and every waiter's entry. The timer takes it too.
 * That runs in a softirq, because waking a long queue is too much work for a
 * hard interrupt, so everyone else disables bottom halves.
 */
static DEFINE_SPINLOCK(flake_lock);
static struct uuid7_flake flake;
static struct uuid7_queue queue;
static struct hrtimer queue_timer;

/*
 * Returns @err, and first counts and logs it if it is one of refusals[]. @what
 * names the thing that was refused.
 */
static int note_refusal(const char *what, int err)
{
	struct refusal *r;

	for (r = refusals; r < refusals + ARRAY_SIZE(refusals); r++) {
		if (r->err != err)
			continue;
		uuid7_stat_add(r->stat, 1);
		if (__ratelimit(&r->limit))
			pr_warn("Snowflake %s refused: %s\n", what, r->advice);
	}
	return err;
}

static void read_clock(struct uuid7_clock *clock)
{
	struct timespec64 wall;

	ktime_get_real_ts64(&wall);
	clock->wall_ms = wall.tv_sec * MSEC_PER_SEC +
			 wall.tv_nsec / NSEC_PER_MSEC;
	clock->wall_ns = wall.tv_nsec % NSEC_PER_MSEC;
	clock->boot_ns = ktime_get_boottime_ns();
}

/*
 * Takes the lock, and then reads the clocks. In the other order, the generator
 * could be given an earlier boot time after a later one.
 */
static void lock_flake(struct uuid7_clock *clock) __acquires(&flake_lock)
{
	spin_lock_bh(&flake_lock);
	read_clock(clock);
}

/* Releases the lock, and first starts the timer if someone is waiting. */
static void unlock_flake(const struct uuid7_clock *clock)
	__releases(&flake_lock)
{
	u64 wait_ns;

	lockdep_assert_held(&flake_lock);
	wait_ns = uuid7_queue_wait_ns(&queue, &flake, clock);
	if (wait_ns && !hrtimer_is_queued(&queue_timer))
		hrtimer_start(&queue_timer, clock->boot_ns + wait_ns,
			      HRTIMER_MODE_ABS_SOFT);
	spin_unlock_bh(&flake_lock);
}

static void serve_queue(const struct uuid7_clock *clock)
{
	struct uuid7_unit unit;

	lockdep_assert_held(&flake_lock);
	uuid7_queue_serve(&queue, &flake, clock, &unit);
}

static enum hrtimer_restart queue_timer_fired(struct hrtimer *timer)
{
	struct uuid7_clock clock;

	lock_flake(&clock);
	serve_queue(&clock);
	unlock_flake(&clock);
	return HRTIMER_NORESTART;
}

/*
 * Wakes a waiter. It may be on a sleeping caller's stack, which is safe because
 * that caller needs the lock to leave the queue.
 */
static void wake_waiter(struct uuid7_waiter *entry)
{
	struct uuid7_snowflake_waiter *waiter =
		container_of(entry, struct uuid7_snowflake_waiter, entry);

	lockdep_assert_held(&flake_lock);
	wake_up_interruptible_all(&waiter->wait);
}

void uuid7_snowflake_waiter_init(struct uuid7_snowflake_waiter *waiter)
{
	waiter->entry = (struct uuid7_waiter){ .want = 1 };
	init_waitqueue_head(&waiter->wait);
}

/*
 * Takes @waiter out of the queue, and passes any share that it had to the next.
 */
void uuid7_snowflake_waiter_leave(struct uuid7_snowflake_waiter *waiter)
{
	struct uuid7_clock clock;

	lock_flake(&clock);
	uuid7_queue_leave(&queue, &waiter->entry);
	serve_queue(&clock);
	unlock_flake(&clock);
}

/*
 * Takes up to @want IDs into @range without sleeping. If there are none, it
 * puts @entry in the queue and returns -EAGAIN. @entry is a blocking caller's
 * own, or else the file's.
 */
static int try_take(struct uuid7_file *file, struct uuid7_waiter *entry,
		    u32 want, struct uuid7_flake_range *range)
{
	struct uuid7_waiter *polled = &file->waiter.entry;
	u8 random = get_random_u8();
	struct uuid7_clock clock;
	int err;

	uuid7_clone_check();
	lock_flake(&clock);
	/* A blocking read after a poll gets the share that the poll won. */
	if (polled->share && !entry->share && !entry->next) {
		swap(entry->share, polled->share);
		uuid7_queue_leave(&queue, polled);
	}
	entry->want = want;
	err = uuid7_queue_take(&queue, &flake, &clock, entry, random, range);
	/*
	 * The file's next poll waits for as many IDs as this request wanted. If
	 * a poll is already in the queue, leave its number alone.
	 */
	if (!polled->next)
		polled->want = want;
	unlock_flake(&clock);
	return err;
}

/*
 * try_take() for a blocking caller, which sleeps until it has IDs or a signal.
 */
static int take_or_sleep(struct uuid7_file *file, u32 want,
			 struct uuid7_flake_range *range)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	struct uuid7_snowflake_waiter waiter;
	int err;

	uuid7_snowflake_waiter_init(&waiter);
	add_wait_queue(&waiter.wait, &wait);
	while ((err = try_take(file, &waiter.entry, want, range)) == -EAGAIN) {
		if (signal_pending(current)) {
			uuid7_snowflake_waiter_leave(&waiter);
			err = -ERESTARTSYS;
			break;
		}
		uuid7_stat_add(UUID7_STAT_WAITS, 1);
		wait_woken(&wait, TASK_INTERRUPTIBLE, MAX_SCHEDULE_TIMEOUT);
	}
	remove_wait_queue(&waiter.wait, &wait);
	return err;
}

/*
 * Writes the first few IDs of @range as 64-bit numbers, and returns how many.
 */
static size_t write_binary(struct iov_iter *to, struct uuid7_flake_range *range)
{
	u32 i, count = min_t(u32, range->nr, BOUNCE_IDS);
	u64 ids[BOUNCE_IDS];

	for (i = 0; i < count; i++)
		ids[i] = range->first + i * range->step;
	return uuid7_copy_records(to, ids, count * sizeof(*ids), sizeof(*ids));
}

/*
 * Writes the first few IDs of @range as lines, and returns how many. It stops
 * where IDs gain a digit, because uuid7_copy_records() needs records of one
 * size.
 */
static size_t write_decimal(struct iov_iter *to,
			    struct uuid7_flake_range *range)
{
	u32 i, count = min_t(u32, range->nr, BOUNCE_IDS);
	char lines[BOUNCE_IDS * UUID7_SIZE_DECIMAL + 1];
	size_t size = 0, len;

	for (i = 0; i < count; i++) {
		len = scnprintf(lines + i * size, UUID7_SIZE_DECIMAL + 1,
				"%llu\n", range->first + i * range->step);
		if (i && len != size)
			break;
		size = len;
	}
	return uuid7_copy_records(to, lines, i * size, size);
}

static u32 record_size(u32 format)
{
	if (format == UUID7_FORMAT_U64)
		return UUID7_SIZE_U64;
	return format == UUID7_FORMAT_DECIMAL ? UUID7_SIZE_DECIMAL : 0;
}

/*
 * The fill operation of struct uuid7_source. It gives IDs of one time unit
 * only.
 */
static ssize_t fill(struct uuid7_file *file, struct iov_iter *to, u32 format,
		    u32 flags)
{
	u32 want, size = record_size(format);
	struct uuid7_flake_range range;
	size_t written, done = 0;
	int err;

	if (WARN_ON_ONCE(!size))
		return -EINVAL;
	want = (u32)iov_iter_count(to) / size;
	if (flags & UUID7_FILL_NOWAIT)
		err = try_take(file, &file->waiter.entry, want, &range);
	else
		err = take_or_sleep(file, want, &range);
	if (err)
		return note_refusal("request", err);
	do {
		written = format == UUID7_FORMAT_U64 ?
				  write_binary(to, &range) :
				  write_decimal(to, &range);
		range.first += written * range.step;
		range.nr -= written;
		done += written;
	} while (written && range.nr);
	uuid7_stat_add(UUID7_STAT_SNOWFLAKES, done);
	return done ? (ssize_t)done : -EFAULT;
}

/*
 * The poll operation. If there are no IDs, the file joins the queue, and is
 * woken when it has been promised some.
 */
static __poll_t poll(struct file *filp, poll_table *table)
{
	struct uuid7_file *file = filp->private_data;
	struct uuid7_waiter *entry = &file->waiter.entry;
	struct uuid7_clock clock;
	struct uuid7_unit unit;
	int count;

	poll_wait(filp, &file->waiter.wait, table);
	uuid7_clone_check();
	lock_flake(&clock);
	count = uuid7_queue_ask(&queue, &flake, &clock, entry, &unit);
	unlock_flake(&clock);
	if (count < 0)
		return EPOLLIN | EPOLLRDNORM | EPOLLERR;
	return count ? EPOLLIN | EPOLLRDNORM : 0;
}

const struct uuid7_source uuid7_snowflake_source = {
	.flags = UUID7_FILL_NOWAIT,
	.record_size = record_size,
	.fill = fill,
	.poll = poll,
};

int uuid7_snowflake_grant(const struct uuid7_grant *grant)
{
	struct uuid7_clock clock;
	int err;

	uuid7_clone_check();
	lock_flake(&clock);
	err = uuid7_flake_grant(&flake, grant, &clock);
	/* The timer may be set for a longer unit; unlocking sets it again. */
	hrtimer_try_to_cancel(&queue_timer);
	serve_queue(&clock);
	unlock_flake(&clock);
	return note_refusal("grant", err);
}

void uuid7_snowflake_fork(void)
{
	u64 nonce = uuid7_random_u64();
	struct uuid7_clock clock;

	lock_flake(&clock);
	uuid7_flake_void(&flake, nonce);
	serve_queue(&clock);
	unlock_flake(&clock);
}

void uuid7_snowflake_info(struct uuid7_info *info)
{
	struct uuid7_clock clock;

	lock_flake(&clock);
	uuid7_flake_info(&flake, &clock, info);
	unlock_flake(&clock);
}

/*
 * Installs the grant for the snowflake_node parameter. The clock may not have
 * been set yet, so a time outside the layout's years does not fail the load.
 * Requests are refused until the clock is right.
 */
static int __init grant_at_load(int node, const struct uuid7_clock *clock)
{
	struct uuid7_grant grant = {
		.layout = UUID7_LAYOUT_TWITTER,
		.node = node,
		.until_ms = UUID7_GRANT_NO_END,
		.nonce = flake.grant.nonce,
	};
	int err = uuid7_grant_check(&grant);

	if (err)
		pr_err("snowflake_node must be 0 to %u\n",
		       (1U << grant.layout.node_bits) - 1);
	else
		uuid7_flake_install(&flake, &grant, clock);
	return err;
}

int __init uuid7_snowflake_init(int node)
{
	struct uuid7_clock clock;
	struct refusal *r;

	/* Log each kind once a minute, with no "callbacks suppressed" line. */
	for (r = refusals; r < refusals + ARRAY_SIZE(refusals); r++) {
		ratelimit_state_init(&r->limit, 60 * HZ, 1);
		ratelimit_set_flags(&r->limit, RATELIMIT_MSG_ON_RELEASE);
	}
	hrtimer_setup(&queue_timer, queue_timer_fired, CLOCK_BOOTTIME,
		      HRTIMER_MODE_ABS_SOFT);
	uuid7_queue_init(&queue, wake_waiter);
	read_clock(&clock);
	uuid7_flake_init(&flake, uuid7_random_u64(), &clock);
	return node == -1 ? 0 : grant_at_load(node, &clock);
}

void uuid7_snowflake_exit(void)
{
	hrtimer_cancel(&queue_timer);
}
