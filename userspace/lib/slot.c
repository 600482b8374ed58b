// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The slots' slow paths: setting them up, finding a free one, and renewing one. */
#include <string.h>

#include "entropy.h"
#include "slot.h"
#include "wipe.h"

/* How far from its home a thread looks for a slot that no other thread prefers. */
#define NEIGHBOURS 8

/* A draw can fail while the generator is busy. Intel advises ten tries. */
#define DRAW_TRIES 10

#define NOT_PREPARED 1

alignas(LARGEST_PAGE) struct uuid7_slot uuid7_slots[UUID7_SLOTS];
struct uuid7_slot_lock uuid7_slot_locks[UUID7_SLOTS];

_Static_assert(sizeof(uuid7_slots) % LARGEST_PAGE == 0, "whole pages");
_Static_assert(offsetof(struct uuid7_slot, pool.bytes) == CACHE_LINE,
	       "the padding is right");

/* NOT_PREPARED, or the result of uuid7_slots_prepare(). */
static atomic_int prepare_result = NOT_PREPARED;

int uuid7_slots_prepare(void)
{
	if (prepare_result == NOT_PREPARED) {
		uuid7_cpu_random_prepare();
		prepare_result = uuid7_wipe_on_fork(uuid7_slots,
						    sizeof(uuid7_slots));
	}
	return prepare_result;
}

/* Finds the slot that this thread prefers, and adopts one if it has none yet. */
static unsigned int preferred_slot(uintptr_t self)
{
	unsigned int home = uuid7_slot_home(self);

	for (unsigned int i = 0; i < NEIGHBOURS; i++) {
		unsigned int at = (home + i) % UUID7_SLOTS;
		struct uuid7_slot_lock *lock = &uuid7_slot_locks[at];
		uintptr_t owner = load_relaxed(&lock->owner);

		if (owner == self ||
		    (!owner && atomic_compare_exchange_strong(&lock->owner,
							      &owner, self)))
			return at;
	}
	return home;
}

struct uuid7_slot_ref uuid7_slot_adopt(uintptr_t self)
{
	static struct uuid7_slot_lock always_taken = { .taken = true };

	if (load_relaxed(&prepare_result))
		return (struct uuid7_slot_ref){ uuid7_slots, &always_taken };
	return uuid7_slot_at(preferred_slot(self));
}

unsigned int uuid7_slot_trylock_any(void)
{
	unsigned int start;

	if (load_relaxed(&prepare_result))
		return UUID7_SLOTS;
	start = preferred_slot(uuid7_this_thread());
	for (unsigned int i = 0; i < UUID7_SLOTS; i++) {
		unsigned int at = (start + i) % UUID7_SLOTS;

		if (!load_relaxed(&uuid7_slot_locks[at].taken) &&
		    uuid7_lock_try(&uuid7_slot_locks[at]))
			return at;
	}
	return UUID7_SLOTS;
}

void uuid7_slot_wipe(struct uuid7_slot *slot)
{
	explicit_bzero(slot, sizeof(*slot));
}

__hot bool uuid7_slot_draw_mask(struct uuid7_slot *slot)
{
	for (int tries = 0; tries < DRAW_TRIES; tries++) {
		uint64_t mask = uuid7_cpu_random();

		/* After a suspend, some AMD CPUs report success and give all ones. */
		if (likely(mask && ~mask && mask != slot->mask)) {
			slot->mask = mask;
			return true;
		}
	}
	return false;
}

int uuid7_slot_seed(struct uuid7_slot *slot, uint64_t wall_ns)
{
	int saved __restore_errno = errno;
	uint8_t fresh[UUID7_CHACHA_KEY_SIZE] = { 0 };
	uint8_t *key = uuid7_pool_rekey(&slot->pool);
	int err = uuid7_getrandom(fresh, sizeof(fresh));

	/*
	 * The old key may be a writer's, which the module made different in each
	 * clone of a VM. getrandom() can be the same in both, so we must add to
	 * that key and not replace it.
	 */
	for (size_t i = 0; i < sizeof(fresh); i++)
		key[i] ^= fresh[i];
	explicit_bzero(fresh, sizeof(fresh));
	/* A faked clock can read 0, which must not mean that there is no key. */
	slot->seeded_ns = err ? 0 : uuid7_max(wall_ns, 1);
	return err;
}
