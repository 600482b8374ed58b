// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Noticing that this VM is a clone.
 *
 * The kernel's notice of a VM fork comes from a worker, after the clone has
 * run for a while on its sibling's random state, and some kernels give none.
 * The hypervisor's generation id is new from the first instruction. So where
 * ACPI shows it, every request compares it with the last one seen, and the
 * notice is only one more reason to look.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/acpi.h>
#include <linux/io.h>
#include <linux/notifier.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "internal.h"

#define ID_WORDS 2

/* The hypervisor's memory; 8-byte aligned by its specification. */
static u64 *live_id __ro_after_init;

/* Guards writes to the two below, and makes a fork's handling one step. */
static DEFINE_SPINLOCK(fork_lock);
static u64 seen_id[ID_WORDS] __read_mostly;
static u64 forks;

static bool id_changed(void)
{
	return READ_ONCE(live_id[0]) != READ_ONCE(seen_id[0]) ||
	       READ_ONCE(live_id[1]) != READ_ONCE(seen_id[1]);
}

static void handle_fork(void)
{
	lockdep_assert_held(&fork_lock);
	uuid7_turn_fork();
	uuid7_snowflake_fork();
	forks++;
	pr_notice("VM fork: prefetched IDs and any Snowflake grant are void\n");
}

static void salt_with(const u64 id[ID_WORDS])
{
	static const siphash_key_t no_secret;

	uuid7_random_salt(siphash_2u64(id[0], id[1], &no_secret));
	/* A kernel without the driver takes this up at its next reseed. */
	add_device_randomness(id, sizeof(seen_id));
}

static void handle_new_id(void)
{
	u64 id[ID_WORDS];

	spin_lock(&fork_lock);
	if (id_changed()) {
		id[0] = READ_ONCE(live_id[0]);
		id[1] = READ_ONCE(live_id[1]);
		salt_with(id);
		handle_fork();
		/* Pairs with uuid7_clone_check(). */
		smp_wmb();
		WRITE_ONCE(seen_id[0], id[0]);
		WRITE_ONCE(seen_id[1], id[1]);
	}
	spin_unlock(&fork_lock);
}

/* On return, any fork from before the call has been handled in full. */
void uuid7_clone_check(void)
{
	if (!live_id)
		return;
	if (unlikely(id_changed()))
		handle_new_id();
	/*
	 * Pairs with handle_new_id(): who sees the new id recorded also sees
	 * the new salt and era.
	 */
	smp_rmb();
}

static int fork_noticed(struct notifier_block *block, unsigned long action,
			void *data)
{
	if (live_id) {
		uuid7_clone_check();
	} else {
		spin_lock(&fork_lock);
		handle_fork();
		spin_unlock(&fork_lock);
	}
	return NOTIFY_OK;
}

static struct notifier_block fork_notifier = { .notifier_call = fork_noticed };

void uuid7_clone_info(struct uuid7_info *info)
{
	/* Without CONFIG_VMGENID, registering succeeds and does nothing. */
	if (IS_ENABLED(CONFIG_VMGENID))
		info->clone_protection |= UUID7_CLONE_NOTIFIER;
	if (live_id)
		info->clone_protection |= UUID7_CLONE_GENERATION_ID;
	spin_lock(&fork_lock);
	info->vm_forks = forks;
	spin_unlock(&fork_lock);
}

#ifdef CONFIG_ACPI
/* ADDR gives the id's physical address as two 32-bit halves, low first. */
static acpi_status __init map_id(acpi_handle device, u32 level, void *context,
				 void **result)
{
	struct acpi_buffer buffer = { ACPI_ALLOCATE_BUFFER };
	const union acpi_object *addr, *half;
	u64 phys;

	if (ACPI_FAILURE(acpi_evaluate_object_typed(
		    device, "ADDR", NULL, &buffer, ACPI_TYPE_PACKAGE)))
		return AE_OK;
	addr = buffer.pointer;
	half = addr->package.elements;
	if (addr->package.count == 2 && half[0].type == ACPI_TYPE_INTEGER &&
	    half[1].type == ACPI_TYPE_INTEGER) {
		phys = half[0].integer.value | half[1].integer.value << 32;
		if (phys && IS_ALIGNED(phys, sizeof(u64)))
			live_id = memremap(phys, sizeof(seen_id), MEMREMAP_WB);
	}
	ACPI_FREE(buffer.pointer);
	return live_id ? AE_CTRL_TERMINATE : AE_OK;
}

static void __init find_id(void)
{
	if (!acpi_disabled)
		acpi_get_devices("VM_GEN_COUNTER", map_id, NULL, NULL);
	if (!acpi_disabled && !live_id)
		acpi_get_devices("VMGENCTR", map_id, NULL, NULL);
}
#else
static void __init find_id(void)
{
}
#endif

static void unmap_id(void)
{
	if (live_id)
		memunmap(live_id);
}

int __init uuid7_clone_init(void)
{
	int err;

	find_id();
	if (live_id) {
		memcpy(seen_id, live_id, sizeof(seen_id));
		/* The fork may have come just before the module was loaded. */
		salt_with(seen_id);
	}
	err = register_random_vmfork_notifier(&fork_notifier);
	if (err)
		unmap_id();
	return err;
}

void uuid7_clone_exit(void)
{
	unregister_random_vmfork_notifier(&fork_notifier);
	unmap_id();
}
