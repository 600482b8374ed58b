// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Refilling the batch; see batch.h. Without windows, a thread that finds another
 * refilling waits a bounded time and then asks the kernel itself, for the
 * refiller may be preempted, or be the very thread that its signal interrupted.
 */
#include "batch.h"

#define CURSOR_CLOSED  (1ULL << 16)
#define CURSOR_STALLED (1ULL << 17) /* closed, and not worth waiting for */
#define CURSOR_SERIAL  (1ULL << 18)

/* Outlasts the largest refill, even where a pause takes only 5 ns. */
#define REFILL_SPINS 4096

/*
 * A thread that loses a race stands back, so that the winner takes a run of IDs
 * with the cursor in its own cache. So does a process whose batch another has
 * just ended, or two would end each other's before either was used. If fewer
 * than BACKOFF_IDS are used between two endings, the wait costs more than it gains.
 */
#define BACKOFF_SPINS 64
#define BACKOFF_IDS   8

#define FIRST_SIZE 16

struct uuid7_batch uuid7_batch;

static bool swap_cursor(uint64_t old, uint64_t value)
{
	return atomic_compare_exchange_strong(&uuid7_batch.cursor, &old, value);
}

/* Returns the closed cursor, or 0 after a lost race. */
static uint64_t close_cursor(uint64_t cursor)
{
	uint64_t closed = ((cursor & ~UUID7_CURSOR_LEFT) + CURSOR_SERIAL) |
			  CURSOR_CLOSED;

	return swap_cursor(cursor, closed) ? closed : 0;
}

/*
 * Pairs with the acquiring load of the cursor before each pop. It is a
 * compare-and-swap so that, after a fork from a signal handler, the child does
 * not publish a batch that has been wiped.
 */
static void publish(uint64_t closed, unsigned int left)
{
	uint64_t open = closed & ~CURSOR_CLOSED;

	if (!swap_cursor(closed, open | left))
		swap_cursor(closed | CURSOR_STALLED, open);
}

/* The first ID is made during this call, so it is good whatever happens next. */
static int refill(uint64_t closed, uint64_t incarnation, unsigned int size,
		  uuid7_t *id)
{
	uuid7_t *first = &uuid7_batch.ids[UUID7_PREFETCH_MAX - size];
	int got;

	store_relaxed(&uuid7_batch.size, size);
	if (size <= 1) {
		publish(closed, 0);
		return UUID7_BATCH_DECLINED;
	}
	store_relaxed(&uuid7_batch.generation,
		      uuid7_status_word(&uuid7_page()->generation));
	got = uuid7_device_fill(first, size, UUID7_FORMAT_RAW,
				UUID7_FILL_PREFETCH);
	*id = *first;
	store_relaxed(&uuid7_batch.stamp,
		      uuid7_id_turn(id->bytes) ^ incarnation);
	/* A signal can cut a fill short, and then it ends in the wrong place. */
	publish(closed, got == (int)size ? size - 1 : 0);
	if (got < 0)
		return got;
	return incarnation == uuid7_incarnation_now() ? 0 :
							UUID7_BATCH_DECLINED;
}

static unsigned int next_size(uint64_t cursor)
{
	return uuid7_pace_resize(&uuid7_batch.pace,
				 load_relaxed(&uuid7_batch.size),
				 cursor & UUID7_CURSOR_LEFT);
}

int uuid7_batch_try(uuid7_t *id, bool afresh)
{
	uint64_t incarnation = uuid7_incarnation();
	uint64_t cursor = load_acquire(&uuid7_batch.cursor);
	uint64_t closed = cursor & CURSOR_CLOSED ? 0 : close_cursor(cursor);
	struct uuid7_pace *pace = &uuid7_batch.pace;
	unsigned int size = FIRST_SIZE;

	if (!closed)
		return UUID7_BATCH_DECLINED;
	if (afresh) {
		/* Small batches soon run out for a second thread, if there is one. */
		*pace = (struct uuid7_pace){ 0 };
	} else {
		bool cut_short = cursor & UUID7_CURSOR_LEFT;

		/* A mean that started from 0 would halve the first stretch. */
		if (cut_short && !pace->expected)
			pace->expected = UUID7_BATCH_WORTHWHILE_IDS;
		size = next_size(cursor);
		if (cut_short && pace->expected < UUID7_BATCH_WORTHWHILE_IDS)
			size = 0;
	}
	return refill(closed, incarnation, size, id);
}

/* Serves a caller that has no batch, and notices when it needs one. */
static int fill_paced(uuid7_t *id)
{
	int err = uuid7_device_next(id);
	uint64_t turn;

	if (err)
		return err;
	turn = uuid7_id_turn(id->bytes);
	if (load_relaxed(&uuid7_batch.size) <= 1)
		store_relaxed(
			&uuid7_batch.size,
			uuid7_pace_start(load_relaxed(&uuid7_batch.plain_turn),
					 turn));
	store_relaxed(&uuid7_batch.plain_turn, turn);
	return 0;
}

static void back_off(void)
{
	for (int spins = 0; spins < BACKOFF_SPINS; spins++)
		cpu_relax();
}

/* Returns whether the cursor has moved on from @closed. */
static bool await_refill(uint64_t closed)
{
	if (closed & CURSOR_STALLED)
		return false;
	for (int spins = 0; spins < REFILL_SPINS; spins++) {
		if (load_relaxed(&uuid7_batch.cursor) != closed)
			return true;
		cpu_relax();
	}
	return !swap_cursor(closed, closed | CURSOR_STALLED);
}

static int replace(uint64_t closed, uint64_t cursor, uint64_t incarnation,
		   uuid7_t *id)
{
	int ret;

	if ((cursor & UUID7_CURSOR_LEFT) &&
	    uuid7_batch.pace.expected >= BACKOFF_IDS &&
	    uuid7_batch_is_overtaken())
		back_off();
	ret = refill(closed, incarnation, next_size(cursor), id);
	return ret == UUID7_BATCH_DECLINED ? fill_paced(id) : ret;
}

int uuid7_batch_next(uuid7_t *id, enum uuid7_pop first_try)
{
	for (enum uuid7_pop pop = first_try;;) {
		uint64_t incarnation, cursor, closed;

		if (pop == UUID7_POP_LOST_RACE)
			back_off();
		incarnation = uuid7_incarnation();
		cursor = load_acquire(&uuid7_batch.cursor);
		pop = uuid7_batch_pop(cursor, id);
		if (pop == UUID7_POPPED)
			return 0;
		if (pop == UUID7_POP_LOST_RACE)
			continue;
		if (cursor & CURSOR_CLOSED) {
			if (!await_refill(cursor))
				return uuid7_device_next(id);
			continue;
		}
		if (load_relaxed(&uuid7_batch.size) <= 1)
			return fill_paced(id);
		closed = close_cursor(cursor);
		if (closed)
			return replace(closed, cursor, incarnation, id);
	}
}
