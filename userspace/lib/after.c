// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Order between hosts. Once one ID in host order sorts after the ID that was
 * seen, every later one does. So the call takes IDs until one does, and sleeps
 * in between. Only the comparison decides; the clock just says how long to sleep.
 */
#include <linux/time_types.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <uuid7.h>

#include "core/id.h"
#include "base.h"

#ifdef SYS_clock_nanosleep_time64
#define SYS_SLEEP SYS_clock_nanosleep_time64
#else
#define SYS_SLEEP SYS_clock_nanosleep
#endif

#define NS_PER_MS ((int64_t)UUID7_NS_PER_MS)

/* A step of the clock or a new floor is noticed within this time. */
#define LONGEST_SLEEP_NS (10 * NS_PER_MS)

/*
 * The time, at least 1 ns, until the wall clock passes the 4096th of a
 * millisecond that @seen sorts in. A host whose IDs are ahead of its clock has
 * as long to wait, because they stand still until the clock catches up.
 */
static int64_t ns_until_past(const uuid7_t *seen)
{
	int64_t steps = (uuid7_load_be64(seen->bytes) & 0xfff) + 1;
	int64_t ns;

	if (__builtin_mul_overflow(uuid7_id_ms(seen->bytes), NS_PER_MS, &ns) ||
	    __builtin_add_overflow(ns, steps * NS_PER_MS / 4096 + 1, &ns))
		return INT64_MAX;
	ns -= (int64_t)clock_ns(CLOCK_REALTIME);
	return ns > 0 ? ns : 1;
}

/* The C library's own sleeps are cancellation points. */
static int sleep_ns(int64_t ns)
{
	struct __kernel_timespec span = { .tv_nsec = ns };
	int err = or_errno(syscall(SYS_SLEEP, CLOCK_MONOTONIC, 0, &span, NULL));

	return err == -EINTR ? 0 : err;
}

static bool is_after(const uuid7_t *id, const uuid7_t *seen)
{
	return memcmp(id, seen, sizeof(*id)) > 0;
}

/* It uses uuid7_fill(), since a prefetched ID can be hold_us behind the clock. */
static int wait_for_id(const uuid7_t *seen, uuid7_t *id, int timeout_ms)
{
	int saved __restore_errno = errno;
	int64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) +
			      timeout_ms * NS_PER_MS;

	for (;;) {
		int64_t left_ns = deadline_ns - clock_ns(CLOCK_MONOTONIC);
		int64_t wait_ns = ns_until_past(seen);
		int err = uuid7_fill(id, 1);

		if (err || is_after(id, seen))
			return err;
		if (timeout_ms >= 0 && wait_ns > left_ns)
			return -ETIMEDOUT;
		err = sleep_ns(uuid7_min(wait_ns, LONGEST_SLEEP_NS));
		if (err)
			return err;
	}
}

int uuid7_next_after(const uuid7_t *seen, uuid7_t *id, int timeout_ms)
{
	uuid7_t next;
	int err;

	if (!uuid7_id_is_v7(seen->bytes))
		return -ENOMSG;
	err = uuid7_next(&next);
	if (!err && !is_after(&next, seen))
		err = wait_for_id(seen, &next, timeout_ms);
	if (!err)
		*id = next;
	return err;
}
