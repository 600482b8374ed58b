// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "window.h"

/* The module offers no window on a clock that stands still for this long. */
#define READS_PER_STEP_MAX 1024

#define READ(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

static const struct uuid7_window *shared_window(void)
{
	return (const void *)((const char *)uuid7_page() + UUID7_WINDOW_OFFSET);
}

/* Copies the window and reads the clock. Returns 0 unless the two go together. */
static __always_inline uint64_t read_window(struct uuid7_window *copy)
{
	const struct uuid7_window *window = shared_window();
	uint64_t now;

	copy->sequence = __atomic_load_n(&window->sequence, __ATOMIC_ACQUIRE);
	if (!(copy->sequence & 1))
		return 0;
	copy->flags = READ(window->flags);
	copy->from_ns = uuid7_status_word(&window->from_ns);
	copy->until_ns = uuid7_status_word(&window->until_ns);
	copy->offset_ns = uuid7_status_word(&window->offset_ns);
	copy->rotation = __atomic_load_n(&window->rotation, __ATOMIC_ACQUIRE);
	copy->key_generation = __atomic_load_n(&window->key_generation,
					       __ATOMIC_ACQUIRE);
	now = clock_ns(CLOCK_BOOTTIME);
	/*
	 * Pairs with the barrier in the module's closing of a window: either we
	 * see it closed, or the module reads a later time than ours. No fence
	 * orders a load after a reading of the clock, but a dependency does, and
	 * the clock's top bit is zero.
	 */
	return READ((&window->sequence)[now >> 63]) == copy->sequence ? now : 0;
}

static __slow_path bool clock_moves_on(uint64_t then)
{
	for (int reads = 0; reads < READS_PER_STEP_MAX; reads++)
		if (clock_ns(CLOCK_BOOTTIME) != then)
			return true;
	return false;
}

bool uuid7_window_next(uuid7_t *id)
{
	struct uuid7_window window;
	uint64_t reading = read_window(&window), now;
	struct uuid7_slot *slot = reading ? uuid7_slot_claim() : NULL;
	struct uuid7_slot_state *writer;
	bool good;

	if (!slot)
		return false;
	writer = &slot->state;
	now = reading - writer->clock_shift;
	good = now >= window.from_ns && now < window.until_ns &&
	       now > writer->last && now < writer->key_expiry &&
	       writer->key_generation == window.key_generation;
	if (likely(good)) {
		uuid7_slot_make(slot, id->bytes,
				uuid7_turn_of_ns(now + window.offset_ns),
				(writer->number + window.rotation) %
					UUID7_WRITERS);
		writer->last = now;
		writer->made = writer->sequence == window.sequence ?
				       writer->made + 1 :
				       1;
		writer->sequence = window.sequence;
	}
	return uuid7_slot_release(slot) && good &&
	       (!(window.flags & UUID7_WINDOW_READ_AGAIN) ||
		clock_moves_on(reading));
}

/* A move to another time namespace soon puts the time outside the span too. */
static bool has_writer(const struct uuid7_slot_state *writer)
{
	uint64_t now = clock_ns(CLOCK_BOOTTIME) - writer->clock_shift;

	return now >= writer->last && now < writer->key_expiry &&
	       writer->key_generation == READ(shared_window()->key_generation);
}

/* If the descriptor is stale this fails, and the plain request then mends it. */
int uuid7_window_ask(struct uuid7_slot *slot)
{
	bool needs_writer = slot && !has_writer(&slot->state);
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
