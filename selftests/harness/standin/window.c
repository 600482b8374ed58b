// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Supplies what the core's windows get from the kernel: clocks, a lock and
 * keys.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "../../../userspace/lib/base.h"
#include "core/clock_check.h"
#include "core/timekeeper.h"
#include "standin.h"

#define COMPARE_ROUNDS 20
#define CALIBRATION_NS 2000000
#define COUNTER_SHIFT  24

#define SOURCE \
	"/sys/devices/system/clocksource/clocksource0/current_clocksource"

static _Thread_local bool locked;

/*
 * Returns the stand-in's timekeeper, as of now. A process cannot learn how the
 * kernel scales the cycle counter, so a stand-in that offers the counter keeps
 * a raw clock of its own. standin_window() tells writers how far that has
 * drifted from CLOCK_MONOTONIC_RAW, as if they were in a time namespace.
 */
static struct uuid7_timebase timebase_now(void)
{
	struct uuid7_timebase base = standin_host->origin;
	__u64 cycles, scaled;

	if (!base.counter.mult) {
		base.wall.from_ns = clock_ns(CLOCK_MONOTONIC_RAW);
		return base;
	}
	cycles = uuid7_cycles_read() - base.counter.base;
	base.counter.base += cycles;
	/* In two parts, or the product would overflow within the hour. */
	scaled = cycles % (1 << COUNTER_SHIFT) * base.counter.mult;
	base.wall.from_ns += (cycles >> COUNTER_SHIFT) * base.counter.mult +
			     (scaled >> COUNTER_SHIFT);
	base.counter.fraction = scaled % (1 << COUNTER_SHIFT);
	return base;
}

static __u64 raw_ns(void)
{
	return timebase_now().wall.from_ns;
}

static int clock_flags(void)
{
	return standin_host->clock_flags;
}

static void lock(void)
{
	locked = true;
	for (int spins = 0; atomic_exchange(&standin_host->lock, true); spins++)
		if (spins > 1000)
			sched_yield();
}

static void unlock(void)
{
	store_release(&standin_host->lock, false);
	locked = false;
}

bool standin_holds_lock(void)
{
	return locked;
}

static const struct uuid7_window_ops ops = {
	.raw_ns = raw_ns,
	.clock_flags = clock_flags,
	.lock = lock,
	.unlock = unlock,
};

/*
 * Does the work of a timer tick. There is none, so each window request calls
 * it.
 */
static void update_timekeeper(bool stepped)
{
	struct uuid7_update update = { .raw_ns = raw_ns, .stepped = stepped };

	lock();
	update.timebase = timebase_now();
	uuid7_window_update(&standin_host->windows, &update);
	unlock();
}

#ifdef __x86_64__
static __u64 read_counter_lfence(void)
{
	const struct uuid7_cycle_scale *scale = &standin_host->origin.counter;

	return (__uint128_t)uuid7_cycles_read_lfence() * scale->mult >>
	       COUNTER_SHIFT;
}

/* Whether the module would set UUID7_WINDOW_LFENCE on this CPU. */
static bool offers_lfence(void)
{
	unsigned int eax = 0, ebx, ecx, edx;

	__builtin_cpu_init();
	__get_cpuid(0x80000021, &eax, &ebx, &ecx, &edx);
	return standin_host->origin.counter.mult &&
	       (__builtin_cpu_is("intel") || (eax & 1 << 2)) &&
	       !uuid7_clock_assess(read_counter_lfence, 1);
}
#else
static bool offers_lfence(void)
{
	return false;
}
#endif

static void check_clock(void)
{
	int flags = uuid7_clock_assess(raw_ns, 1);

	if (!flags && offers_lfence())
		flags = UUID7_WINDOW_LFENCE;
	standin_host->clock_flags = flags;
	update_timekeeper(true);
}

static bool source_is_counter(void)
{
	FILE *file = fopen(SOURCE, "re");
	char name[32] = "";

	if (!file)
		return false;
	if (!fgets(name, sizeof(name), file))
		name[0] = 0;
	fclose(file);
	return !strcmp(name, "tsc\n") || !strcmp(name, "arch_sys_counter\n");
}

/*
 * Returns the cycle counter, and the raw time of the same moment in @ns. It
 * keeps the closest of several pairs, as any one may be interrupted.
 */
static __u64 read_both(__u64 *ns)
{
	__u64 best = ~0ULL, found = 0;

	for (int tries = 0; tries < 32; tries++) {
		__u64 before = uuid7_cycles_read();
		__u64 now = clock_ns(CLOCK_MONOTONIC_RAW);
		__u64 took = uuid7_cycles_read() - before;

		if (took < best) {
			best = took;
			found = before + took / 2;
			*ns = now;
		}
	}
	return found;
}

/* Measures the cycle counter's rate against the raw clock. */
static void calibrate(struct uuid7_timebase *origin)
{
	__u64 ns = 0, cycles;

	origin->counter.base = read_both(&origin->wall.from_ns);
	do
		cycles = read_both(&ns) - origin->counter.base;
	while (ns - origin->wall.from_ns < CALIBRATION_NS);
	origin->counter.mult = ((ns - origin->wall.from_ns) << COUNTER_SHIFT) /
			       cycles;
	origin->counter.shift = COUNTER_SHIFT;
}

void standin_windows_start(void)
{
	struct uuid7_window_ctl *windows = &standin_host->windows;
	struct uuid7_timebase *origin = &standin_host->origin;

	windows->newest_turn = &standin_host->newest_turn;
	windows->page = (void *)&standin_host->bytes[UUID7_WINDOW_OFFSET];
	/* The benchmark sets this variable to measure a hypervisor's clock. */
	if (UUID7_CAN_READ_CYCLES && source_is_counter() &&
	    !getenv("UUID7_HIDE_CYCLE_COUNTER"))
		calibrate(origin);
	/* Two readings never give quite the same offset, so it is taken once. */
	origin->wall.offset_ns = clock_ns(CLOCK_REALTIME) - raw_ns();
	check_clock();
	/* The module does the same for a clock that only the vDSO can read. */
	if (!origin->counter.mult && clock_flags() >= 0)
		standin_host->clock_flags = UUID7_WINDOW_READ_AGAIN;
}

void standin_check_clock(void)
{
	struct uuid7_timebase *origin = &standin_host->origin;

	if (origin->counter.mult) {
		origin->counter = (struct uuid7_cycle_scale){ 0 };
		origin->wall.offset_ns = clock_ns(CLOCK_REALTIME) - raw_ns();
		uuid7_atomic64_set(&standin_host->newest_turn, 0);
	}
	check_clock();
}

static struct uuid7_clock_probe probe;
static pthread_barrier_t together;

static void *compare_on(void *cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET((uintptr_t)cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
	for (int round = 0; round < COMPARE_ROUNDS; round++) {
		pthread_barrier_wait(&together);
		uuid7_clock_compare(&probe, raw_ns, 1000);
	}
	return NULL;
}

void standin_compare_cpus(unsigned int one, unsigned int other)
{
	pthread_t threads[2];

	pthread_barrier_init(&together, NULL, 2);
	pthread_create(&threads[0], NULL, compare_on, (void *)(uintptr_t)one);
	pthread_create(&threads[1], NULL, compare_on, (void *)(uintptr_t)other);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	if (uuid7_atomic64_read(&probe.behind_ns))
		uuid7_window_stop(&standin_host->windows);
}

__u32 standin_window_state(void)
{
	if (standin_host->windows.stopped)
		return UUID7_WINDOWS_CPUS_DISAGREE;
	return clock_flags() < 0 ? UUID7_WINDOWS_CLOCK_UNFIT : UUID7_WINDOWS_ON;
}

__u64 standin_newest(void)
{
	return uuid7_window_newest(&standin_host->windows, &ops);
}

struct uuid7_range standin_reserve(struct uuid7_turn_cache *cache,
				   struct uuid7_request *request)
{
	__u64 wall_ns = raw_ns() + standin_host->origin.wall.offset_ns;

	request->now = uuid7_turn_of_ns(wall_ns) >>
		       UUID7_TIEBREAK_BITS << UUID7_TIEBREAK_BITS;
	return uuid7_window_reserve(&standin_host->windows, &ops, cache,
				    request);
}

int standin_window(struct uuid7_writer *writer)
{
	struct uuid7_window_ctl *windows = &standin_host->windows;
	bool wanted = writer->flags & UUID7_WRITER_NEW;
	__u32 rotation;

	if (!(writer->flags & UUID7_WRITER_RAW_CLOCK))
		return -EOPNOTSUPP;
	standin_host->window_requests++;
	update_timekeeper(false);
	if (wanted) {
		writer->key_generation = uuid7_window_key_generation(windows);
		writer->clock_shift_ns = 0;
		if (standin_host->origin.counter.mult)
			writer->clock_shift_ns = clock_ns(CLOCK_MONOTONIC_RAW) -
						 raw_ns();
	}
	rotation = standin_random(writer->key,
				  wanted ? sizeof(writer->key) : 0);
	return uuid7_window_request(windows, &ops, rotation,
				    wanted ? writer : NULL);
}
