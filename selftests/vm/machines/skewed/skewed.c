// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A clock source for skew.py: the TSC as broken hardware shows it to the kernel.
 * It claims the TSC's vDSO, so nothing but a measurement can find the fault.
 */
#include <linux/clocksource.h>
#include <linux/module.h>
#include <linux/smp.h>
#include <asm/tsc.h>

static unsigned int behind_us;
module_param(behind_us, uint, 0644);
MODULE_PARM_DESC(behind_us, "How far CPU 1 is behind the others");

static unsigned int lost_bits;
module_param(lost_bits, uint, 0444);
MODULE_PARM_DESC(lost_bits, "How many low bits of the counter are always zero");

static bool clamped;
module_param(clamped, bool, 0444);
MODULE_PARM_DESC(clamped, "Never read less than any CPU has read before");

/* What kvm-clock does once its host has withdrawn the stable bit. */
static u64 clamp_to_highest(u64 cycles)
{
	static atomic64_t highest;
	s64 old = atomic64_read(&highest);

	do {
		if (cycles <= old)
			return old;
	} while (!atomic64_try_cmpxchg(&highest, &old, cycles));
	return cycles;
}

static u64 read_skewed(struct clocksource *source)
{
	u64 cycles = rdtsc_ordered();

	if (raw_smp_processor_id() == 1)
		cycles -= (u64)READ_ONCE(behind_us) * tsc_khz / 1000;
	cycles = cycles >> lost_bits << lost_bits;
	return clamped ? clamp_to_highest(cycles) : cycles;
}

static struct clocksource skewed = {
	.name = "skewed",
	.rating = 1,
	.read = read_skewed,
	.mask = CLOCKSOURCE_MASK(64),
	.flags = CLOCK_SOURCE_IS_CONTINUOUS | CLOCK_SOURCE_VALID_FOR_HRES,
	.vdso_clock_mode = VDSO_CLOCKMODE_TSC,
};

static int __init skewed_init(void)
{
	int err = clocksource_register_khz(&skewed, tsc_khz);

	/*
	 * An unstable kvm-clock still claims a vDSO, but that makes a system
	 * call for every reading. So does a mode that the vDSO does not know.
	 * Registering would have rejected it.
	 */
	if (clamped)
		skewed.vdso_clock_mode = VDSO_CLOCKMODE_MAX;
	return err;
}
module_init(skewed_init);

MODULE_DESCRIPTION("A clock source that differs between CPUs, for tests");
MODULE_LICENSE("Dual MIT/GPL");
