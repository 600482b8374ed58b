// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The status page that processes map, and the timer that expires prefetched
 * IDs.
 *
 * The page shows the newest turn, the window, and a generation number. A
 * process that has prefetched a batch of IDs may hand them out until the
 * generation changes, which it can check with one load.
 *
 * The timer changes the generation. A prefetch starts it unless it is running,
 * and it fires once, hold_us later. It therefore never runs on a host where
 * nobody prefetches.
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
static unsigned long armed; /* bit 0: the timer has been started */

/* Expires every prefetched batch. This is a full barrier. */
void uuid7_page_expire(void)
{
	atomic64_inc_return(&uuid7_status->generation);
}

static enum hrtimer_restart hold_expired(struct hrtimer *timer)
{
	/*
	 * Clear the bit before moving the generation; the barrier there pairs
	 * with uuid7_page_arm(). A caller that has seen the new generation then
	 * finds the bit clear, and starts the timer again.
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
	/*
	 * Once the bit is set, other callers count on the timer. If we were
	 * preempted before starting it, their batches would outlive hold_us.
	 */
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

/*
 * Maps the status page. A mapping holds a reference to its file, so the module
 * cannot be unloaded under it.
 */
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
	/*
	 * Use the boot clock, so that time spent in suspend ages a batch too.
	 */
	hrtimer_setup(&hold_timer, hold_expired, CLOCK_BOOTTIME,
		      HRTIMER_MODE_REL_HARD);
	return 0;
}

void uuid7_page_exit(void)
{
	hrtimer_cancel(&hold_timer);
	free_page((unsigned long)uuid7_status);
}
