// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "window.h"

/* The module offers no window on a clock that stands still for this long. */
#define READS_PER_STEP_MAX 1024

bool uuid7_clock_moves_on(uint64_t reading)
{
	for (int reads = 0; reads < READS_PER_STEP_MAX; reads++)
		if (clock_ns(CLOCK_BOOTTIME) != reading)
			return true;
	return false;
}

/* A move to another time namespace soon puts the time outside the span too. */
static bool has_writer(const struct uuid7_slot_state *writer, uint64_t reading)
{
	uint64_t now = reading - writer->clock_shift;

	/* Another user of the slot may have come between the reading and now. */
	if (reading && now < writer->last)
		now = clock_ns(CLOCK_BOOTTIME) - writer->clock_shift;
	return (reading ? now >= writer->last && now < writer->key_expiry :
			  writer->key_expiry) &&
	       writer->key_generation ==
		       uuid7_window_field(&uuid7_window()->key_generation);
}

/* If the descriptor is stale this fails, and the plain request then mends it. */
int uuid7_window_ask(struct uuid7_slot *slot, uint64_t reading)
{
	bool needs_writer = slot && !has_writer(&slot->state, reading);
	struct uuid7_writer got = { .flags = needs_writer ? UUID7_WRITER_NEW :
							    0 };
	int err = uuid7_sys_ioctl(uuid7_device_fd(UUID7_DEVICE_IDS),
				  UUID7_IOC_WINDOW, &got);

	if (err || !needs_writer)
		return err;
	slot->state = (struct uuid7_slot_state){
		.last = got.from_ns,
		.key_expiry = got.until_ns,
		.clock_shift = got.clock_shift_ns,
		.number = got.number,
		.key_generation = got.key_generation,
	};
	memcpy(uuid7_slot_new_key(slot), got.key, sizeof(got.key));
	explicit_bzero(got.key, sizeof(got.key));
	return 0;
}
