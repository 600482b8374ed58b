// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Getting Snowflakes. The module gives each request at most one caller's share of a
 * time unit, so a call is a loop of requests. Only the module can know that a
 * node number is this host's alone, and so there is no fallback.
 */
#include <string.h>

#include "device.h"

/* Sleeps until the device may have IDs, or a signal or the deadline comes. */
static int wait_until(long long deadline_ns)
{
	long long left_ns = deadline_ns - clock_ns(CLOCK_MONOTONIC);
	int ret;

	if (left_ns <= 0)
		return -ETIMEDOUT;
	ret = uuid7_sys_poll(uuid7_device_fd(UUID7_DEVICE_SNOWFLAKE), left_ns);
	return ret < 0 && ret != -EINTR ? ret : 0;
}

int uuid7_snowflake(uint64_t *ids, size_t count, int timeout_ms)
{
	int saved __restore_errno = errno;
	unsigned int flags = timeout_ms < 0 ? 0 : UUID7_FILL_NOWAIT;
	long long deadline_ns = timeout_ms > 0 ?
					clock_ns(CLOCK_MONOTONIC) +
						timeout_ms * 1000000LL :
					0;
	int ret = uuid7_device_fd(UUID7_DEVICE_SNOWFLAKE);

	/* This leaves the rest zero after an error, and keeps valgrind quiet. */
	if (count)
		memset(ids, 0, count * sizeof(*ids));
	while (count && ret >= 0) {
		ret = uuid7_device_fill(ids, count, UUID7_FORMAT_U64, flags);
		if (ret > 0) {
			ids += ret;
			count -= ret;
		} else if (ret == -EAGAIN && flags) {
			ret = wait_until(deadline_ns);
		}
	}
	return ret < 0 ? ret : 0;
}
