// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Making an ID that sorts after one from another host, and measuring the lead.
 *
 * Once one of our IDs sorts after the ID that was seen, all later ones do. So a
 * call takes an ID, compares, sleeps and tries again until that happens. Only that
 * comparison decides when it returns.
 *
 * The length of a sleep is worked out from the two IDs, not from the clock. A tool
 * such as libfaketime changes the process's clocks but not the module's.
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

/* A long wait is cut into sleeps, so that it notices a step of the clock or a floor. */
#define LONGEST_SLEEP_NS (10 * NS_PER_MS)

/* An ID's time in 4096ths of a millisecond. */
static uint64_t steps_of(const uuid7_t *id)
{
	return uuid7_id_ms(id->bytes) << 12 |
	       (uuid7_load_be64(id->bytes) & 0xfff);
}

/* Converts such steps to nanoseconds, rounding up. Saturates at UINT64_MAX. */
static uint64_t steps_to_ns(uint64_t steps)
{
	if (steps >> 12 >= UINT64_MAX / NS_PER_MS)
		return UINT64_MAX;
	return (steps >> 12) * NS_PER_MS +
	       ((steps & 0xfff) * NS_PER_MS + 0xfff) / 4096;
}

/* How far @id, which was just made, is ahead of the clock that IDs follow. */
static uint64_t lead_ns(const uuid7_t *id)
{
	int saved __restore_errno = errno;
	uint64_t id_ns = steps_to_ns(steps_of(id));
	uint64_t now_ns = clock_ns(CLOCK_REALTIME);
	struct uuid7_info info;
	unsigned int backend;

	if (id_ns < now_ns + NS_PER_MS)
		return 0;
	/* The clock that was read may be a fake one, so the module decides. */
	if (!uuid7_backend(&backend, NULL) && backend == UUID7_BACKEND_DEVICE &&
	    !uuid7_get_info(&info))
		return info.lead_ns;
	return id_ns - now_ns;
}

int uuid7_lead(uint64_t *lead_ms)
{
	uuid7_t id;
	int err = uuid7_next(&id);

	if (!err)
		*lead_ms = lead_ns(&id) / NS_PER_MS;
	return err;
}

static bool is_after(const uuid7_t *id, const uuid7_t *seen)
{
	return memcmp(id, seen, sizeof(*id)) > 0;
}

int uuid7_try_after(const uuid7_t *seen, uuid7_t *id, uint64_t *wait_ns)
{
	uint64_t gap_ns;
	uuid7_t next;
	int err;

	if (!uuid7_id_is_v7(seen->bytes))
		return -ENOMSG;
	err = uuid7_next(&next);
	if (err)
		return err;
	if (is_after(&next, seen)) {
		*id = next;
		return 0;
	}
	/* IDs that lead the clock stand still until it has caught up. */
	gap_ns = steps_to_ns(steps_of(seen) - steps_of(&next) + 1);
	if (__builtin_add_overflow(gap_ns, lead_ns(&next), wait_ns))
		*wait_ns = UINT64_MAX;
	return -ETIMEDOUT;
}

/* Sleeps, with no cancellation point. Returns for how long, as a signal can end it. */
static int64_t sleep_ns(int64_t ns)
{
	struct __kernel_timespec duration = { .tv_nsec = ns }, rest = { 0 };
	int err = or_errno(
		syscall(SYS_SLEEP, CLOCK_MONOTONIC, 0, &duration, &rest));

	if (err == -EINTR)
		return ns - uuid7_min((int64_t)rest.tv_nsec, ns);
	return err ? err : ns;
}

/*
 * Only the time asleep counts against the timeout. Reading a clock instead would
 * make the wait endless under a fake one that stands still.
 */
int uuid7_next_after(const uuid7_t *seen, uuid7_t *id, int timeout_ms)
{
	int saved __restore_errno = errno;
	int64_t left_ns = timeout_ms * NS_PER_MS, slept_ns;
	uint64_t wait_ns = 0;
	int err;

	while ((err = uuid7_try_after(seen, id, &wait_ns)) == -ETIMEDOUT) {
		if (timeout_ms >= 0 && wait_ns > (uint64_t)left_ns)
			break;
		slept_ns = sleep_ns(
			uuid7_min(wait_ns, (uint64_t)LONGEST_SLEEP_NS));
		if (slept_ns < 0)
			return slept_ns;
		left_ns -= slept_ns;
	}
	return err;
}
