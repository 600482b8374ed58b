/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Host order from one prefetched batch per process.
 *
 * The batch has a turn to itself, so any later request on the host, and the
 * opening of a window, moves the status page's turn. While that has not moved,
 * the batch's IDs are the newest there are, and handing out the next is as good
 * as asking the kernel.
 *
 * One word, the cursor, names the batch and what is left of it. A caller copies
 * an ID, checks the page, and claims the ID by compare-and-swap; if the cursor
 * has not changed, neither has anything that the caller read. Whoever finds the
 * batch empty or stale closes the cursor, refills and reopens it.
 *
 * selftests/model/ checks this protocol.
 */
#ifndef UUID7_BATCH_H
#define UUID7_BATCH_H

#include "pace.h"
#include "wiped.h"

#pragma GCC visibility push(hidden)

#define UUID7_CURSOR_LEFT 0xffffULL

/*
 * Wiped on fork; all zero is an empty batch. @stamp, @generation, @pace and @ids
 * change only while the cursor is closed. A batch ends with @ids. @size and
 * @plain_turn are hints, which need no exclusion.
 */
extern struct uuid7_batch {
	alignas(LARGEST_PAGE) _Atomic uint64_t cursor;
	_Atomic uint64_t stamp; /* the turn, XORed with the incarnation */
	_Atomic uint64_t generation;
	_Atomic uint64_t plain_turn;
	atomic_uint size;
	struct uuid7_pace pace;

	alignas(CACHE_LINE) uuid7_t ids[UUID7_PREFETCH_MAX];
} uuid7_batch;

enum uuid7_pop {
	UUID7_POPPED,
	UUID7_POP_NONE,
	UUID7_POP_LOST_RACE
};

/* Also true of a batch that a fork has wiped, in whole or in part. */
static __always_inline bool uuid7_batch_is_overtaken(void)
{
	uint64_t turn = uuid7_status_word(&uuid7_page()->turn);

	return (turn ^ uuid7_incarnation_now()) !=
	       load_relaxed(&uuid7_batch.stamp);
}

static __always_inline enum uuid7_pop uuid7_batch_pop(uint64_t cursor,
						      uuid7_t *id)
{
	size_t left = cursor & UUID7_CURSOR_LEFT;
	uuid7_t copy;

	if (!left)
		return UUID7_POP_NONE;
	copy = uuid7_batch.ids[UUID7_PREFETCH_MAX - left];
	if (uuid7_batch_is_overtaken() ||
	    uuid7_status_word(&uuid7_page()->generation) !=
		    load_relaxed(&uuid7_batch.generation))
		return UUID7_POP_NONE;
	/* Releases the reads above to the refiller that next closes the cursor. */
	if (unlikely(!atomic_compare_exchange_strong(&uuid7_batch.cursor,
						     &cursor, cursor - 1)))
		return UUID7_POP_LOST_RACE;
	*id = copy;
	return UUID7_POPPED;
}

/*
 * With fewer IDs in a hold, or between two requests of other writers, a window is
 * faster. A batch needs the module's timer, which can take microseconds to set in a VM.
 */
#define UUID7_BATCH_WORTHWHILE_IDS 256

/* Not an errno: there is no ID, and nothing is wrong. */
#define UUID7_BATCH_DECLINED 1

/*
 * For a process that can turn to windows instead. It replaces the batch, unless
 * batches are being cut short or another thread is in the way. @afresh forgets
 * how earlier batches fared.
 */
int uuid7_batch_try(uuid7_t *id, bool afresh);

/* For a process that has no windows. It gives an ID or an error. */
int uuid7_batch_next(uuid7_t *id, enum uuid7_pop first_try);

#pragma GCC visibility pop

#endif /* UUID7_BATCH_H */
