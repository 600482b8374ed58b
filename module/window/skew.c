// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Testing that the raw clock agrees between CPUs, and turning windows off if it
 * does not. With a skewed clock, a later call on one CPU could get an earlier
 * time than a call on another.
 *
 * Each CPU is compared with just one other, so the time to test a host grows
 * linearly with its CPUs. A small skew shows only while both CPUs run at the
 * same time, which a busy hypervisor can prevent. A worker then repeats the
 * test for up to a minute. Windows stay on meanwhile, since no fault has been
 * seen.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "../core/clock_check.h"
#include "window.h"

/*
 * A test runs with interrupts off, so its wait and its rounds are short. It
 * counts only if the two CPUs alternated at least HANDOFFS_MIN times.
 */
#define PARTNER_WAIT_US 100
#define COMPARE_ROUNDS	256
#define HANDOFFS_MIN	8

#define FIRST_TRIES   3
#define RETRY_JIFFIES (HZ / 5)
#define RETRIES	      300

/* One test, shared by the two CPUs that take part in it. */
struct skew_test {
	struct uuid7_clock_probe probe;
	int cpus[2];
	atomic_t arrived;
	atomic_t handoffs;
};

/*
 * The CPUs whose tests have not counted yet, and which the worker tries again.
 */
static struct cpumask unconfirmed;
static atomic_t retries_left;

/*
 * Whether the clock source could give windows at all. One that cannot is not
 * tested, and may be very slow to read.
 */
static bool source_usable;

static void retry_checks(struct work_struct *work);
static DECLARE_DELAYED_WORK(retry_work, retry_checks);

/*
 * Whether the clock has been seen to differ between CPUs, by a test here or by
 * a request in uuid7_window_is_open(). Logs that once.
 */
bool uuid7_skew_found(void)
{
	if (!READ_ONCE(uuid7_window_ctl.stopped))
		return false;
	pr_warn_once(
		"the clock differs between CPUs, so windows are off until a reload; IDs stay in order without them\n");
	return true;
}

/*
 * The timekeeper's notifier calls this, so it takes no lock and reads no clock.
 */
void uuid7_skew_set_source(bool usable)
{
	WRITE_ONCE(source_usable, usable);
}

static bool takes_part(int cpu, void *data)
{
	const struct skew_test *test = data;

	return cpu == test->cpus[0] || cpu == test->cpus[1];
}

/*
 * Runs on each of the two CPUs: waits briefly for the other, then compares. The
 * wait counts delays and does not read the clock, which may just have changed
 * to jiffies and would stand still with interrupts off.
 */
static void run_test(void *data)
{
	struct skew_test *test = data;
	int us;

	atomic_inc(&test->arrived);
	for (us = 0; us < PARTNER_WAIT_US && atomic_read(&test->arrived) < 2;
	     us++)
		udelay(1);
	atomic_add(uuid7_clock_compare(&test->probe, ktime_get_raw_ns,
				       COMPARE_ROUNDS),
		   &test->handoffs);
}

/*
 * Tests @cpu against another CPU. Returns false if the test must be repeated,
 * because it found no skew but the two did not run at the same time.
 */
static bool compare_cpu(unsigned int cpu)
{
	struct skew_test test = {
		.cpus = { cpu, cpumask_any_but(cpu_online_mask, cpu) },
	};
	u64 behind_ns;

	if (!READ_ONCE(source_usable) || !cpu_online(cpu) ||
	    test.cpus[1] >= nr_cpu_ids || uuid7_skew_found())
		return true;
	/*
	 * With a reading of our own before and after, a large skew shows even
	 * if the two CPUs run one after the other.
	 */
	uuid7_clock_compare(&test.probe, ktime_get_raw_ns, 1);
	on_each_cpu_cond(takes_part, run_test, &test, true);
	uuid7_clock_compare(&test.probe, ktime_get_raw_ns, 1);

	behind_ns = uuid7_atomic64_read(&test.probe.behind_ns);
	if (behind_ns) {
		uuid7_window_stop(&uuid7_window_ctl);
		pr_warn("the clock went back %llu ns while comparing CPUs %d and %d\n",
			behind_ns, test.cpus[0], test.cpus[1]);
	}
	return uuid7_skew_found() ||
	       atomic_read(&test.handoffs) >= HANDOFFS_MIN;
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

/*
 * Tests @cpu, or leaves it to the worker. The caller holds the CPU hotplug
 * lock.
 */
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
