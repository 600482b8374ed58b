// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the kernel supplies to the core's windows: a clock, a lock and keys. */
#include <pthread.h>
#include <sched.h>

#include "../../userspace/lib/base.h"
#include "core/fitness.h"
#include "standin.h"

#define COMPARE_ROUNDS 20

static _Thread_local bool locked;

static __u64 boot_ns(void)
{
	return clock_ns(CLOCK_BOOTTIME);
}

static __u64 offset_ns(void)
{
	return standin_host->offset_ns;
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

static const struct uuid7_host host = {
	.boot_ns = boot_ns,
	.offset_ns = offset_ns,
	.clock_flags = clock_flags,
	.lock = lock,
	.unlock = unlock,
};

void standin_windows_start(void)
{
	struct uuid7_windows *windows = &standin_host->windows;

	windows->newest = &standin_host->newest;
	windows->page = (void *)&standin_host->bytes[UUID7_WINDOW_OFFSET];
	windows->hold_ns = STANDIN_HOLD_US * 1000ULL;
	/* A process cannot have it exactly, so every request uses this one. */
	standin_host->offset_ns = clock_ns(CLOCK_REALTIME) - boot_ns();
	standin_judge_clock();
}

void standin_judge_clock(void)
{
	standin_host->clock_flags = uuid7_clock_assess(boot_ns, 1);
	uuid7_windows_withdraw(&standin_host->windows);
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
		uuid7_clock_compare(&probe, boot_ns, 1000);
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
	if (uuid7_word_read(&probe.behind_ns))
		uuid7_windows_stop(&standin_host->windows);
}

__u32 standin_window_state(void)
{
	if (standin_host->windows.stopped)
		return UUID7_WINDOWS_CPUS_DISAGREE;
	return clock_flags() < 0 ? UUID7_WINDOWS_CLOCK_UNFIT : UUID7_WINDOWS_ON;
}

__u64 standin_newest(void)
{
	return uuid7_windows_newest(&standin_host->windows, &host);
}

struct uuid7_run standin_reserve(struct uuid7_cursor *cursor,
				 struct uuid7_request *request)
{
	request->now = uuid7_turn_of_ns(boot_ns() + offset_ns()) >>
		       UUID7_TIEBREAK_BITS << UUID7_TIEBREAK_BITS;
	return uuid7_windows_reserve(&standin_host->windows, &host, cursor,
				     request);
}

int standin_window(struct uuid7_writer *writer)
{
	struct uuid7_windows *windows = &standin_host->windows;

	if (writer->flags) {
		writer->key_generation = uuid7_windows_key_generation(windows);
		writer->clock_shift_ns = 0;
	}
	return uuid7_windows_request(
		windows, &host,
		standin_random(writer->key,
			       writer->flags ? sizeof(writer->key) : 0),
		writer->flags ? writer : NULL);
}
