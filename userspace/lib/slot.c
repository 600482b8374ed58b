// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "slot.h"
#include "wipe.h"

/* How far from its home a thread looks for a slot to call its own. */
#define NEIGHBOURS 8

alignas(LARGEST_PAGE) struct uuid7_slot uuid7_slots[UUID7_SLOTS];
struct uuid7_claim uuid7_claims[UUID7_SLOTS];

_Static_assert(sizeof(uuid7_slots) % LARGEST_PAGE == 0, "whole pages");

static atomic_bool prepared;

int uuid7_slots_prepare(void)
{
	int err = uuid7_wipe_on_fork(uuid7_slots, sizeof(uuid7_slots));

	uuid7_cpu_random_prepare();
	if (!err)
		prepared = true;
	return err;
}

static unsigned int preferred(uintptr_t self)
{
	unsigned int home = uuid7_slot_home(self);

	for (unsigned int i = 0; i < NEIGHBOURS; i++) {
		unsigned int at = (home + i) % UUID7_SLOTS;
		uintptr_t owner = load_relaxed(&uuid7_claims[at].owner);

		if (owner == self ||
		    (!owner && atomic_compare_exchange_strong(
				       &uuid7_claims[at].owner, &owner, self)))
			return at;
	}
	return home;
}

unsigned int uuid7_slot_claim_any(void)
{
	unsigned int start;

	if (!load_relaxed(&prepared))
		return UUID7_SLOTS;
	start = preferred(uuid7_this_thread());
	for (unsigned int i = 0; i < UUID7_SLOTS; i++) {
		unsigned int at = (start + i) % UUID7_SLOTS;

		if (!load_relaxed(&uuid7_claims[at].taken) &&
		    uuid7_claim_try(&uuid7_claims[at]))
			return at;
	}
	return UUID7_SLOTS;
}

void uuid7_slot_wipe(struct uuid7_slot *slot)
{
	explicit_bzero(slot, sizeof(*slot));
}
