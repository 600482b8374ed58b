// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A module with one planted bug for each checker of the debug kernel. A clean
 * run there means something only if these are caught. For guests alone.
 */
#include <linux/module.h>
#include <linux/slab.h>

static char *bug = "";
module_param(bug, charp, 0);

static DEFINE_SPINLOCK(first);
static DEFINE_SPINLOCK(second);

static void read_past_the_end(void)
{
	u8 *bytes = kzalloc(8, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(bytes);
	if (bytes)
		pr_info("%u\n", bytes[8]);
	kfree(bytes);
}

static void shift_too_far(void)
{
	unsigned int bits = 40;

	OPTIMIZER_HIDE_VAR(bits);
	pr_info("%u\n", 1U << bits);
}

static void nest(spinlock_t *outer, spinlock_t *inner)
{
	spin_lock(outer);
	spin_lock(inner);
	spin_unlock(inner);
	spin_unlock(outer);
}

static int __init canary_init(void)
{
	WARN_ON(!strcmp(bug, "warn"));
	if (!strcmp(bug, "overrun"))
		read_past_the_end();
	if (!strcmp(bug, "shift"))
		shift_too_far();
	nest(&first, &second);
	if (!strcmp(bug, "order"))
		nest(&second, &first);
	spin_lock(&first);
	might_sleep_if(!strcmp(bug, "sleep"));
	spin_unlock(&first);
	return 0;
}
module_init(canary_init);

MODULE_DESCRIPTION("Planted bugs for the debug kernel to find");
MODULE_LICENSE("Dual MIT/GPL");
