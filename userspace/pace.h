/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How many IDs to prefetch. A size of 0 or 1 means none: a plain fill for each
 * call, which arms no timer in the module.
 */
#ifndef UUID7_PACE_H
#define UUID7_PACE_H

#include "../module/core/id.h"
#include "device.h"

/*
 * The size that follows a batch of @size, of which @unused were thrown away.
 * The timer cuts one batch short in every hold, however busy the caller is, so
 * only a batch that was hardly used is halved.
 */
static inline unsigned int uuid7_pace_resize(unsigned int size,
					     unsigned int unused)
{
	if (unused)
		return size - uuid7_min(size, unused + 1) / 2;
	return uuid7_min(size + size / 8 + 1, UUID7_PREFETCH_MAX);
}

/*
 * The size that follows two plain fills with these turns. They carry the time,
 * which spares reading a clock: on some hosts that is a system call.
 */
static inline unsigned int uuid7_pace_start(uint64_t earlier, uint64_t later)
{
	uint64_t hold = uuid7_turns_in_us(uuid7_device_hold_us());

	return later - earlier < hold / 4 ? 2 : 1;
}

#endif /* UUID7_PACE_H */
