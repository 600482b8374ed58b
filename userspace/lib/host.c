// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The module as a back end. uuid7_next() has three ways to an ID in host order:
 *
 * - the batch, which is fastest while one thread is the host's only busy writer;
 * - a window, for busy writers that would cut each other's batches short;
 * - a plain request, for a caller too slow to gain from either.
 *
 * A call that neither the batch nor the window serves is a miss, and decides
 * which to set up next. All that it goes by are hints, on which order never rests.
 * They come from the times in IDs: the clock is read only while the module shows
 * a window, since otherwise reading it may be a system call.
 */
#include <sys/auxv.h>

#include "backend.h"
#include "batch.h"
#include "environment.h"
#include "window.h"

/* How many times hold_us to wait after batches were cut short. */
#define BATCH_RETRY_HOLDS 16

/* How many misses go by before a module that refused a window is asked again. */
#define PAUSE_MISSES 64

static _Atomic enum {
	REQUESTS_ONLY,
	WITH_BATCHES,
	WITH_WINDOWS
} ways;

static struct {
	/* The thread that refills the batch, or 0. */
	alignas(CACHE_LINE) _Atomic uintptr_t batcher;
	_Atomic uint64_t batch_given_up; /* a turn */
	_Atomic uint64_t last_miss; /* a turn */
	atomic_bool busy; /* the last two misses were close together */
	atomic_uint pause;
} hints;

static int prepare(void)
{
	struct uuid7_info info;
	int err = uuid7_device_attach(&info);

	if (err || uuid7_device_prefetch_error() ||
	    uuid7_wipe_on_fork(&uuid7_batch, sizeof(uuid7_batch)))
		return err;
	if (!(info.features & UUID7_FEATURE_WINDOW) ||
	    UUID7_WINDOW_STATE(info.features) == UUID7_WINDOWS_OFF ||
	    uuid7_windows_forbidden || !getauxval(AT_SYSINFO_EHDR)) {
		ways = WITH_BATCHES;
		return 0;
	}
	uuid7_slots_prepare();
	if (UUID7_WINDOW_STATE(info.features) != UUID7_WINDOWS_ON)
		store_relaxed(&hints.pause, PAUSE_MISSES);
	ways = WITH_WINDOWS;
	return 0;
}

static uint64_t holds(unsigned int count)
{
	return count * uuid7_turns_in_us(uuid7_device_hold_us());
}

/* Only a busy process asks whether windows are back. */
static bool windows_are_paused(void)
{
	unsigned int pause = load_relaxed(&hints.pause);

	if (!pause || !load_relaxed(&hints.busy))
		return pause;
	if (!--pause && uuid7_window_ask(NULL, 0))
		pause = PAUSE_MISSES;
	store_relaxed(&hints.pause, pause);
	return pause;
}

enum way {
	BY_REQUEST,
	BY_BATCH,
	BY_WINDOW
};

static enum way choose_way(const struct uuid7_slot_state *writer,
			   uint64_t reading)
{
	uint64_t idle_ns = reading - writer->clock_shift - writer->last;
	uint64_t newest = uuid7_status_word(&uuid7_page()->turn);
	uintptr_t batcher = load_relaxed(&hints.batcher);
	bool busy = load_relaxed(&hints.busy) ||
		    (reading && idle_ns < uuid7_device_hold_us() * 1000ULL);

	/* Two busy threads would fight over the batch's cursor. */
	if (batcher == uuid7_this_thread() || (batcher && busy)) {
		store_relaxed(&hints.batcher, 0);
		store_relaxed(&hints.batch_given_up, newest);
	}
	if (!busy)
		return BY_REQUEST;
	if (newest - load_relaxed(&hints.batch_given_up) <
		    holds(BATCH_RETRY_HOLDS) ||
	    (writer->key_expiry && writer->made < UUID7_BATCH_WORTHWHILE_IDS))
		return BY_WINDOW;
	store_relaxed(&hints.batcher, uuid7_this_thread());
	return BY_BATCH;
}

/*
 * Returns whether it made an ID. It takes a second try if only the first one's
 * reading shows the writer to have expired, or if the window ends too soon.
 */
static bool next_by_window(uuid7_t *id, uint64_t reading)
{
	for (int tries = 0; tries < 3; tries++) {
		struct uuid7_slot *slot = uuid7_slot_claim();
		int err;

		if (!slot)
			break;
		err = uuid7_window_ask(slot, reading);
		uuid7_slot_release(slot);
		if (err)
			break;
		if (uuid7_window_next(id, &reading))
			return true;
	}
	store_relaxed(&hints.pause, PAUSE_MISSES);
	return false;
}

static int next_by_chosen_way(uuid7_t *id, uint64_t reading)
{
	struct uuid7_slot *slot = uuid7_slot_claim();
	enum way way = BY_REQUEST;
	int ret = UUID7_BATCH_DECLINED;

	if (slot) {
		way = choose_way(&slot->state, reading);
		uuid7_slot_release(slot);
	}
	if (way == BY_BATCH)
		ret = uuid7_batch_try(id, true);
	else if (way == BY_WINDOW && next_by_window(id, reading))
		ret = 0;
	return ret == UUID7_BATCH_DECLINED ? uuid7_device_next(id) : ret;
}

/* A process that uses windows misses about once a hold. */
static void note_miss(const uuid7_t *id)
{
	uint64_t turn = uuid7_id_turn(id->bytes);
	bool soon = turn - load_relaxed(&hints.last_miss) < holds(2);

	store_relaxed(&hints.last_miss, turn);
	/* The batcher's own pace must not make another thread look busy. */
	store_relaxed(&hints.busy, soon && (load_relaxed(&hints.batcher) !=
						    uuid7_this_thread() ||
					    load_relaxed(&hints.pause)));
}

/* @reading is the boot clock, or 0 if that has not been read. */
static __slow_path int miss(uuid7_t *id, enum uuid7_pop pop, uint64_t reading)
{
	int saved __restore_errno = errno;
	int ret = UUID7_BATCH_DECLINED;

	if (ways == REQUESTS_ONLY)
		return uuid7_device_next(id);
	if (ways == WITH_BATCHES)
		return uuid7_batch_next(id, pop);
	if (windows_are_paused()) {
		ret = uuid7_batch_next(id, pop);
	} else {
		if (load_relaxed(&hints.batcher) == uuid7_this_thread())
			ret = uuid7_batch_try(id, false);
		if (ret != UUID7_BATCH_DECLINED)
			return ret;
		ret = next_by_chosen_way(id, reading);
	}
	if (!ret)
		note_miss(id);
	return ret;
}

static __slow_path int next_unbatched(uuid7_t *id, enum uuid7_pop pop)
{
	uint64_t now = 0;

	if (likely(ways == WITH_WINDOWS && uuid7_window_next(id, &now)))
		return 0;
	return miss(id, pop, now);
}

static int next(uuid7_t *id)
{
	enum uuid7_pop pop = uuid7_batch_pop(load_acquire(&uuid7_batch.cursor),
					     id);

	return likely(pop == UUID7_POPPED) ? 0 : next_unbatched(id, pop);
}

static int fill(uuid7_t *ids, size_t count)
{
	while (count) {
		int got = uuid7_device_fill(ids, count, UUID7_FORMAT_RAW, 0);

		if (got < 0)
			return got;
		ids += got;
		count -= got;
	}
	return 0;
}

static unsigned int order(void)
{
	return UUID7_ORDER_HOST;
}

const struct uuid7_backend_ops uuid7_host_backend = {
	.id = UUID7_BACKEND_DEVICE,
	.prepare = prepare,
	.next = next,
	.fill = fill,
	.order = order,
};
