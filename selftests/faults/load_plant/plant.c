// SPDX-License-Identifier: GPL-2.0-only
/*
 * load.py links this file into the module, where it intercepts calls to the
 * kernel. It can make one step of loading fail, or make CPU 1's clock run
 * behind.
 */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pvclock_gtod.h>
#include <linux/random.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

static char *fail = "";
module_param(fail, charp, 0444);

static int behind_ns;
module_param(behind_ns, int, 0644);

/* The linker's --wrap sends the module's calls of @name to the wrapper. */
#define WRAP(name) typeof(name) __real_##name, __wrap_##name

WRAP(memremap);
WRAP(misc_register);
WRAP(pvclock_gtod_register_notifier);
WRAP(register_random_vmfork_notifier);
WRAP(__cpuhp_setup_state);
WRAP(ktime_get_raw);

/*
 * Tells whether @step should fail. It sleeps before a failure, so that other
 * tasks have time to use whatever the load has set up so far.
 */
static bool fails(const char *step)
{
	if (strcmp(step, fail))
		return false;
	msleep(500);
	return true;
}

void *__wrap_memremap(resource_size_t start, size_t size, unsigned long flags)
{
	return fails("memremap") ? NULL : __real_memremap(start, size, flags);
}

int __wrap_misc_register(struct miscdevice *misc)
{
	return fails(misc->name) ? -EBUSY : __real_misc_register(misc);
}

int __wrap_pvclock_gtod_register_notifier(struct notifier_block *block)
{
	if (fails("timekeeper"))
		return -EBUSY;
	return __real_pvclock_gtod_register_notifier(block);
}

int __wrap_register_random_vmfork_notifier(struct notifier_block *block)
{
	if (fails("vmfork"))
		return -EBUSY;
	return __real_register_random_vmfork_notifier(block);
}

int __wrap___cpuhp_setup_state(enum cpuhp_state state, const char *name,
			       bool invoke, int (*startup)(unsigned int cpu),
			       int (*teardown)(unsigned int cpu), bool multi)
{
	if (fails("hotplug"))
		return -EBUSY;
	return __real___cpuhp_setup_state(state, name, invoke, startup,
					  teardown, multi);
}

ktime_t __wrap_ktime_get_raw(void)
{
	ktime_t now;

	preempt_disable();
	now = __real_ktime_get_raw();
	if (smp_processor_id() == 1)
		now -= READ_ONCE(behind_ns);
	preempt_enable();
	return now;
}
