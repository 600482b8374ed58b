// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The sequence of 128-bit IDs: core/reserve.h, with a lane for each CPU.
 *
 * A floor, a reset or a VM fork sets the shared word, then starts a new era,
 * which voids the turn of every lane, then ends the prefetched batches. A lane
 * exists for every possible CPU and is checked on each use, so CPU hotplug
 * needs no callback.
 *
 * A reset can leave a file's last turn ahead of the shared word. No lane then
 * serves that file, which takes a new turn for each request and stays in order.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ktime.h>
#include <linux/local_lock.h>
#include <linux/rcupdate.h>

#include "internal.h"

#define TURNS_PER_STEP	 BIT_ULL(UUID7_TIEBREAK_BITS)
#define TURNS_PER_SECOND ((u64)MSEC_PER_SEC << UUID7_TURN_MS_SHIFT)

struct cpu_lane {
	local_lock_t lock; /* guards the rest */
	struct uuid7_lane lane;
	int era;
};

static DEFINE_PER_CPU(struct cpu_lane, lanes) = {
	.lock = INIT_LOCAL_LOCK(lock),
};

static atomic_t era __read_mostly;
static int lead_logged __read_mostly;

static u64 turn_now(void)
{
	struct timespec64 now;

	ktime_get_real_ts64(&now);
	return uuid7_turn_at(now.tv_sec, now.tv_nsec);
}

/* Logs once for each time that the clock falls over a second behind. */
static void note_lead(u64 turn, u64 now)
{
	if (unlikely(READ_ONCE(lead_logged))) {
		if (turn >= now && turn < now + TURNS_PER_STEP)
			WRITE_ONCE(lead_logged, 0);
	} else if (unlikely(turn > now + TURNS_PER_SECOND)) {
		/* @now is stale if this task was preempted since reading it. */
		u64 lead_ns = uuid7_turn_lead();

		if (lead_ns > NSEC_PER_SEC && !xchg(&lead_logged, 1))
			pr_warn("IDs are %llu ms ahead of the clock, and hold still until it catches up; if the clock is right, see \"uuid7 reset\"\n",
				div_u64(lead_ns, NSEC_PER_MSEC));
	}
}

/* The caller draws @random, as that takes a lock of its own. */
struct uuid7_run uuid7_turn_reserve(struct uuid7_file *file, u32 count,
				    u32 flags, u32 random)
{
	struct uuid7_request req = { .count = count, .random = random };
	struct uuid7_run run;
	struct cpu_lane *cpu;
	int current_era;
	u64 old_turn;

	if (flags & UUID7_FILL_FILE_ORDER) {
		req.file_last = &file->last;
		req.hold = uuid7_turns_in_us(uuid7_hold_us);
	} else {
		req.private = flags & UUID7_FILL_PREFETCH;
	}

	local_lock(&lanes.lock);
	cpu = this_cpu_ptr(&lanes);
	/*
	 * Pairs with new_era(). A lane stamped with the new era takes its
	 * turn from the new value of the shared word.
	 */
	current_era = atomic_read_acquire(&era);
	if (unlikely(cpu->era != current_era)) {
		cpu->era = current_era;
		cpu->lane.left = 0;
	}
	old_turn = cpu->lane.turn;
	req.now = turn_now();
	run = uuid7_reserve(uuid7_newest, &cpu->lane, &req);
	local_unlock(&lanes.lock);

	uuid7_count(UUID7_COUNT_TURNS, run.turn != old_turn);
	note_lead(run.turn, req.now);
	return run;
}

static void new_era(void)
{
	/* Fully ordered after the change to the shared word. */
	atomic_inc_return(&era);
	uuid7_page_expire();
}

int uuid7_turn_set_floor(const u8 id[16])
{
	if (!uuid7_id_is_v7(id))
		return -EINVAL;
	if (uuid7_id_ms(id) >= UUID7_FLOOR_LIMIT_MS)
		return -ERANGE;
	uuid7_word_raise(uuid7_newest, uuid7_id_turn(id));
	new_era();
	return 0;
}

void uuid7_turn_reset(void)
{
	u64 old, now;

	/*
	 * A reservation that read the clock before it was mended would raise
	 * the word again. A local lock is an RCU read section: wait them out.
	 */
	synchronize_rcu();
	old = uuid7_word_read(uuid7_newest);
	do {
		now = turn_now();
	} while (old >= now + TURNS_PER_STEP &&
		 !uuid7_word_swap(uuid7_newest, &old, now));
	new_era();
	WRITE_ONCE(lead_logged, 0);
	uuid7_count(UUID7_COUNT_RESETS, 1);
	pr_notice("reset by %s[%d]: IDs moved back %llu ms\n", current->comm,
		  task_pid_nr(current),
		  div_u64(uuid7_turn_lead_ns(old, now), NSEC_PER_MSEC));
}

void uuid7_turn_fork(void)
{
	uuid7_word_inc(uuid7_newest);
	new_era();
}

/* The highest ID that the newest turn can hold. */
void uuid7_turn_last_id(u8 id[16])
{
	uuid7_id_build(id, uuid7_word_read(uuid7_newest), UUID7_TURN_COUNTS - 1,
		       UUID7_RANDOM_MASK);
}

/* In nanoseconds. The clock is read last, so that a delay shows as no lead. */
u64 uuid7_turn_lead(void)
{
	u64 turn = uuid7_word_read(uuid7_newest);

	return uuid7_turn_lead_ns(turn, turn_now());
}
