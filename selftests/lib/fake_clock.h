/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A clock that moves only when it is read or when the test moves it, so that
 * the host's load changes nothing. This header defines clock_gettime() in place
 * of libc's. Each program that includes it is built twice: with the stand-in
 * for the module, and without it to test the fallback.
 */
#ifndef UUID7_TEST_LIB_FAKE_CLOCK_H
#define UUID7_TEST_LIB_FAKE_CLOCK_H

#include <sched.h>

#include "../harness/library.h"

#define EPOCH_NS (1700000000 * SEC)
#define READ_NS	 30

#define ON_STANDIN	(standin_check_clock != NULL)
#define NEED_STANDIN()	NEED(ON_STANDIN, "the module")
#define NEED_FALLBACK() NEED(!ON_STANDIN && !module_loaded(), "the fallback")

struct fake_clock {
	_Atomic int64_t ns;
	_Atomic int64_t step_ns; /* readings are multiples of this */
	_Atomic int64_t read_ns; /* how long a reading takes, or 0: it stands */
	_Atomic int64_t set_by_ns; /* the sum of the wall clock's steps */
	_Atomic int64_t lag_ns; /* of lagging_cpu */
	atomic_int lagging_cpu;
};

static struct fake_clock *fake;

/* This must run before the stand-in's constructor, which reads the clock. */
static __attribute__((constructor(102))) void make_clock(void)
{
	fake = map_shared(sizeof(*fake));
	fake->ns = 100 * SEC;
	fake->step_ns = 1;
	fake->read_ns = READ_NS;
}

int clock_gettime(clockid_t id, struct timespec *tp)
{
	/* Add a little jitter, as real readings have. */
	int64_t takes = fake->read_ns ? fake->read_ns + fake->ns / 7 % 5 : 0;
	int64_t ns = atomic_fetch_add(&fake->ns, takes) + takes;

	if (fake->lag_ns && sched_getcpu() == fake->lagging_cpu)
		ns -= fake->lag_ns;
	ns -= ns % fake->step_ns;
	if (id == CLOCK_REALTIME)
		ns += EPOCH_NS + fake->set_by_ns;
	*tp = (struct timespec){ ns / SEC, ns % SEC };
	return 0;
}

/* Switches to a clock with these properties, as a change of source would. */
static inline void use_clock(int64_t step_ns, int64_t read_ns)
{
	fake->lag_ns = 0;
	fake->step_ns = step_ns;
	fake->read_ns = read_ns;
	fake->ns += SEC;
	if (ON_STANDIN)
		standin_check_clock();
}

#endif /* UUID7_TEST_LIB_FAKE_CLOCK_H */
