// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * uuid7_next(): host order from one prefetched batch per process.
 *
 * The batch has a turn to itself, so any later request on the host moves the
 * status page's turn. While that has not moved, the batch's IDs are the newest
 * there are, and handing out the next is as good as asking the kernel.
 *
 * One word, the cursor, names the batch and what is left of it. A caller copies
 * a slot, checks the page, and claims the slot by compare-and-swap; if the
 * cursor has not changed, neither has anything that the caller read. Whoever
 * finds the batch empty or stale closes the cursor, refills and reopens it.
 * Others wait a bounded time, for the refiller may be preempted, or be the very
 * thread that their signal interrupted, and then ask the kernel themselves.
 *
 * selftests/model/ checks this protocol.
 */
#include <stdalign.h>

#include "backend.h"
#include "pace.h"

#define CURSOR_LEFT    0xffffULL
#define CURSOR_CLOSED  (1ULL << 16)
#define CURSOR_STALLED (1ULL << 17) /* closed, and not worth waiting for */
#define CURSOR_SERIAL  (1ULL << 18)

/* Outlasts the largest refill, even where a pause takes only 5 ns. */
#define REFILL_SPINS 4096

/*
 * A thread that loses a race stands back, so that the winner takes a run of IDs
 * with the cursor in its own cache. So does a process whose batch another has
 * just ended, or two would end each other's before either was used. With
 * stretches under BACKOFF_STRETCH, the wait would cost more than it gains.
 */
#define BACKOFF_SPINS	64
#define BACKOFF_STRETCH 8

/*
 * Wiped on fork; all zero is an empty batch. @page, @turn, @generation, @pace
 * and @ids change only while the cursor is closed. A batch ends with @ids.
 * @size and @plain_turn are hints, which need no exclusion.
 */
struct batch {
	_Atomic uint64_t cursor;
	const struct uuid7_status_page *_Atomic page;
	_Atomic uint64_t turn;
	_Atomic uint64_t generation;
	_Atomic uint64_t plain_turn;
	atomic_uint size;
	struct uuid7_pace pace;

	alignas(128) uuid7_t ids[UUID7_PREFETCH_MAX];
};

static void *_Atomic the_batch;

int uuid7_next_prepare(void)
{
	return uuid7_map_wiped_once(sizeof(struct batch), &the_batch);
}

/* Not an errno: another caller has made progress instead. */
#define RETRY 1

enum pop {
	POPPED,
	POP_NONE,
	POP_LOST_RACE
};

static __always_inline bool is_overtaken(const struct batch *batch,
					 const struct uuid7_status_page *page)
{
	return uuid7_status_word(&page->turn) != load_relaxed(&batch->turn);
}

static __always_inline enum pop pop(struct batch *batch, uint64_t cursor,
				    uuid7_t *id)
{
	const struct uuid7_status_page *page = load_relaxed(&batch->page);
	size_t left = cursor & CURSOR_LEFT;
	uuid7_t slot;

	if (unlikely(!left))
		return POP_NONE;
	slot = batch->ids[UUID7_PREFETCH_MAX - left];
	if (unlikely(is_overtaken(batch, page) ||
		     uuid7_status_word(&page->generation) !=
			     load_relaxed(&batch->generation)))
		return POP_NONE;
	/* Releases the reads above to the refiller that next closes the cursor. */
	if (unlikely(!private_cas(&batch->cursor, cursor, cursor - 1)))
		return POP_LOST_RACE;
	*id = slot;
	return POPPED;
}

static int fill_plain(uuid7_t *id)
{
	int got = uuid7_device_fill(id, 1, UUID7_FORMAT_RAW, 0);

	return got < 0 ? got : 0;
}

/* Serves a caller that has no batch, and notices when it needs one. */
static int fill_paced(struct batch *batch, uuid7_t *id)
{
	int err = fill_plain(id);
	uint64_t turn;

	if (err)
		return err;
	turn = uuid7_id_turn(id->bytes);
	if (load_relaxed(&batch->size) <= 1)
		store_relaxed(&batch->size,
			      uuid7_pace_start(load_relaxed(&batch->plain_turn),
					       turn));
	store_relaxed(&batch->plain_turn, turn);
	return 0;
}

/*
 * Pairs with the acquiring load of the cursor before each pop(). It is a
 * compare-and-swap so that, after a fork from a signal handler, the child does
 * not publish a batch that has been wiped.
 */
static void publish(struct batch *batch, uint64_t closed, unsigned int left)
{
	uint64_t open = closed & ~CURSOR_CLOSED;

	if (!private_cas(&batch->cursor, closed, open | left))
		private_cas(&batch->cursor, closed | CURSOR_STALLED, open);
}

/* The first ID is made during this call, so it needs no check: hence progress. */
static int refill(struct batch *batch, uint64_t closed, unsigned int size,
		  uuid7_t *id)
{
	const struct uuid7_status_page *page = uuid7_device_page();
	uuid7_t *first = &batch->ids[UUID7_PREFETCH_MAX - size];
	int got;

	store_relaxed(&batch->page, page);
	store_relaxed(&batch->generation, uuid7_status_word(&page->generation));
	got = uuid7_device_fill(first, size, UUID7_FORMAT_RAW,
				UUID7_FILL_PREFETCH);
	if (got > 0) {
		*id = *first;
		store_relaxed(&batch->turn, uuid7_id_turn(id->bytes));
	}
	/* A signal can cut a fill short, and then it ends in the wrong place. */
	publish(batch, closed, got == (int)size ? size - 1 : 0);
	return got < 0 ? got : 0;
}

static void back_off(void)
{
	for (int spins = 0; spins < BACKOFF_SPINS; spins++)
		cpu_relax();
}

/* Closes @cursor and replaces its batch. Returns RETRY after a lost race. */
static int replace(struct batch *batch, uint64_t cursor, unsigned int size,
		   uuid7_t *id)
{
	uint64_t closed = ((cursor & ~CURSOR_LEFT) + CURSOR_SERIAL) |
			  CURSOR_CLOSED;

	if (!private_cas(&batch->cursor, cursor, closed))
		return RETRY;
	if ((cursor & CURSOR_LEFT) && batch->pace.expected >= BACKOFF_STRETCH &&
	    is_overtaken(batch, load_relaxed(&batch->page)))
		back_off();
	size = uuid7_pace_resize(&batch->pace, size, cursor & CURSOR_LEFT);
	store_relaxed(&batch->size, size);
	if (size > 1)
		return refill(batch, closed, size, id);
	publish(batch, closed, 0);
	return fill_paced(batch, id);
}

/* Returns whether the cursor has moved on from @closed. */
static bool await_refill(struct batch *batch, uint64_t closed)
{
	if ((closed & CURSOR_STALLED) || __libc_single_threaded)
		return false;
	for (int spins = 0; spins < REFILL_SPINS; spins++) {
		if (load_relaxed(&batch->cursor) != closed)
			return true;
		cpu_relax();
	}
	return !private_cas(&batch->cursor, closed, closed | CURSOR_STALLED);
}

static int try_next(struct batch *batch, uuid7_t *id)
{
	uint64_t cursor = load_acquire(&batch->cursor);
	unsigned int size = load_relaxed(&batch->size);
	enum pop result = pop(batch, cursor, id);

	if (result == POPPED)
		return 0;
	if (result == POP_LOST_RACE) {
		back_off();
		return RETRY;
	}
	if (cursor & CURSOR_CLOSED)
		return await_refill(batch, cursor) ? RETRY : fill_plain(id);
	return size > 1 ? replace(batch, cursor, size, id) :
			  fill_paced(batch, id);
}

static __slow_path int next_from_device(uuid7_t *id, enum pop first_try)
{
	int saved __restore_errno = errno;
	struct batch *batch = load_acquire(&the_batch);
	int err;

	if (!batch)
		return fill_plain(id);
	if (first_try == POP_LOST_RACE)
		back_off();
	do
		err = try_next(batch, id);
	while (err == RETRY);
	return err;
}

static __slow_path int next_unbatched(uuid7_t *id, enum pop first_try)
{
	int backend = uuid7_choice();

	if (backend == UUID7_BACKEND_PROCESS)
		return uuid7_local_next(id);
	return backend < 0 ? backend : next_from_device(id, first_try);
}

int uuid7_next(uuid7_t *id)
{
	struct batch *batch = load_acquire(&the_batch);
	enum pop result = POP_NONE;

	if (likely(batch))
		result = pop(batch, load_acquire(&batch->cursor), id);
	return likely(result == POPPED) ? 0 : next_unbatched(id, result);
}
