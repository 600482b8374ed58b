// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Following the kernel's clock on behalf of windows. This is the only file that
 * uses the timekeeper's internals.
 *
 * The timekeeper calls our notifier at each of its updates. We pass the clock's
 * new parameters to core/timekeeper.h, which invalidates a window that no
 * longer matches the wall clock.
 *
 * Not every clock can put IDs in order. So when the module loads, after a
 * change of clock source and after a resume, we measure the clock and compare
 * it between CPUs. No window opens until that check is done. A CPU that comes
 * online is compared before it runs any process.
 */
#include <linux/clocksource.h>
#include <linux/cpu.h>
#include <linux/pvclock_gtod.h>
#include <linux/timekeeper_internal.h>
#include <linux/workqueue.h>

#include "../core/clock_check.h"
#include "../core/timekeeper.h"
#include "window.h"

static bool enabled __ro_after_init;
static int hotplug_state __ro_after_init;

/* Only timekeeper_updated() writes these, under the timekeeper's lock. */
static u32 source_step_ns; /* U32_MAX for a source that callers cannot use */
static struct uuid7_cycle_scale source_counter; /* only mult and shift */
static unsigned int changes; /* how often the clock has needed a new check */

/*
 * Serialises checks of the clock, and guards writes to the two below.
 * @clock_status is out of date unless @changes_checked equals @changes.
 */
static DEFINE_MUTEX(status_lock);
static int clock_status; /* the result of assess_source() */
static unsigned int changes_checked;

/*
 * Returns the step that @source declares, rounded up, or U32_MAX if processes
 * cannot use it. They need a vDSO, and one that reads the counter in order with
 * loads. Only those of x86 and arm64 do.
 */
static u32 declared_step_ns(const struct clocksource *source)
{
	if (!(IS_ENABLED(CONFIG_X86) || IS_ENABLED(CONFIG_ARM64)) ||
	    source->vdso_clock_mode == VDSO_CLOCKMODE_NONE)
		return U32_MAX;
	return ((u64)source->mult + BIT_ULL(source->shift) - 1) >>
	       source->shift;
}

/*
 * Whether @source is the CPU's own counter, which a process can read directly.
 * A hypervisor's clock is not.
 */
static bool is_counter(const struct clocksource *source)
{
#if defined(CONFIG_X86_64)
	return source->vdso_clock_mode == VDSO_CLOCKMODE_TSC &&
	       boot_cpu_has(X86_FEATURE_RDTSCP);
#else
	return IS_ENABLED(CONFIG_ARM64) &&
	       source->vdso_clock_mode != VDSO_CLOCKMODE_NONE;
#endif
}

/* Extracts the clock's parameters as of the timekeeper's last update. */
static struct uuid7_timebase timebase_of(const struct timekeeper *tk)
{
	const struct tk_read_base *wall = &tk->tkr_mono, *raw = &tk->tkr_raw;
	u64 wall_ns = tk->xtime_sec * NSEC_PER_SEC +
		      (wall->xtime_nsec >> wall->shift);
	u64 raw_ns = tk->raw_sec * NSEC_PER_SEC +
		     (raw->xtime_nsec >> raw->shift);
	struct uuid7_timebase base = {
		.wall.from_ns = raw_ns,
		.wall.offset_ns = wall_ns - raw_ns,
		.wall.rate = uuid7_rate(wall->mult, raw->mult),
	};

	if (is_counter(raw->clock))
		base.counter = (struct uuid7_cycle_scale){
			.base = raw->cycle_last,
			.fraction = raw->xtime_nsec & (BIT_ULL(raw->shift) - 1),
			.mult = raw->mult,
			.shift = raw->shift,
		};
	return base;
}

/*
 * The notifier, which runs at every tick inside the write section of the
 * timekeeper's seqcount. Reading any but the "fast" clocks would deadlock here.
 * So would taking a lock under which anyone reads a clock, and that rules out
 * even waking a worker. A check that becomes due is therefore started by the
 * next request for a window.
 */
static int timekeeper_updated(struct notifier_block *block,
			      unsigned long was_set, void *data)
{
	static const struct clocksource *last_source;
	static ktime_t last_asleep;
	const struct timekeeper *tk = data;
	const struct clocksource *source = tk->tkr_mono.clock;
	u32 step_ns = declared_step_ns(source);
	struct uuid7_update update = {
		.timebase = timebase_of(tk),
		.tick_ns = TICK_NSEC,
		.rate_step = uuid7_rate_step(tk->tkr_raw.mult),
		.raw_ns = ktime_get_raw_fast_ns,
		.stepped = was_set,
		.resumed = tk->offs_boot != last_asleep,
	};

	if (update.resumed || source != last_source ||
	    step_ns != source_step_ns) {
		update.stepped = true;
		last_source = source;
		last_asleep = tk->offs_boot;
		WRITE_ONCE(source_step_ns, step_ns);
		WRITE_ONCE(source_counter.mult, update.timebase.counter.mult);
		WRITE_ONCE(source_counter.shift, update.timebase.counter.shift);
		uuid7_skew_set_source(step_ns <= UUID7_STEP_MAX_NS);
		/*
		 * Pairs with check_clock(). Otherwise it could measure by the
		 * old source's values, and count the result for the new one.
		 */
		smp_store_release(&changes, changes + 1);
	}
	uuid7_window_update(&uuid7_window_ctl, &update);
	return NOTIFY_OK;
}

/*
 * Ours must run first, because the chain stops at a notifier that fails, as
 * Xen's can.
 */
static struct notifier_block timekeeper_notifier = {
	.notifier_call = timekeeper_updated,
	.priority = INT_MAX,
};

static int cpu_came_online(unsigned int cpu)
{
	uuid7_skew_check_cpu(cpu);
	return 0;
}

static u64 cycles_to_ns(u64 cycles)
{
	return mul_u64_u32_shr(cycles, READ_ONCE(source_counter.mult),
			       READ_ONCE(source_counter.shift));
}

/* Reads the clock as a process does when the window offers it the counter. */
static u64 read_counter(void)
{
	return cycles_to_ns(uuid7_cycles_read());
}

/* Reads it as a process does when the window has UUID7_WINDOW_LFENCE. */
static u64 read_counter_lfence(void)
{
	return cycles_to_ns(uuid7_cycles_read_lfence());
}

/*
 * Whether lfence keeps rdtsc from running ahead of earlier loads. It always does
 * on Intel. On AMD that depends on an MSR, unless the CPU reports
 * LFenceAlwaysSerializing. We do not go by X86_FEATURE_LFENCE_RDTSC, because the
 * kernel sets that even if a hypervisor has ignored its write to the MSR.
 */
static bool lfence_orders_rdtsc(void)
{
#if defined(CONFIG_X86_64)
	const u32 leaf = 0x80000021, always_serializing = BIT(2);

	if (boot_cpu_data.x86_vendor == X86_VENDOR_AMD)
		return boot_cpu_data.extended_cpuid_level >= leaf &&
		       (native_cpuid_eax(leaf) & always_serializing);
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
#else
	return false;
#endif
}

/*
 * Returns the UUID7_WINDOW_* flags that the current source calls for, or
 * -EOPNOTSUPP. Both ways of reading it must pass: the module's own, and a
 * process's fastest.
 */
static int assess_source(void)
{
	u32 step_ns = READ_ONCE(source_step_ns);
	int flags = uuid7_clock_assess(ktime_get_raw_ns, step_ns);

	if (flags < 0)
		return flags;
	/*
	 * A hypervisor's clock can change its behaviour after we have measured
	 * it. If the host withdraws kvm-clock's stable bit, the kernel clamps
	 * each reading to the highest so far, and tells nobody. A CPU that lags
	 * then reads the very time that another has just put in an ID, unless
	 * that caller waited for the clock to advance.
	 */
	if (!READ_ONCE(source_counter.mult))
		return UUID7_WINDOW_READ_AGAIN;
	flags = uuid7_clock_assess(read_counter, step_ns) ?: flags;
	/* The faster reading is no gain if callers would have to repeat it. */
	if (!flags && lfence_orders_rdtsc() &&
	    !uuid7_clock_assess(read_counter_lfence, step_ns))
		return UUID7_WINDOW_LFENCE;
	return flags;
}

/*
 * Checks the clock if it has changed since the last time, and returns its
 * status.
 */
static int check_clock(void)
{
	unsigned int seen;
	int flags;

	mutex_lock(&status_lock);
	/* Pairs with timekeeper_updated(), so that we see the new source. */
	seen = smp_load_acquire(&changes);
	flags = clock_status;
	if (seen != changes_checked) {
		flags = assess_source();
		if (flags >= 0)
			uuid7_skew_check_all();
		WRITE_ONCE(clock_status, flags);
		/*
		 * Pairs with uuid7_clock_flags(), which must not take the old
		 * status for an up-to-date one.
		 */
		smp_store_release(&changes_checked, seen);
	}
	mutex_unlock(&status_lock);
	return flags;
}

static void check_clock_later(struct work_struct *work)
{
	check_clock();
}

static DECLARE_WORK(check_work, check_clock_later);

/*
 * Returns the flags for a new window, -EOPNOTSUPP if there can be none, or
 * -EAGAIN while the clock awaits its check. Does not sleep.
 */
int uuid7_clock_flags(void)
{
	if (!enabled || uuid7_skew_found())
		return -EOPNOTSUPP;
	/* Pairs with check_clock(): if the check is done, we see its result. */
	if (smp_load_acquire(&changes_checked) != READ_ONCE(changes)) {
		schedule_work(&check_work);
		return -EAGAIN;
	}
	return READ_ONCE(clock_status);
}

/* Returns the UUID7_WINDOWS_* state for UUID7_IOC_INFO. May sleep. */
u32 uuid7_clock_window_state(void)
{
	int flags;

	if (!enabled)
		return UUID7_WINDOWS_OFF;
	flags = check_clock();
	if (uuid7_skew_found())
		return UUID7_WINDOWS_CPUS_DISAGREE;
	return flags < 0 ? UUID7_WINDOWS_CLOCK_UNFIT : UUID7_WINDOWS_ON;
}

/* Starts following the clock, unless @windows is false and none are to open. */
int __init uuid7_clock_init(bool windows)
{
	int err;

	if (!windows)
		return 0;
	/* This calls the notifier once, with the present source. */
	err = pvclock_gtod_register_notifier(&timekeeper_notifier);
	if (err)
		return err;
	hotplug_state = cpuhp_setup_state_nocalls(
		CPUHP_AP_ONLINE_DYN, "uuid7:online", cpu_came_online, NULL);
	if (hotplug_state < 0) {
		pvclock_gtod_unregister_notifier(&timekeeper_notifier);
		return hotplug_state;
	}
	enabled = true;
	check_clock();
	return 0;
}

void uuid7_clock_exit(void)
{
	if (!enabled)
		return;
	cancel_work_sync(&check_work);
	pvclock_gtod_unregister_notifier(&timekeeper_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	uuid7_skew_exit();
}
