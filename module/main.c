// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A driver for monotonic UUIDv7, ULID and Snowflake IDs. This file has its
 * parameters, and loads and unloads it. internal.h has a map of the other
 * files.
 *
 * The devices are registered last. Thus no ID is issued before the floor is in
 * place, and no other step can fail while a file is open.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/string.h>
#include <linux/uuid.h>

#include "internal.h"

#define HOLD_US_MIN 50
#define HOLD_US_MAX 1000000

/*
 * A parameter type for decimal numbers. The stock "int" reads a leading zero as
 * octal, and would give the host numbered 010 node 8.
 */
static int param_set_decimal(const char *text, const struct kernel_param *kp)
{
	return kstrtoint(text, 10, kp->arg);
}

static const struct kernel_param_ops param_ops_decimal = {
	.set = param_set_decimal,
	.get = param_get_int,
};

#define param_check_decimal param_check_int

static int hold_us = 250;
module_param(hold_us, decimal, 0444);
MODULE_PARM_DESC(
	hold_us,
	"Life of a prefetched ID, and the time for clones of a VM to part ways, in microseconds: 50 to 1000000, or 0 for no prefetching and no windows (default 250)");

static bool windows = true;
module_param(windows, bool, 0444);
MODULE_PARM_DESC(
	windows,
	"Let processes make IDs from the clock, if it is fit for that (default on)");

static char *floor_id;
module_param_named(floor, floor_id, charp, 0444);
MODULE_PARM_DESC(floor, "A version 7 UUID that every 128-bit ID sorts after");

static int snowflake_node = -1;
module_param(snowflake_node, decimal, 0444);
MODULE_PARM_DESC(
	snowflake_node,
	"This host's node in the Twitter layout, 0 to 1023 (default -1: none)");

/* Applies the "floor" parameter, if it was given. */
static int __init apply_floor(void)
{
	uuid_t id;
	int err = -EINVAL;

	if (!floor_id)
		return 0;
	if (strlen(floor_id) == UUID_STRING_LEN && !uuid_parse(floor_id, &id))
		err = uuid7_turn_set_floor(id.b);
	if (err)
		pr_err("floor must be a version 7 UUID, as 8-4-4-4-12 digits, from before the year 2248\n");
	return err;
}

/* Called once for each VM fork, to drop all the state that the clones share. */
static void vm_forked(void)
{
	uuid7_turn_fork();
	uuid7_snowflake_fork();
}

static int __init uuid7_init(void)
{
	int err;

	if (hold_us && (hold_us < HOLD_US_MIN || hold_us > HOLD_US_MAX)) {
		pr_err("hold_us must be 0, or %d to %d\n", HOLD_US_MIN,
		       HOLD_US_MAX);
		return -EINVAL;
	}
	err = uuid7_page_init(hold_us);
	if (err)
		return err;
	uuid7_windows_init();
	err = apply_floor();
	if (err)
		goto out_page;
	err = uuid7_random_init();
	if (err)
		goto out_page;
	err = uuid7_snowflake_init(snowflake_node);
	if (err)
		goto out_random;
	err = uuid7_clone_init(vm_forked);
	if (err)
		goto out_snowflake;
	err = uuid7_clock_init(windows && hold_us);
	if (err)
		goto out_clone;
	err = uuid7_device_init();
	if (err)
		goto out_clock;
	return 0;

out_clock:
	uuid7_clock_exit();
out_clone:
	uuid7_clone_exit();
out_snowflake:
	uuid7_snowflake_exit();
out_random:
	uuid7_random_exit();
out_page:
	uuid7_page_exit();
	return err;
}

static void __exit uuid7_exit(void)
{
	uuid7_device_exit();
	uuid7_clock_exit();
	uuid7_clone_exit();
	uuid7_snowflake_exit();
	uuid7_random_exit();
	uuid7_page_exit();
}

module_init(uuid7_init);
module_exit(uuid7_exit);

MODULE_DESCRIPTION("Monotonic UUIDv7, ULID and Snowflake IDs");
MODULE_VERSION("1.3.0");
MODULE_LICENSE("Dual MIT/GPL");
