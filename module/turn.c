// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reserving 128-bit IDs, so that each sorts after all earlier ones.
 *
 * An ID starts with a timestamp, which we call its turn. A turn counts units of
 * 2^-20 ms, so it has a resolution of about a nanosecond. A counter follows it.
 * One atomic holds the newest turn that the module has used. It lives in a page
 * that processes can map read-only.
 *
 * To take a new turn, a CPU sets that atomic to the clock's time plus a small
 * random number. If the clock is behind the atomic, the CPU increments the
 * atomic instead.
 *
 * Each CPU caches its last turn, and can use it again with higher counter
 * values. That saves a write to the shared atomic. The CPU normally has to take
 * a new turn in two cases:
 *
 * - The clock has passed the cached turn, so IDs would carry an old time.
 * - Another CPU has taken a newer turn, so IDs would be out of order.
 *
 * core/reserve.h has that logic, and this file supplies the clock and the
 * per-CPU caches.
 *
 * Processes can also get IDs without a system call, in two ways. The module can
 * permit them to make IDs from the clock for a short period, which we call a
 * window (see window/). Those IDs do not change the atomic. A process can also
 * prefetch a batch of IDs, and hand them out until the module expires the
 * batch.
 *
 * Three rare events also change the newest turn:
 *
 * - The administrator sets a floor, an ID that all later IDs must sort after.
 * - The administrator orders a reset, which brings IDs back to the clock.
 * - The VM forks, which means that this VM is now a clone.
 *
 * Each of them takes these steps:
 *
 * 1. End the current window, and set the newest turn.
 * 2. Increment cache_generation, which makes every CPU drop its cached turn.
 * 3. Expire all prefetched batches. If this came before step 2, a process could
 *    at once fetch a new batch from an old cached turn. That batch would miss
 *    the expiry, and the process would hand out IDs from before the event.
 *
 * Every possible CPU has a cache, and its generation is checked at each use.
 * CPU hotplug therefore needs no handling.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ktime.h>
#include <linux/local_lock.h>
#include <linux/rcupdate.h>

#include "core/window.h"
#include "internal.h"

#define TURNS_PER_MS	 BIT_ULL(UUID7_TURN_MS_SHIFT)
#define TURNS_PER_SECOND (MSEC_PER_SEC * TURNS_PER_MS)

struct cpu_turn_cache {
	local_lock_t lock; /* guards the rest */
	struct uuid7_turn_cache cache;
	int generation; /* cache_generation when @cache was last used */
};

static DEFINE_PER_CPU(struct cpu_turn_cache, caches) = {
	.lock = INIT_LOCAL_LOCK(lock),
};

static atomic_t cache_generation __read_mostly;
static int lead_logged __read_mostly;

static u64 turn_now(void)
{
	struct timespec64 now;

	ktime_get_real_ts64(&now);
	return uuid7_turn_at(now.tv_sec, now.tv_nsec);
}

/*
 * Warns when the clock has fallen more than a second behind the IDs. It warns
 * again only after the clock has caught up in between.
 */
static void note_lead(u64 turn, u64 now)
{
	if (unlikely(READ_ONCE(lead_logged))) {
		if (turn >= now && turn < now + TURNS_PER_MS)
			WRITE_ONCE(lead_logged, 0);
	} else if (unlikely(turn > now + TURNS_PER_SECOND)) {
		/* Measure again, in case we were preempted after reading @now. */
		u64 lead_ns = uuid7_turn_lead();

		if (lead_ns > NSEC_PER_SEC && !xchg(&lead_logged, 1))
			pr_warn("IDs are %llu ms ahead of the clock, and hold still until it catches up; if the clock is right, see \"uuid7 reset\"\n",
				div_u64(lead_ns, NSEC_PER_MSEC));
	}
}

/*
 * Reserves @count IDs, at most UUID7_RANGE_MAX, in the order that @flags ask
 * for. The caller draws @random beforehand, so that the CSPRNG's lock is not
 * taken inside ours.
 */
struct uuid7_range uuid7_turn_reserve(struct uuid7_file *file, u32 count,
				      u32 flags, u32 random)
{
	struct uuid7_request req = { .nr = count, .random = random };
	struct uuid7_range range;
	struct cpu_turn_cache *cpu;
	int generation;
	u64 old_turn;

	/*
	 * With this flag, IDs need only rise within the open file. The CPU may
	 * then use its cached turn even if that is not the newest on the host.
	 * Two limits remain. The cached turn must be recent, as set by the
	 * module parameter hold_us. And it must not be below @file->last, the
	 * highest turn that any CPU has used for this open file.
	 */
	if (flags & UUID7_FILL_FILE_ORDER) {
		req.file_last = &file->last;
		req.hold = uuid7_turns_in_us(uuid7_hold_us);
	}

	local_lock(&caches.lock);
	cpu = this_cpu_ptr(&caches);
	/*
	 * Pairs with drop_turns(). If we see the new generation, we also see
	 * the new value of the newest turn. Without the acquire, we could cache
	 * a turn that is below a newly set floor, and keep using it.
	 */
	generation = atomic_read_acquire(&cache_generation);
	if (unlikely(cpu->generation != generation)) {
		cpu->generation = generation;
		cpu->cache.left = 0;
	}
	old_turn = cpu->cache.turn;
	req.now = turn_now();
	range = uuid7_windows_reserve(&cpu->cache, &req);
	local_unlock(&caches.lock);

	/*
	 * Version 1.1 of the library uses PREFETCH without FILE_ORDER. That
	 * library hands out a batch's first ID at once. Before each further ID,
	 * it reads the newest turn from the shared page. If the value has
	 * changed, someone else has made an ID, and the library drops its
	 * batch.
	 *
	 * IDs that are made in a window do not change the newest turn, so the
	 * old library would miss them and break the order. To be safe, we
	 * increment the newest turn, as if someone else had already made an ID.
	 * The old library then uses only the first ID of each batch, which is
	 * slow but correct.
	 */
	if ((flags & UUID7_FILL_PREFETCH) && !req.file_last)
		uuid7_atomic64_inc(&uuid7_status->newest_turn);

	uuid7_stat_add(UUID7_STAT_TURNS, range.turn != old_turn);
	note_lead(range.turn, req.now);
	return range;
}

/* Makes every CPU drop its cached turn, and expires all prefetched batches. */
static void drop_turns(void)
{
	/*
	 * A full barrier, after the change to the newest turn. Pairs with
	 * uuid7_turn_reserve().
	 */
	atomic_inc_return(&cache_generation);
	uuid7_page_expire();
}

/* Makes every later ID sort after @id. */
int uuid7_turn_set_floor(const u8 id[16])
{
	if (!uuid7_id_is_v7(id))
		return -EINVAL;
	if (uuid7_id_ms(id) >= UUID7_FLOOR_LIMIT_MS)
		return -ERANGE;
	uuid7_windows_block();
	uuid7_atomic64_max(&uuid7_status->newest_turn, uuid7_id_turn(id));
	uuid7_windows_unblock();
	drop_turns();
	return 0;
}

/*
 * Moves the newest turn back to the present. An administrator needs this after
 * the clock has been set far ahead by mistake. May sleep.
 *
 * This function does not lower @last in each struct uuid7_file, and does not
 * need to. That field only decides whether a CPU may reuse its cached turn. If
 * it is too high, requests on that file simply take a new turn every time.
 */
void uuid7_turn_reset(void)
{
	u64 old, now;

	/*
	 * The administrator has just corrected the clock. A reservation that is
	 * under way may still have the wrong time, and could store that as the
	 * newest turn after we have lowered it.
	 *
	 * Reservations hold a local lock, which is an RCU read-side section, so
	 * this waits until all of them have ended.
	 */
	synchronize_rcu();
	uuid7_windows_block();
	old = uuid7_atomic64_read(&uuid7_status->newest_turn);
	/*
	 * In normal operation the newest turn can be slightly ahead of the
	 * clock, because a new turn includes a small random number. We move it
	 * back only if it is more than UUID7_WAIT_LEAD_MAX turns ahead, so that
	 * a reset which was not needed breaks no order.
	 */
	do {
		now = turn_now();
	} while (old > now + UUID7_WAIT_LEAD_MAX &&
		 !uuid7_atomic64_try_cmpxchg(&uuid7_status->newest_turn, &old,
					     now));
	uuid7_windows_unblock();
	drop_turns();
	WRITE_ONCE(lead_logged, 0);
	uuid7_stat_add(UUID7_STAT_RESETS, 1);
	pr_notice("reset by %s[%d]: IDs moved back %llu ms\n", current->comm,
		  task_pid_nr(current),
		  div_u64(uuid7_turn_lead_ns(old, now), NSEC_PER_MSEC));
}

/*
 * Handles a VM fork. Both clones hold the same cached turns and prefetched
 * batches. Their processes also hold the same keys for making random bits in a
 * window. None of these may be used again.
 */
void uuid7_turn_fork(void)
{
	uuid7_windows_block();
	uuid7_windows_void_writers();
	uuid7_atomic64_inc(&uuid7_status->newest_turn);
	uuid7_windows_unblock();
	drop_turns();
}

/*
 * Builds an upper bound on every ID that has been issued since the last reset,
 * including those that processes have made in windows.
 */
void uuid7_turn_last_id(u8 id[16])
{
	uuid7_id_build(id, uuid7_windows_newest_turn(), UUID7_TURN_COUNTERS - 1,
		       UUID7_RANDOM_MASK);
}

/*
 * Returns how many nanoseconds IDs are ahead of the wall clock. The clock is
 * read last, so that preemption between the two readings cannot look like a
 * lead.
 */
u64 uuid7_turn_lead(void)
{
	u64 turn = uuid7_windows_newest_turn();

	return uuid7_turn_lead_ns(turn, turn_now());
}
