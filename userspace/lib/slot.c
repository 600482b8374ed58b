// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "slot.h"

/* How far from its home a thread looks for a slot to call its own. */
#define NEIGHBOURS 8

struct uuid7_slot uuid7_slots[UUID7_SLOTS];

/* Only a preference, so the entry of a thread that has ended does no harm. */
_Atomic uintptr_t uuid7_slot_owners[UUID7_SLOTS];

static alignas(LARGEST_PAGE) uint8_t pools[UUID7_SLOTS][UUID7_KEYSTREAM_SIZE];
static atomic_bool pools_are_wiped;

void uuid7_slots_prepare(void)
{
	if (!uuid7_wipe_on_fork(pools, sizeof(pools)))
		pools_are_wiped = true;
}

static unsigned int preferred(uintptr_t self)
{
	unsigned int home = uuid7_slot_home(self);

	for (unsigned int i = 0; i < NEIGHBOURS; i++) {
		unsigned int at = (home + i) % UUID7_SLOTS;
		uintptr_t owner = load_relaxed(&uuid7_slot_owners[at]);

		if (owner == self ||
		    (!owner && atomic_compare_exchange_strong(
				       &uuid7_slot_owners[at], &owner, self)))
			return at;
	}
	return home;
}

struct uuid7_slot *uuid7_slot_claim_any(void)
{
	unsigned int start;

	if (!load_relaxed(&pools_are_wiped))
		return NULL;
	start = preferred(uuid7_this_thread());
	for (unsigned int i = 0; i < UUID7_SLOTS; i++) {
		struct uuid7_slot *slot =
			&uuid7_slots[(start + i) % UUID7_SLOTS];

		if (!load_relaxed(&slot->busy) && uuid7_slot_try(slot))
			return slot;
	}
	return NULL;
}

void uuid7_slot_reset(struct uuid7_slot *slot)
{
	slot->incarnation = uuid7_incarnation();
	slot->pool = pools[slot - uuid7_slots];
	slot->state = (struct uuid7_slot_state){ 0 };
}
