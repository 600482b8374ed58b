// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The fallback: the module's core, run in the process.
 *
 * A static word stands for the host's newest turn, and a few slots for its
 * CPUs. A caller takes a free slot and never waits for one: if all are busy it
 * makes do with a fresh one on its stack. That is what makes it safe in signal
 * handlers. Nothing is prefetched, since no timer could expire it.
 */
#include <sched.h>
#include <stdalign.h>
#include <time.h>

#include "core/encode.h"
#include "core/reserve.h"
#include "backend.h"

#define SLOTS	      32
#define CHUNK_IDS     512 /* with their random bytes, well inside an L1 cache */
#define POOL_BYTES    (CHUNK_IDS * UUID7_RANDOM_BYTES)
#define CHACHA_BLOCK  64
#define RESERVE_BYTES (UUID7_RESERVE_RANDOM_BITS / 8)

/*
 * Wiped on fork, which frees it and drops its turn and key. The rest belongs to
 * whoever set @busy. The unused random bytes are the last @left of the pool.
 */
struct slot {
	alignas(128) _Atomic uint64_t busy;
	struct uuid7_lane lane;
	uint64_t key_expiry; /* the millisecond after the key's own */
	uint64_t nonce;
	size_t left;
	uint8_t key[32];
	uint8_t pool[POOL_BYTES + UUID7_RANDOM_SLACK];
};

/* Not wiped: a child's IDs sort after those made before the fork. */
static alignas(128) struct uuid7_word newest;
static void *_Atomic the_slots;

int uuid7_local_prepare(void)
{
	return uuid7_map_wiped_once(SLOTS * sizeof(struct slot), &the_slots);
}

static __slow_path struct slot *claim_any(struct slot *slots)
{
	int saved __restore_errno = errno;
	unsigned int start = sched_getcpu();

	for (unsigned int i = 0; i < SLOTS; i++) {
		struct slot *slot = &slots[(start + i) % SLOTS];

		if (!load_relaxed(&slot->busy) &&
		    private_cas(&slot->busy, 0, 1))
			return slot;
	}
	return NULL;
}

static __always_inline struct slot *claim(void)
{
	struct slot *slots = load_acquire(&the_slots);

	if (__libc_single_threaded && likely(private_cas(&slots->busy, 0, 1)))
		return slots;
	return claim_any(slots);
}

/* Pairs with the compare-and-swap of the next claim. */
static __always_inline void release(struct slot *slot)
{
	atomic_store_explicit(&slot->busy, 0, memory_order_release);
}

static __always_inline uint64_t wall_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return uuid7_turn_at(now.tv_sec, now.tv_nsec);
}

static __slow_path int rekey(struct slot *slot, uint64_t expiry)
{
	int saved __restore_errno = errno;
	int err = uuid7_random(slot->key, sizeof(slot->key));

	slot->key_expiry = err ? 0 : expiry;
	slot->nonce = 0;
	slot->left = 0;
	return err;
}

/* A key lasts for its millisecond, so clones of a VM soon part ways. */
static __always_inline int check_key(struct slot *slot, uint64_t now)
{
	uint64_t expiry = (now >> UUID7_TURN_MS_SHIFT) + 1;

	return likely(slot->key_expiry == expiry) ? 0 : rekey(slot, expiry);
}

/* A slow caller gets one ID from each key, and should not pay for a pool. */
static __slow_path void refill_pool(struct slot *slot, size_t size)
{
	slot->left = slot->nonce || size > CHACHA_BLOCK ? POOL_BYTES :
							  CHACHA_BLOCK;
	uuid7_chacha20(&slot->pool[POOL_BYTES - slot->left], slot->left,
		       slot->nonce++, slot->key);
}

/* Returns @size fresh bytes. The caller takes those it uses off @left. */
static __always_inline const uint8_t *peek(struct slot *slot, size_t size)
{
	if (unlikely(slot->left < size))
		refill_pool(slot, size);
	return &slot->pool[POOL_BYTES - slot->left];
}

static __always_inline struct uuid7_run reserve(struct slot *slot, uint64_t now,
						size_t count)
{
	struct uuid7_request request = {
		.now = now,
		.count = count,
		.random = uuid7_load_be64(peek(slot, sizeof(uint64_t))) >>
			  (64 - UUID7_RESERVE_RANDOM_BITS),
	};
	uint64_t turn = slot->lane.turn;
	struct uuid7_run run = uuid7_reserve(&newest, &slot->lane, &request);

	/* Only a new turn uses the bits. */
	if (run.turn != turn)
		slot->left -= RESERVE_BYTES;
	return run;
}

/* Makes at most UUID7_RUN_MAX IDs. */
static int fill_run(struct slot *slot, uuid7_t *ids, size_t count)
{
	uint64_t now = wall_clock();
	int err = check_key(slot, now);
	struct uuid7_run run;

	if (err)
		return err;
	run = reserve(slot, now, count);
	while (run.count) {
		struct uuid7_run chunk = uuid7_run_split(&run, CHUNK_IDS);
		size_t size = (size_t)chunk.count * UUID7_RANDOM_BYTES;

		uuid7_encode(ids, UUID7_FORMAT_RAW, chunk, peek(slot, size));
		slot->left -= size;
		ids += chunk.count;
	}
	return 0;
}

static __slow_path int fill_run_spare(uuid7_t *ids, size_t count)
{
	struct slot spare = { 0 };

	return fill_run(&spare, ids, count);
}

int uuid7_local_fill(uuid7_t *ids, size_t count)
{
	int err = 0;

	while (count && !err) {
		size_t step = uuid7_min(count, UUID7_RUN_MAX);
		struct slot *slot = claim();

		err = slot ? fill_run(slot, ids, step) :
			     fill_run_spare(ids, step);
		if (slot)
			release(slot);
		ids += step;
		count -= step;
	}
	return err;
}

int uuid7_local_next(uuid7_t *id)
{
	uint64_t now = wall_clock();
	struct slot *slot = claim();
	int err;

	if (unlikely(!slot))
		return fill_run_spare(id, 1);
	err = check_key(slot, now);
	if (likely(!err)) {
		struct uuid7_run run = reserve(slot, now, 1);

		uuid7_id_build(id->bytes, run.turn, run.first,
			       uuid7_load_le64(peek(slot, UUID7_RANDOM_BYTES)));
		slot->left -= UUID7_RANDOM_BYTES;
	}
	release(slot);
	return err;
}
