// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * uuid7_next() and uuid7_fill() on a host that has the module. They make IDs
 * from the clock, with no system call, whenever the module allows it. The terms
 * are:
 *
 * turn    The unit of an ID's timestamp: 2^-20 ms of the wall clock, or just under
 *         a nanosecond. An ID consists of the number of its turn, a 14-bit counter
 *         field, and 40 random bits.
 * raw     CLOCK_MONOTONIC_RAW, which nobody can adjust. We read this clock, and
 *         convert it to the wall clock with an offset and a rate from the module.
 * window  A period of up to a second in which we may make our own IDs. The
 *         module describes it in a read-only page, as a struct uuid7_window.
 * writer  A permit from the module, good for a second. It holds a key for random
 *         bits, and a number that no other writer has. That number goes into the
 *         counter field, so two writers' IDs differ even in the same turn.
 * slot    A writer, its random bytes, and a cache of the parts of an ID that seldom
 *         change. Each call locks a slot. A thread usually has one to itself.
 *         In a program with many threads, some share. See slot.h.
 * mask    Our protection against VM snapshots. Two clones that resume from one
 *         snapshot have the same keys, so they would make the same random bits.
 *         We therefore XOR those bits with a mask from the CPU's hardware random
 *         generator, such as RDRAND. A mask expires after hold_us microseconds,
 *         which is a module parameter. Each clone then draws a different one.
 *
 * A call works much as the vDSO does. It reads the window's sequence number,
 * then the clock, and then the sequence number again. If the window has ended
 * or the writer has expired, it asks the module for a new one and tries again.
 * If it cannot get a usable window, it has the module make the IDs, which we
 * call a request.
 */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>

#include "backend.h"
#include "core/window.h"
#include "device.h"
#include "generator.h"

/* Larger fills go to the module, which on most CPUs makes that many IDs faster. */
#define WINDOW_FILL_MAX 1024

/*
 * After the clock is set back, the module refuses windows until the clock has
 * caught up, which can take hours. Asking for a window in every call would
 * waste a system call each time. So after MISSES_FEW refusals in a row, only
 * one call in ASK_PERIOD asks.
 */
#define MISSES_FEW 4
#define ASK_PERIOD 64

/* A window can end before we use it. One call tries at most this many windows. */
#define TRIES_MAX 4

/*
 * When we ask for a window, we also ask for a new writer if ours has less than
 * this much time left. That saves a second system call a moment later.
 */
#define WRITER_MARGIN_NS 100000

static atomic_bool windows_forbidden;
static __hot_data atomic_bool uses_windows, module_detects_clones;

/* Set for good once clock_gettime() is seen to differ from the module's clock. */
static __hot_data atomic_bool clock_is_faked;

/*
 * Reads UUID7_WINDOWS when the library is loaded. uuid7_next() cannot read it,
 * because getenv() is not safe in a signal handler or while another thread
 * calls setenv().
 */
static __attribute__((__constructor__(101))) void read_environment(void)
{
	const char *value = getenv("UUID7_WINDOWS");

	windows_forbidden = value && (!strcasecmp(value, "0") ||
				      !strcasecmp(value, "no") ||
				      !strcasecmp(value, "off") ||
				      !strcasecmp(value, "false"));
}

int uuid7_module_prepare(void)
{
	struct uuid7_info info;
	int err = uuid7_device_attach(&info);

	if (err)
		return err;
	module_detects_clones = info.clone_protection &
				UUID7_CLONE_GENERATION_ID;
	if (UUID7_WINDOW_STATE(info.features) != UUID7_WINDOWS_OFF &&
	    !windows_forbidden && getauxval(AT_SYSINFO_EHDR) &&
	    !uuid7_device_page_error() && !uuid7_slots_prepare())
		uses_windows = true;
	return 0;
}

static __always_inline const struct uuid7_window *window(void)
{
	return (const void *)((const char *)uuid7_page() + UUID7_WINDOW_OFFSET);
}

/* Whether we may read the CPU's cycle counter directly, instead of calling the vDSO. */
static __always_inline bool window_has_cycles(void)
{
	return UUID7_CAN_READ_CYCLES && uuid7_read_once(window()->counter_mult);
}

/*
 * Reads the host's raw clock from the cycle counter. The caller must check
 * afterwards that the window's sequence has not changed. Returns 0 if the
 * window ended long ago.
 */
static __always_inline uint64_t read_cycles_as_ns(void)
{
	const struct uuid7_window *page = window();
	bool lfence = uuid7_read_once(page->flags) & UUID7_WINDOW_LFENCE;
	uint64_t reading = likely(lfence) ? uuid7_cycles_read_lfence() :
					    uuid7_cycles_read();
	uint64_t cycles = reading - uuid7_read_once(page->counter_base);
	const struct uuid7_cycle_scale scale = {
		.mult = uuid7_read_once(page->counter_mult),
		.fraction = uuid7_read_once(page->counter_fraction),
		.shift = uuid7_read_once(page->counter_shift),
	};

	if (unlikely(cycles > UUID7_CYCLES_MAX))
		return 0;
	return uuid7_read_once(page->from_ns) +
	       uuid7_cycles_to_ns(&scale, cycles);
}

/*
 * Reads the host's raw clock through the vDSO. In a time namespace the vDSO
 * adds the namespace's offset, so we subtract that again.
 */
static __always_inline uint64_t read_vdso(const struct uuid7_slot *slot)
{
	return clock_ns(CLOCK_MONOTONIC_RAW) - slot->writer.clock_shift_ns;
}

/* Reads the host's raw clock in the way that the window offers. */
static __always_inline uint64_t read_clock(const struct uuid7_slot *slot)
{
	return likely(window_has_cycles()) ? read_cycles_as_ns() :
					     read_vdso(slot);
}

/* Spins until the clock reads @until_ns. Returns false if it does not do so soon. */
static __slow_path bool wait_for_clock(const struct uuid7_slot *slot,
				       uint64_t until_ns)
{
	for (int reads = 0; reads < UUID7_WAIT_READINGS_MAX; reads++)
		if (read_clock(slot) >= until_ns)
			return true;
	return false;
}

/* Whether the slot's writer may make an ID at the raw time @raw_ns. */
static __always_inline bool writer_is_valid_at(const struct uuid7_slot *slot,
					       uint64_t raw_ns)
{
	return raw_ns >= slot->cache.from_ns &&
	       raw_ns < slot->writer.until_ns &&
	       slot->writer.key_generation ==
		       uuid7_read_once(window()->key_generation);
}

/* Whether we can read the true clock. The cycle counter cannot be faked. */
static __always_inline bool clock_is_usable(void)
{
	return !load_relaxed(&clock_is_faked) || window_has_cycles();
}

/*
 * Converts a duration on the wall clock to one on the raw clock, erring on the
 * low side. The result is at least 1.
 */
static __always_inline uint64_t raw_ns_within(uint32_t wall_ns, int32_t rate)
{
	uint64_t gain = (uint64_t)wall_ns * MAX(rate, 0) >> UUID7_RATE_SHIFT;

	return wall_ns > gain + 1 ? wall_ns - gain - 1 : 1;
}

/*
 * Returns how many raw nanoseconds are surely enough for @turns turns to pass.
 *
 * One raw nanosecond is normally enough for each turn. But the wall clock can
 * run slower than the raw clock, and each turn then takes longer. @rate is the
 * difference between their speeds, and is negative in that case. To avoid a
 * division, we overestimate the extra time: if the wall clock is 1% slower, we
 * add 2%. That is enough for any value of @rate. The last 2 ns make up for
 * rounding.
 */
static __always_inline uint64_t raw_ns_to_pass(uint32_t turns, int32_t rate)
{
	uint64_t loss = -(int64_t)MIN(rate, 0);

	return turns + (2 * turns * loss >> UUID7_RATE_SHIFT) + 2;
}

/**
 * refresh() - check that the slot can make IDs in the window, and fill its cache
 * @slot: the locked slot
 * @sequence: the window's sequence, as the caller read it before the clock
 * @now: the caller's reading of the clock
 *
 * The cache stays valid until the first of four events: the wall clock enters
 * the next millisecond, the mask expires, the writer expires, or the window
 * ends.
 *
 * If the module changes the window while this function runs, the cache may be
 * filled with nonsense. That is harmless: the caller then finds that the
 * sequence has changed, and discards its IDs.
 *
 * Return: the time for the new IDs, which is @now or a later reading of the
 * clock, or 0 if the module must be asked first.
 */
static __slow_path __hot uint64_t refresh(struct uuid7_slot *slot,
					  uint32_t sequence, uint64_t now)
{
	const struct uuid7_clock_map map = uuid7_window_clock_map(window());
	const uint64_t hold_ns = load_relaxed(&uuid7_device_hold_us) * 1000ULL;
	uint64_t until_ns = uuid7_read_once(window()->until_ns);
	struct uuid7_cache *cache = &slot->cache;
	uint32_t ms_left;

	/*
	 * @cache->from_ns is the earliest time for the slot's next ID. Our caller
	 * read the clock before it locked the slot. If another thread used the
	 * slot in between, @now is too early. That is no reason for a system
	 * call: read the clock again.
	 */
	if (now < cache->from_ns)
		now = read_clock(slot);
	if (now < map.from_ns || now >= until_ns ||
	    !writer_is_valid_at(slot, now) || !clock_is_usable())
		return 0;
	if (now - slot->mask_ns >= hold_ns) {
		/*
		 * The mask has expired, so draw a new one.
		 *
		 * That fails if the CPU has no random generator, and we then
		 * need other protection against VM clones. If the module can
		 * detect clones, we return 0, which leads to an ioctl. In a
		 * clone, that ioctl cancels our writer and its key. If the
		 * module cannot detect clones, we carry on unprotected.
		 */
		if (!uuid7_slot_draw_mask(slot) &&
		    load_relaxed(&module_detects_clones))
			return 0;
		slot->mask_ns = now;
	}
	ms_left = uuid7_cache_set_ms(cache, uuid7_wall_ns(&map, now));
	until_ns = uuid7_min(until_ns, now + raw_ns_within(ms_left, map.rate));
	until_ns = uuid7_min(until_ns, slot->mask_ns + hold_ns);
	cache->until_ns = uuid7_min(until_ns, slot->writer.until_ns);
	cache->from_ns = now;
	cache->sequence = sequence;
	/*
	 * For privacy, the counter field should not reveal which thread made an
	 * ID. So the field is the writer's number plus a random amount that
	 * changes every millisecond. Within a millisecond all writers add the
	 * same amount, so their fields stay different.
	 */
	cache->counter = uuid7_writer_counter(
		slot->writer.number, uuid7_read_once(window()->rotation),
		cache->ms_turn >> UUID7_TURN_MS_SHIFT);
	slot->misses = 0;
	return now;
}

/*
 * Writes up to @count IDs for the time @now. The cache must be valid for that
 * time. Returns how many it wrote, or 0 if the clock stood still.
 *
 * A writer has only one value for the counter field at a time, so it can make
 * only one ID in each turn. Several IDs therefore need consecutive turns, and
 * all of those must pass before the cache expires.
 */
static __always_inline uint32_t write_ids(struct uuid7_slot *slot, uint64_t now,
					  uuid7_t *ids, uint32_t count)
{
	const struct uuid7_clock_map map = uuid7_window_clock_map(window());
	struct uuid7_cache *cache = &slot->cache;
	struct uuid7_range range = {
		.turn = uuid7_cache_turn(cache, uuid7_wall_ns(&map, now)),
		.first = cache->counter,
		.nr = count,
	};
	uint64_t last_ns = now;

	while (range.nr > 1 &&
	       now + raw_ns_to_pass(range.nr - 1, map.rate) >= cache->until_ns)
		range.nr /= 2;
	if (range.nr > 1) {
		last_ns += raw_ns_to_pass(range.nr - 1, map.rate);
		uuid7_write_range(slot, range, UUID7_STEP_TURN, ids);
	} else {
		uuid7_write_id(slot, range.turn, ids);
	}
	/*
	 * This keeps IDs unique: the slot may make its next ID only for a time
	 * after the turns that we have just used.
	 */
	cache->from_ns = last_ns + UUID7_WRITER_GAP_NS;
	/*
	 * This keeps IDs in order: we must not return until the clock has
	 * passed our last turn, or another thread's next ID could sort before
	 * ours. That takes a wait in two cases:
	 *
	 * - We made several IDs, so their last turns are still in the future.
	 * - The module has found that this clock can give the same reading twice.
	 */
	if ((range.nr > 1 || unlikely(uuid7_read_once(window()->flags) &
				      UUID7_WINDOW_READ_AGAIN)) &&
	    !wait_for_clock(slot, last_ns + UUID7_WRITER_GAP_NS))
		return 0;
	return range.nr;
}

/* Makes up to @count IDs with no system call. Returns how many, which may be 0. */
static __always_inline uint32_t make_in_window(uuid7_t *ids, uint32_t count)
{
	struct uuid7_slot_ref ref = uuid7_slot_find();
	uint32_t sequence = uuid7_read_once(window()->sequence), made = 0;
	struct uuid7_slot *slot;
	bool has_cycles;
	uint64_t now;

	/*
	 * Pairs with uuid7_window_publish(). Without this barrier, we could
	 * read the new window's sequence together with the old window's fields.
	 */
	uuid7_read_barrier();
	/* Unlike in a seqcount, an odd sequence means that the window is valid. */
	if (unlikely(!(sequence & 1) || !load_relaxed(&uses_windows)))
		return 0;
	/*
	 * We read the clock before we lock the slot only because that is
	 * faster. In this order, the CPU can execute the two at the same time.
	 */
	has_cycles = window_has_cycles();
	now = likely(has_cycles) ? read_cycles_as_ns() :
				   clock_ns(CLOCK_MONOTONIC_RAW);
	if (unlikely(!uuid7_slot_trylock(&ref)))
		return 0;
	slot = ref.slot;
	if (unlikely(!has_cycles))
		now -= slot->writer.clock_shift_ns;
	if (unlikely(!uuid7_cache_holds(&slot->cache, now) ||
		     slot->cache.sequence != sequence))
		now = refresh(slot, sequence, now);
	if (likely(now))
		made = write_ids(slot, now, ids, count);
	/*
	 * A signal handler may have called fork() while we held the slot. Parent
	 * and child would then both return these IDs. To prevent that, the unlock
	 * returns false in the child, which discards them.
	 */
	if (unlikely(!uuid7_slot_unlock(ref)))
		return 0;
	/*
	 * Pairs with uuid7_window_invalidate(). The module may end the window
	 * at any moment. It then changes the sequence, notes the time, and
	 * gives all later IDs a higher timestamp than that. If the sequence is
	 * still unchanged here, we must have read the clock before the window's
	 * end, so those later IDs will sort after ours.
	 *
	 * Without this barrier, the CPU could do the check below too early,
	 * before it has read the clock. An x86 CPU can still do it slightly
	 * early, so the module adds a safety margin to the window's end.
	 */
	uuid7_read_barrier();
	return likely(uuid7_read_once(window()->sequence) == sequence) ? made :
									 0;
}

/*
 * Puts a new writer into the slot, and checks that our clock is the real one.
 *
 * @writer->from_ns is the time of the ioctl by the module's clock. It must lie
 * between our own readings before the ioctl (@before_ns) and after it. If it
 * does not, something like libfaketime is changing our clock, and IDs made from
 * that clock would be out of order with the rest of the host's.
 */
static void adopt_writer(struct uuid7_slot *slot, struct uuid7_writer *writer,
			 uint64_t before_ns)
{
	slot->writer = (struct uuid7_slot_writer){
		.clock_shift_ns = writer->clock_shift_ns,
		.until_ns = writer->until_ns,
		.number = writer->number,
		.key_generation = writer->key_generation,
	};
	slot->cache = (struct uuid7_cache){ .from_ns = writer->from_ns };
	memcpy(uuid7_pool_rekey(&slot->pool), writer->key, sizeof(writer->key));
	explicit_bzero(writer->key, sizeof(writer->key));
	if (before_ns - writer->clock_shift_ns > writer->from_ns ||
	    clock_ns(CLOCK_MONOTONIC_RAW) - writer->clock_shift_ns <
		    writer->from_ns)
		clock_is_faked = true;
}

/*
 * Asks the module for a window, and for a writer if the slot needs one.
 *
 * If the program has closed our descriptor, this just returns false. The call
 * then ends up in request(), which opens the device again.
 */
static bool ask_for_slot(struct uuid7_slot *slot)
{
	struct uuid7_writer writer = { .flags = UUID7_WRITER_RAW_CLOCK };
	uint64_t now, before_ns;

	if (slot->misses++ >= MISSES_FEW && slot->misses % ASK_PERIOD)
		return false;
	before_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	/* If clock_gettime() is being faked, prefer the cycle counter. */
	now = (load_relaxed(&clock_is_faked) ? read_cycles_as_ns() : 0) ?:
		      before_ns - slot->writer.clock_shift_ns;
	if (!writer_is_valid_at(slot, now + WRITER_MARGIN_NS))
		writer.flags |= UUID7_WRITER_NEW;
	if (uuid7_sys_ioctl(uuid7_device_fd(UUID7_DEVICE_IDS), UUID7_IOC_WINDOW,
			    &writer))
		return false;
	if (writer.flags & UUID7_WRITER_NEW) {
		adopt_writer(slot, &writer, before_ns);
		now = writer.from_ns;
	}
	/*
	 * Ignore a failure to draw a mask. Our only remedy for that failure is
	 * the ioctl, which we have just made.
	 */
	uuid7_slot_draw_mask(slot);
	slot->mask_ns = now;
	return true;
}

/* Asks the module for a window. Returns true if one is now open. */
static bool ask_for_window(void)
{
	struct uuid7_slot_ref ref = uuid7_slot_find();
	bool given;

	if (!uses_windows || !clock_is_usable() || !uuid7_slot_trylock(&ref))
		return false;
	given = ask_for_slot(ref.slot);
	return uuid7_slot_unlock(ref) && given;
}

/* Has the module make the IDs. */
static __slow_path int request(uuid7_t *ids, size_t count)
{
	int saved __restore_errno = errno;

	while (count) {
		int got = uuid7_device_fill(ids, count, UUID7_FORMAT_RAW, 0);

		if (got < 0)
			return got;
		ids += got;
		count -= got;
	}
	return 0;
}

/* Makes up to @count IDs in a window that it asks for. Returns how many. */
static __slow_path uint32_t make_in_new_window(uuid7_t *ids, uint32_t count)
{
	int saved __restore_errno = errno;
	uint32_t made = 0;

	for (int tries = 0; !made && tries < TRIES_MAX && ask_for_window();
	     tries++)
		made = make_in_window(ids, count);
	return made;
}

__hot int uuid7_module_next(uuid7_t *id)
{
	if (likely(make_in_window(id, 1)) || make_in_new_window(id, 1))
		return 0;
	return request(id, 1);
}

/* Makes @count IDs. The caller ensures that @count is not 0. */
int uuid7_module_fill(uuid7_t *ids, size_t count)
{
	while (count <= WINDOW_FILL_MAX) {
		uint32_t made = make_in_window(ids, count) ?:
					make_in_new_window(ids, count);

		if (made == count)
			return 0;
		if (!made)
			break;
		ids += made;
		count -= made;
	}
	return request(ids, count);
}
