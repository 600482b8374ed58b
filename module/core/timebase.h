/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Converting the CPU's cycle counter to the raw clock, and the raw clock to the
 * wall clock. The arithmetic is that of struct uuid7_window.
 *
 * The order of IDs in a window rests on the raw clock, CLOCK_MONOTONIC_RAW,
 * because nobody adjusts it. Every other clock can go back, even
 * CLOCK_MONOTONIC: when its rate is lowered, readers continue at the old rate
 * until the timekeeper has published the new one, and the next reading is then
 * lower.
 *
 * Between two updates of the timekeeper, the wall clock is a linear function of
 * the raw clock. We call that function a clock map.
 */
#ifndef UUID7_CORE_TIMEBASE_H
#define UUID7_CORE_TIMEBASE_H

#include <linux/uuid7.h>

#include "port.h"

#define UUID7_RATE_SHIFT 32

/*
 * The least distance between the readings of one writer's IDs. The wall clock
 * may run slower than the raw clock, so readings 1 ns apart could get the same
 * turn.
 */
#define UUID7_WRITER_GAP_NS 2

/*
 * How far past their start a clock map and a cycle scale may be used. Beyond
 * that, their products could overflow 64 bits.
 */
#define UUID7_TIMEBASE_REACH_NS (1ULL << 31)
#define UUID7_CYCLES_MAX	0xffffffffULL

/*
 * A map from the raw clock to the wall clock. At the raw time @from_ns, the
 * wall clock is @offset_ns ahead. It gains @rate / 2^32 ns in each raw
 * nanosecond.
 */
struct uuid7_clock_map {
	__u64 from_ns;
	__u64 offset_ns;
	__s32 rate;
};

/*
 * Converts the CPU's counter to raw time, as a clock source's mult and shift
 * do. When the counter read @base, the raw clock was @fraction / 2^@shift past
 * a whole nanosecond.
 */
struct uuid7_cycle_scale {
	__u64 base;
	__u32 fraction;
	__u32 mult; /* 0 if callers cannot read the counter */
	__u32 shift;
};

/* The clock's parameters. Both parts start at the raw time @wall.from_ns. */
struct uuid7_timebase {
	struct uuid7_clock_map wall;
	struct uuid7_cycle_scale counter;
};

/*
 * Returns the wall time at @raw_ns, which may also lie before the map's start.
 */
static __always_inline __u64 uuid7_wall_ns(const struct uuid7_clock_map *map,
					   __u64 raw_ns)
{
	__s64 gain = (__s64)(raw_ns - map->from_ns) * map->rate;

	return raw_ns + map->offset_ns + (gain >> UUID7_RATE_SHIFT);
}

/*
 * Returns a clock map's rate, given the timekeeper's multipliers for the wall
 * clock and for the raw clock. The quotient is near 2^32, and the cast
 * subtracts that.
 */
static inline __s32 uuid7_rate(__u32 wall_mult, __u32 raw_mult)
{
	return (__s32)uuid7_div((__u64)wall_mult << UUID7_RATE_SHIFT, raw_mult);
}

/* How much that rate changes when the wall clock's multiplier moves by one. */
static inline __u32 uuid7_rate_step(__u32 raw_mult)
{
	return uuid7_div(1ULL << UUID7_RATE_SHIFT, raw_mult) + 1;
}

/* Returns the whole nanoseconds that pass in @cycles from the scale's base. */
static __always_inline __u64
uuid7_cycles_to_ns(const struct uuid7_cycle_scale *counter, __u64 cycles)
{
	return (cycles * counter->mult + counter->fraction) >>
	       (counter->shift & 63);
}

/*
 * Moves the start of @base forward to the raw time @raw_ns. Every later value
 * of the CPU's counter still converts to the same raw time as before.
 */
static inline void uuid7_timebase_advance(struct uuid7_timebase *base,
					  __u64 raw_ns)
{
	struct uuid7_cycle_scale *counter = &base->counter;

	if (counter->mult) {
		__u64 target = (raw_ns - base->wall.from_ns) << counter->shift;
		__u64 short_by = target - uuid7_min(target, counter->fraction);
		__u64 cycles = uuid7_div(short_by + counter->mult - 1,
					 counter->mult);

		counter->base += cycles;
		counter->fraction += cycles * counter->mult - target;
	}
	base->wall.offset_ns = uuid7_wall_ns(&base->wall, raw_ns) - raw_ns;
	base->wall.from_ns = raw_ns;
}

/*
 * Returns the counter field of a writer's IDs in the millisecond @ms. All
 * writers are shifted by the same amount, so they stay distinct. The amount
 * changes every millisecond; otherwise anyone could tell which IDs one writer
 * had made.
 */
static __always_inline __u32 uuid7_writer_counter(__u32 number, __u32 rotation,
						  __u32 ms)
{
	__u32 mixed = (rotation ^ ms) * UUID7_ROTATION_FACTOR;

	mixed = (mixed ^ mixed >> 16) * UUID7_ROTATION_FACTOR;
	return (number + (mixed >> 20)) % UUID7_WRITERS;
}

/*
 * uuid7_cycles_read() reads the CPU's counter as the vDSO does, after all the
 * loads that precede it.
 *
 * On arm64, loads that follow a read barrier also stay after the reading. On
 * x86 they need not: rdtscp does not hold back later instructions, and a read
 * barrier is no instruction there. UUID7_CLOSE_MARGIN_NS, in window.h, allows
 * for that.
 *
 * uuid7_cycles_read_lfence() is the faster reading that UUID7_WINDOW_LFENCE
 * allows. Only x86 has one.
 */
#if defined(__x86_64__)

#define UUID7_CAN_READ_CYCLES 1

static __always_inline __u64 uuid7_cycles_read(void)
{
	__u64 low, high;

	__asm__ __volatile__("rdtscp"
			     : "=a"(low), "=d"(high)
			     :
			     : "rcx", "memory");
	return high << 32 | low;
}

static __always_inline __u64 uuid7_cycles_read_lfence(void)
{
	__u64 low, high;

	__asm__ __volatile__("lfence; rdtsc"
			     : "=a"(low), "=d"(high)
			     :
			     : "memory");
	return high << 32 | low;
}

#elif defined(__aarch64__)

#define UUID7_CAN_READ_CYCLES 1

/*
 * Barriers order only memory accesses, and reading the counter is not one. So a
 * dummy load is made to depend on the value, and later barriers order that
 * load.
 */
static __always_inline __u64 uuid7_cycles_read(void)
{
	__u64 cycles, address;

	__asm__ __volatile__("isb\n\t"
			     "mrs %0, cntvct_el0\n\t"
			     "eor %1, %0, %0\n\t"
			     "add %1, sp, %1\n\t"
			     "ldr xzr, [%1]"
			     : "=r"(cycles), "=r"(address)
			     :
			     : "memory");
	return cycles;
}

#else

#define UUID7_CAN_READ_CYCLES 0

static inline __u64 uuid7_cycles_read(void)
{
	return 0;
}

#endif

#if !defined(__x86_64__)
#define uuid7_cycles_read_lfence uuid7_cycles_read
#endif

#endif /* UUID7_CORE_TIMEBASE_H */
