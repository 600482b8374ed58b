/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * From the CPU's counter to an ID's time, by the arithmetic that struct
 * uuid7_window describes.
 *
 * Order rests on the raw clock, because nobody adjusts it. Every other clock can
 * fall: when its rate is lowered, readers go on at the old rate until the
 * timekeeper has published the new one. Between two of the timekeeper's updates,
 * the wall clock is a straight line over the raw clock.
 */
#ifndef UUID7_CORE_TIMEBASE_H
#define UUID7_CORE_TIMEBASE_H

#include <linux/uuid7.h>

#include "port.h"

#define UUID7_RATE_SHIFT 32

/* Readings this far apart differ in wall time too, however slow that runs. */
#define UUID7_WRITER_GAP_NS 2

/* A line or a counter may be followed this far before its products overflow. */
#define UUID7_TIMEBASE_REACH_NS (1ULL << 31)
#define UUID7_CYCLES_MAX	0xffffffffULL

/* The wall clock is @offset_ns ahead of the raw clock at @from_ns. */
struct uuid7_clock_map {
	__u64 from_ns;
	__u64 offset_ns;
	__s32 rate;
};

/* The raw clock is @fraction / 2^@shift past a whole nanosecond at @base. */
struct uuid7_cycle_scale {
	__u64 base;
	__u32 fraction;
	__u32 mult; /* 0 if callers cannot read the counter */
	__u32 shift;
};

/* The timekeeper's figures, both for the raw time @wall.from_ns. */
struct uuid7_timebase {
	struct uuid7_clock_map wall;
	struct uuid7_cycle_scale counter;
};

/* @raw_ns may lie before the line's start. */
static __always_inline __u64 uuid7_wall_ns(const struct uuid7_clock_map *map,
					   __u64 raw_ns)
{
	__s64 gain = (__s64)(raw_ns - map->from_ns) * map->rate;

	return raw_ns + map->offset_ns + (gain >> UUID7_RATE_SHIFT);
}

/* The rate of a wall clock whose counter has these two multipliers. */
static inline __s32 uuid7_rate(__u32 wall_mult, __u32 raw_mult)
{
	return (__s32)uuid7_div((__u64)wall_mult << UUID7_RATE_SHIFT, raw_mult);
}

/* How much that rate changes when the wall clock's multiplier moves by one. */
static inline __u32 uuid7_rate_step(__u32 raw_mult)
{
	return uuid7_div(1ULL << UUID7_RATE_SHIFT, raw_mult) + 1;
}

/* The whole nanoseconds that pass in @cycles from the counter's base. */
static __always_inline __u64
uuid7_cycles_to_ns(const struct uuid7_cycle_scale *counter, __u64 cycles)
{
	return (cycles * counter->mult + counter->fraction) >>
	       (counter->shift & 63);
}

/* Restates the figures for the later raw time @raw_ns. No reading changes. */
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
 * The count of a writer's IDs in the millisecond @ms. It changes with each, or
 * anyone could tell which IDs one thread had made.
 */
static __always_inline __u32 uuid7_writer_counter(__u32 number, __u32 rotation,
						  __u32 ms)
{
	__u32 mixed = (rotation ^ ms) * UUID7_ROTATION_FACTOR;

	mixed = (mixed ^ mixed >> 16) * UUID7_ROTATION_FACTOR;
	return (number + (mixed >> 20)) % UUID7_WRITERS;
}

/*
 * Reads the counter as the vDSO does: after the loads that come before it, and
 * before any that follow a read barrier.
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

#elif defined(__aarch64__)

#define UUID7_CAN_READ_CYCLES 1

/* Barriers order only memory, so a load is made to depend on the reading. */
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

#endif /* UUID7_CORE_TIMEBASE_H */
