// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The status page, and the timer that ages prefetched IDs.
 *
 * The page tells a process by two loads whether the IDs that it prefetched are
 * still the newest and still fresh, and it shows the window. The timer fires
 * once, hold_us after a prefetch that found it idle, so it never runs on a host
 * that prefetches nothing.
 */
#include <linux/bitops.h>
#include <linux/gfp.h>

#include "internal.h"

static_assert(offsetof(struct uuid7_kernel_status, generation) ==
	      offsetof(struct uuid7_status_page, generation));
static_assert(offsetof(struct uuid7_kernel_status, window) ==
	      UUID7_WINDOW_OFFSET);

unsigned int uuid7_hold_us __ro_after_init;
struct uuid7_kernel_status *uuid7_status __ro_after_init;

static struct hrtimer hold_timer;
static unsigned long armed;

/* Ends every prefetched batch. A full barrier. */
void uuid7_page_expire(void)
{
	atomic64_inc_return(&uuid7_status->generation);
}

static enum hrtimer_restart hold_expired(struct hrtimer *timer)
{
	/*
	 * The barrier in uuid7_page_expire() pairs with uuid7_page_arm(): a
	 * caller that saw the new generation finds the bit clear.
	 */
	clear_bit(0, &armed);
	uuid7_page_expire();
	return HRTIMER_NORESTART;
}

/* Makes sure that the generation moves within hold_us. */
void uuid7_page_arm(void)
{
	/*
	 * Orders the caller's load of the generation before the test; pairs
	 * with hold_expired(). Otherwise it could hold the new generation yet
	 * rely on the timer that has just fired, and keep its batch for ever.
	 */
	smp_mb();
	if (test_bit(0, &armed))
		return;
	/* Other callers trust the bit, so preemption must not delay the timer. */
	preempt_disable();
	if (!test_and_set_bit(0, &armed))
		hrtimer_start(&hold_timer, (u64)uuid7_hold_us * NSEC_PER_USEC,
			      HRTIMER_MODE_REL_HARD);
	preempt_enable();
}

static vm_fault_t status_fault(struct vm_fault *vmf)
{
	vmf->page = virt_to_page(uuid7_status);
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct status_vm_ops = {
	.fault = status_fault,
};

/* A mapping holds its file, and so the module and the page. */
int uuid7_page_mmap(struct vm_area_struct *vma)
{
	if (!uuid7_hold_us)
		return -ENODEV;
	if (vma->vm_pgoff || vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EPERM;
	/* With VM_MAYWRITE, root could mprotect() the page writable. */
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);
	vma->vm_ops = &status_vm_ops;
	return 0;
}

int __init uuid7_page_init(unsigned int hold_us)
{
	uuid7_status = (void *)get_zeroed_page(GFP_KERNEL);
	if (!uuid7_status)
		return -ENOMEM;
	uuid7_hold_us = hold_us;
	/* The boot clock counts through a suspend, which must age a batch. */
	hrtimer_setup(&hold_timer, hold_expired, CLOCK_BOOTTIME,
		      HRTIMER_MODE_REL_HARD);
	return 0;
}

void uuid7_page_exit(void)
{
	hrtimer_cancel(&hold_timer);
	free_page((unsigned long)uuid7_status);
}
