/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Host order from the clock, inside the module's window. struct uuid7_window in
 * <linux/uuid7.h> gives the rules. Each slot is one writer, whose last,
 * key_expiry and clock_shift are on the boot clock.
 */
#ifndef UUID7_WINDOW_H
#define UUID7_WINDOW_H

#include "device.h"
#include "slot.h"

#pragma GCC visibility push(hidden)

/*
 * Asks for a window, and for a writer if @slot is not NULL and lacks one at the
 * time @reading of the boot clock. If that is 0, an expired one goes unnoticed.
 */
int uuid7_window_ask(struct uuid7_slot *slot, uint64_t reading);

bool uuid7_clock_moves_on(uint64_t reading);

static inline const struct uuid7_window *uuid7_window(void)
{
	return (const void *)((const char *)uuid7_page() + UUID7_WINDOW_OFFSET);
}

static __always_inline uint32_t uuid7_window_field(const __u32 *field)
{
	return __atomic_load_n(field, __ATOMIC_ACQUIRE);
}

/*
 * Makes an ID if a window is open and this thread's writer is good for it.
 * @reading receives the boot clock if that was read, or else 0.
 *
 * A CPU finishes earlier work before it reads the clock, but gets on with later
 * work meanwhile. So the clock comes as early as it can.
 */
static __always_inline bool uuid7_window_next(uuid7_t *id, uint64_t *reading)
{
	const struct uuid7_window *window = uuid7_window();
	uint32_t sequence = uuid7_window_field(&window->sequence), flags;
	struct uuid7_slot_state *writer;
	struct uuid7_slot *slot;
	uint64_t now;
	bool good;

	*reading = sequence & 1 ? clock_ns(CLOCK_BOOTTIME) : 0;
	slot = sequence & 1 ? uuid7_slot_claim() : NULL;
	if (!slot)
		return false;
	writer = &slot->state;
	now = *reading - writer->clock_shift;
	flags = uuid7_window_field(&window->flags);
	good = now < uuid7_status_word(&window->until_ns) &&
	       now >= uuid7_status_word(&window->from_ns) &&
	       now > writer->last && now < writer->key_expiry &&
	       writer->key_generation ==
		       uuid7_window_field(&window->key_generation);
	if (likely(good)) {
		uint64_t offset = uuid7_status_word(&window->offset_ns);
		uint32_t rotation = uuid7_window_field(&window->rotation);

		uuid7_slot_make(slot, id->bytes,
				uuid7_slot_turn(slot, now + offset),
				(writer->number + rotation) % UUID7_WRITERS);
		writer->last = now;
		if (unlikely(writer->sequence != sequence)) {
			writer->sequence = sequence;
			writer->made = 0;
		}
		writer->made++;
	}
	/*
	 * The last look at the sequence pairs with the barrier in the module's
	 * closing of a window: either we see it closed, or the module reads a
	 * later time than ours, give or take the margin that it allows.
	 */
	return likely(uuid7_slot_release(slot)) && likely(good) &&
	       likely(uuid7_window_field(&window->sequence) == sequence) &&
	       (!(flags & UUID7_WINDOW_READ_AGAIN) ||
		uuid7_clock_moves_on(*reading));
}

#pragma GCC visibility pop

#endif /* UUID7_WINDOW_H */
