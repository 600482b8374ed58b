/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How many IDs to prefetch. A size of 0 or 1 means none: a plain fill for each
 * call, which arms no timer in the module.
 */
#ifndef UUID7_PACE_H
#define UUID7_PACE_H

#include "core/id.h"
#include "device.h"

/* Any longer stretch is served by full batches. */
#define UUID7_STRETCH_MAX (16 * UUID7_PREFETCH_MAX)

/* About as many IDs as can be made for the fixed cost of a request. */
#define UUID7_REQUEST_IDS 48

/* A stretch is the IDs handed out between two batches that were cut short. */
struct uuid7_pace {
	unsigned int used; /* of the current stretch */
	unsigned int expected; /* a running mean of the earlier ones */
};

/*
 * The batch for the uncertain end of a stretch. A request costs as much as
 * dozens of IDs, so it pays to overshoot a short stretch.
 */
static inline unsigned int uuid7_pace_step(const struct uuid7_pace *pace)
{
	unsigned int step = pace->expected / 8 + UUID7_REQUEST_IDS;

	return uuid7_min(step, 2ULL * pace->expected) + 2;
}

/*
 * The size that follows a batch of @size, of which @unused were thrown away.
 * The timer ends a stretch in every hold, however busy the caller is. So most
 * of the expected stretch is fetched at once, and the rest in steps, of which
 * the timer can waste only one.
 */
static inline unsigned int uuid7_pace_resize(struct uuid7_pace *pace,
					     unsigned int size,
					     unsigned int unused)
{
	unsigned int used = uuid7_min(
		pace->used + size - uuid7_min(size, unused), UUID7_STRETCH_MAX);

	pace->used = unused ? 0 : used;
	if (unused) {
		pace->expected = (pace->expected + used) / 2;
		size = pace->expected * 3 / 4;
		if (size > 1)
			size = uuid7_max(size, uuid7_pace_step(pace));
	} else if (used < pace->expected) {
		size = uuid7_max(pace->expected - used, uuid7_pace_step(pace));
	} else {
		size = (used - pace->expected) / 2 + uuid7_pace_step(pace);
	}
	return uuid7_min(size, UUID7_PREFETCH_MAX);
}

/*
 * The size that follows two plain fills with these turns. They carry the time,
 * which spares reading a clock: on some hosts that is a system call.
 */
static inline unsigned int uuid7_pace_start(uint64_t earlier, uint64_t later)
{
	uint64_t hold = uuid7_turns_in_us(load_relaxed(&uuid7_device_hold_us));

	return later - earlier < hold / 4 ? 2 : 1;
}

#endif /* UUID7_PACE_H */
