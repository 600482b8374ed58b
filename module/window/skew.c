// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Checking that the clock agrees between CPUs, and stopping windows if not.
 *
 * Each CPU is compared with one other, so the time to check a host grows only
 * with its number of CPUs. A small difference shows only while both run at the
 * same time, which a busy hypervisor can prevent. A worker then tries again for
 * up to a minute. Windows stay on meanwhile, as nothing speaks against the clock.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "../core/clock_check.h"
#include "window.h"

/* Two CPUs compare their clocks with interrupts off, so these are small. */
#define MEET_WAIT_US   100
#define COMPARE_ROUNDS 256
#define HANDOFFS_MIN   8

#define FIRST_TRIES   3
#define RETRY_JIFFIES (HZ / 5)
#define RETRIES	      300

struct meeting {
	struct uuid7_clock_probe probe;
	int cpus[2];
	atomic_t arrived;
	atomic_t handoffs;
};

/* The CPUs that have not yet run at the same time as their partner. */
static struct cpumask unconfirmed;
static atomic_t retries_left;

/* A clock source that gives no windows is not judged, and may be slow to read. */
static bool source_matters;

static void retry_checks(struct work_struct *work);
static DECLARE_DELAYED_WORK(retry_work, retry_checks);

/* A request that finds the clock behind a window's start stops windows too. */
bool uuid7_skew_found(void)
{
	if (!READ_ONCE(uuid7_window_ctl.stopped))
		return false;
	pr_warn_once(
		"the clock differs between CPUs, so windows are off until a reload; IDs stay in order without them\n");
	return true;
}

/* Takes no lock and reads no clock. */
void uuid7_skew_set_source(bool matters)
{
	WRITE_ONCE(source_matters, matters);
}

static bool is_invited(int cpu, void *data)
{
	const struct meeting *meeting = data;

	return cpu == meeting->cpus[0] || cpu == meeting->cpus[1];
}

/* The wait is not timed by the clock, which may have become jiffies. */
static void attend(void *data)
{
	struct meeting *meeting = data;
	int us;

	atomic_inc(&meeting->arrived);
	for (us = 0; us < MEET_WAIT_US && atomic_read(&meeting->arrived) < 2;
	     us++)
		udelay(1);
	atomic_add(uuid7_clock_compare(&meeting->probe, ktime_get_raw_ns,
				       COMPARE_ROUNDS),
		   &meeting->handoffs);
}

/* Returns whether that settles the matter for @cpu, either way. */
static bool compare_cpu(unsigned int cpu)
{
	struct meeting meeting = {
		.cpus = { cpu, cpumask_any_but(cpu_online_mask, cpu) },
	};
	u64 behind_ns;

	if (!READ_ONCE(source_matters) || !cpu_online(cpu) ||
	    meeting.cpus[1] >= nr_cpu_ids || uuid7_skew_found())
		return true;
	/* Our own readings show a large difference whoever runs first. */
	uuid7_clock_compare(&meeting.probe, ktime_get_raw_ns, 1);
	on_each_cpu_cond(is_invited, attend, &meeting, true);
	uuid7_clock_compare(&meeting.probe, ktime_get_raw_ns, 1);

	behind_ns = uuid7_atomic64_read(&meeting.probe.behind_ns);
	if (behind_ns) {
		uuid7_window_stop(&uuid7_window_ctl);
		pr_warn("the clock went back %llu ns while comparing CPUs %d and %d\n",
			behind_ns, meeting.cpus[0], meeting.cpus[1]);
	}
	return uuid7_skew_found() ||
	       atomic_read(&meeting.handoffs) >= HANDOFFS_MIN;
}

static void retry_checks(struct work_struct *work)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_cpu(cpu, &unconfirmed) {
		if (compare_cpu(cpu))
			cpumask_clear_cpu(cpu, &unconfirmed);
		cond_resched();
	}
	cpus_read_unlock();
	if (!cpumask_empty(&unconfirmed) &&
	    atomic_dec_return(&retries_left) > 0)
		schedule_delayed_work(&retry_work, RETRY_JIFFIES);
}

/* The caller keeps CPUs from coming and going. */
void uuid7_skew_check_cpu(unsigned int cpu)
{
	int tries;

	/* The first try may only serve to wake the CPU from a deep sleep. */
	for (tries = 0; tries < FIRST_TRIES; tries++) {
		if (compare_cpu(cpu))
			return;
	}
	cpumask_set_cpu(cpu, &unconfirmed);
	atomic_set(&retries_left, RETRIES);
	schedule_delayed_work(&retry_work, RETRY_JIFFIES);
}

void uuid7_skew_check_all(void)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		uuid7_skew_check_cpu(cpu);
		cond_resched();
	}
	cpus_read_unlock();
}

void uuid7_skew_exit(void)
{
	cancel_delayed_work_sync(&retry_work);
}
