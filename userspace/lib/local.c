// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The fallback: IDs from the wall clock, made in the process.
 *
 * An ID's turn is the clock's nanosecond, which puts processes in order among
 * themselves unless the clock steps back or is coarse. Within the process, one
 * word holds the newest turn as in the module, and so order holds whatever the
 * clock does.
 *
 * Busy threads would fight over that word. They open a window instead, to the end
 * of the millisecond, in which each takes its turn from the clock alone and only
 * reads the word. A caller that finds the clock set back, or anything else amiss,
 * closes the window by raising the word to its end, above every ID that it gave.
 */
#include <string.h>

#include "backend.h"
#include "core/reserve.h"
#include "environment.h"
#include "slot.h"
#include "wall_clock.h"

#define MS_TURNS (1ULL << UUID7_TURN_MS_SHIFT)

/* The clock must have been seen to rise across this many hand-overs first. */
#define HANDOVERS_MIN 16

/* For how long there is no window once the clock has been seen to fall. */
#define DISTRUST_TURNS (60000 * MS_TURNS)

/* The clock's grain is measured again when these bits change: each second. */
#define GRAIN_PERIOD_SHIFT 30

#define KEY_TURNS_MAX (10 * MS_TURNS)
#define FEW_REFILLS   4 /* of 96 IDs each */

#define CHUNK_IDS (UUID7_POOL_BYTES / UUID7_RANDOM_BYTES)

/* None of this is wiped: a child's IDs sort after those made before the fork. */
static struct {
	alignas(CACHE_LINE) struct uuid7_word newest;

	/* The window is open while both the clock and @newest are below @until. */
	alignas(CACHE_LINE) _Atomic uint64_t until;
	_Atomic uint64_t offset; /* of the wall clock; it may only rise */
	_Atomic uint64_t tick; /* the last at which @offset was checked */
	atomic_uint rotation;
	_Atomic uint64_t opener; /* its incarnation, so that a fork frees this */
	_Atomic uint64_t distrust_until;
	_Atomic uint64_t grain_period;
	_Atomic enum uuid7_grain grain;
} process;

static enum uuid7_grain measure_grain(uint64_t now)
{
	enum uuid7_grain grain = uuid7_wall_grain();

	process.grain = grain;
	process.grain_period = now >> GRAIN_PERIOD_SHIFT;
	return grain;
}

static uint32_t take_u32(struct uuid7_slot *slot)
{
	return uuid7_load_le64(uuid7_slot_take(slot, sizeof(uint32_t)));
}

/* A random start for a run, among the counts that windows do not use. */
static uint32_t first_count(struct uuid7_slot *slot, uint32_t count)
{
	const struct uuid7_request run = { .count = count,
					   .random = take_u32(slot) };

	return uuid7_first_count(&run);
}

/*
 * A key ends with its millisecond, so that clones of a VM soon part ways. One that
 * has given few IDs may last a little longer, or a slow caller would pay for a
 * system call every few IDs.
 */
static __slow_path int start_millisecond(struct uuid7_slot *slot, uint64_t now)
{
	int saved __restore_errno = errno;
	struct uuid7_slot_state *state = &slot->state;

	if (state->key_expiry - now - 1 >= KEY_TURNS_MAX ||
	    slot->refills > FEW_REFILLS) {
		int err = uuid7_random(uuid7_slot_new_key(slot),
				       UUID7_KEY_SIZE);

		state->key_expiry = err ? 0 : slot->ms_turn + KEY_TURNS_MAX;
		state->key_checked = 0;
		if (err)
			return err;
	}
	if (process.grain_period != now >> GRAIN_PERIOD_SHIFT)
		measure_grain(now);
	state->key_checked = slot->ms_turn + MS_TURNS;
	state->number = first_count(slot, 1);
	return 0;
}

static __always_inline int check_key(struct uuid7_slot *slot, uint64_t now)
{
	if (likely(slot->state.key_checked == slot->ms_turn + MS_TURNS))
		return 0;
	return start_millisecond(slot, now);
}

/*
 * Gets the tick, and the wall clock less the monotonic clock during it, which
 * changes only when the clock is set. Returns false if that cannot be had exactly.
 *
 * It also raises the newest turn to the clock. So a caller with a reading from
 * before this tick, or from a clock that now stands still, has to use the word.
 */
static bool start_tick(uint64_t *tick, uint64_t *offset)
{
	/* The timer can tick between the readings, but not twice in a row. */
	for (int tries = 0; tries < 2; tries++) {
		*tick = uuid7_wall_tick();
		*offset = *tick - clock_ns(CLOCK_MONOTONIC_COARSE);
		uuid7_word_raise(&process.newest, uuid7_wall_turn());
		if (*tick && uuid7_wall_tick() == *tick)
			return true;
	}
	return false;
}

/* The timer and a step forward both leave the window good; a step back ends it. */
static __slow_path void check_tick(uint64_t until)
{
	uint64_t known = process.offset, tick, offset;

	if (!start_tick(&tick, &offset) || (int64_t)(offset - known) < 0)
		uuid7_word_raise(&process.newest, until);
	else if (atomic_compare_exchange_strong(&process.offset, &known,
						offset))
		process.tick = tick;
}

/*
 * Whether @now, just read from the clock, is a turn for this slot. If not, any ID
 * that the window has given lies below the higher of @now and the newest turn.
 */
static __always_inline bool window_serves(const struct uuid7_slot *slot,
					  uint64_t until, uint64_t now)
{
	if (now >= until || uuid7_word_read(&process.newest) >= until)
		return false;
	if (unlikely(uuid7_wall_tick() != process.tick)) {
		check_tick(until);
		return false;
	}
	/* Again, in case the tick or the rotation is a later window's. */
	if (unlikely(now <= uuid7_word_read(&process.newest)))
		return false;
	if (likely(now > slot->state.last))
		return true;
	/* Either a signal handler used the slot meanwhile, or the clock fell. */
	if (uuid7_wall_turn() <= slot->state.last)
		uuid7_word_raise(&process.newest, until);
	return false;
}

/* The caller has taken the turn @now. Nobody waits for another opener. */
static __slow_path void open_window(struct uuid7_slot *slot, uint64_t now)
{
	uint64_t opener = process.opener, tick, offset;

	if (uuid7_windows_forbidden || process.grain != UUID7_GRAIN_FINE ||
	    now < process.distrust_until || opener == slot->incarnation ||
	    !atomic_compare_exchange_strong(&process.opener, &opener,
					    slot->incarnation))
		return;
	if (now >= process.until) {
		if (start_tick(&tick, &offset)) {
			process.offset = offset;
			process.tick = tick;
			process.rotation = take_u32(slot);
			process.until = now | (MS_TURNS - 1);
		} else {
			process.distrust_until = now + 100 * MS_TURNS;
		}
	}
	process.opener = 0;
}

/* The newest turn, read before the clock, was @seen and not this slot's own. */
static __slow_path void note_handover(struct uuid7_slot *slot, uint64_t seen,
				      uint64_t now)
{
	/* The clock was set back, has become coarse or differs between CPUs. */
	if (seen >= now)
		store_relaxed(&process.distrust_until, seen + DISTRUST_TURNS);
	else if (slot->state.handovers < HANDOVERS_MIN)
		slot->state.handovers++;
	else if (now - seen < MS_TURNS / 4)
		open_window(slot, now);
}

static __always_inline uint64_t take_turn(uint64_t now)
{
	__u64 old = uuid7_word_read(&process.newest);

	while (likely(old < now))
		if (likely(uuid7_word_swap(&process.newest, &old, now)))
			return now;
	return uuid7_word_inc(&process.newest);
}

/* So that the next call, in whichever process, reads a later time. */
static __always_inline void outlast_tie(uint64_t now)
{
	if (unlikely(load_relaxed(&process.grain) == UUID7_GRAIN_TIES))
		uuid7_wall_await_step(now);
}

/* Makes at most UUID7_RUN_MAX IDs. */
static int make_run(struct uuid7_slot *slot, uuid7_t *ids, uint32_t count)
{
	uint64_t until = process.until;
	uint64_t now = uuid7_slot_turn(slot, clock_ns(CLOCK_REALTIME));
	struct uuid7_run run = { .count = count };
	int err = check_key(slot, now);

	if (err)
		return err;
	/* A run always takes a turn from the word, but the window must be checked. */
	window_serves(slot, until, now);
	run.turn = take_turn(now);
	slot->state.last = run.turn;
	run.first = first_count(slot, count);
	while (run.count) {
		struct uuid7_run chunk = uuid7_run_split(&run, CHUNK_IDS);

		uuid7_encode(ids, UUID7_FORMAT_RAW, chunk,
			     uuid7_slot_take(slot,
					     chunk.count * UUID7_RANDOM_BYTES));
		ids += chunk.count;
	}
	outlast_tie(now);
	return 0;
}

/* With no slot to be had, a key serves one call and nothing outlives it. */
static __slow_path int make_run_without_slot(uuid7_t *ids, uint32_t count)
{
	uint8_t pool[UUID7_KEYSTREAM_SIZE];
	struct uuid7_slot slot = { .pool = pool };
	int err = make_run(&slot, ids, count);

	explicit_bzero(pool, sizeof(pool));
	return err;
}

static int fill(uuid7_t *ids, size_t count)
{
	int err = 0;

	while (count && !err) {
		uint32_t step = uuid7_min(count, UUID7_RUN_MAX);
		struct uuid7_slot *slot = uuid7_slot_claim();

		err = slot ? make_run(slot, ids, step) :
			     make_run_without_slot(ids, step);
		if (slot && !uuid7_slot_release(slot))
			continue;
		ids += step;
		count -= step;
	}
	return err;
}

static int next(uuid7_t *id)
{
	uint64_t until = process.until;
	uint64_t seen = uuid7_word_read(&process.newest);
	uint64_t now = clock_ns(CLOCK_REALTIME), turn;
	struct uuid7_slot *slot = uuid7_slot_claim();
	uint32_t count = process.rotation;
	int err;

	if (unlikely(!slot))
		return make_run_without_slot(id, 1);
	now = uuid7_slot_turn(slot, now);
	err = check_key(slot, now);
	if (unlikely(err)) {
		uuid7_slot_release(slot);
		return err;
	}
	if (window_serves(slot, until, now)) {
		turn = now;
		count = (count + (slot - uuid7_slots)) % UUID7_WRITERS;
	} else {
		turn = take_turn(unlikely(now <= slot->state.last) ?
					 slot->state.last :
					 now);
		count = slot->state.number;
		if (unlikely(seen != slot->state.last))
			note_handover(slot, seen, now);
	}
	slot->state.last = turn;
	uuid7_slot_make(slot, id->bytes, turn, count);
	if (unlikely(!uuid7_slot_release(slot)))
		return fill(id, 1);
	outlast_tie(now);
	return 0;
}

static int prepare(void)
{
	uuid7_slots_prepare();
	return 0;
}

static unsigned int order(void)
{
	return measure_grain(uuid7_wall_turn()) == UUID7_GRAIN_COARSE ?
		       UUID7_ORDER_PROCESS :
		       UUID7_ORDER_CLOCK;
}

const struct uuid7_backend_ops uuid7_local_backend = {
	.id = UUID7_BACKEND_PROCESS,
	.prepare = prepare,
	.next = next,
	.fill = fill,
	.order = order,
};
