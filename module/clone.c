// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Noticing that this virtual machine has been cloned, which we call a VM fork.
 * Clones of one snapshot start with the same memory, and would issue the same
 * IDs.
 *
 * The kernel has a notifier for VM forks, but that is not enough. It runs from
 * a worker, when the clone has already run for a while on the same random state
 * as its sibling, and some kernels lack it. The hypervisor also keeps a 16-byte
 * generation id in guest memory, and that is new from the clone's first
 * instruction. So where ACPI or the device tree gives its address, we map it,
 * and every request compares it with the last value seen. The notifier then
 * only prompts one more comparison.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/acpi.h>
#include <linux/io.h>
#include <linux/notifier.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "internal.h"

#define ID_WORDS 2

/* The generation id, which the hypervisor writes, or NULL if there is none. */
static u64 *live_id __ro_after_init;

/*
 * The generation id's device on each bus, or NULL. We hold a reference to each.
 */
static struct device *acpi_device __ro_after_init;
static struct device *platform_device __ro_after_init;

static void (*on_fork)(void) __ro_after_init;

/*
 * Guards writes to the two below. It is held while a fork is handled, so that
 * other CPUs that notice the same fork wait until that is done.
 */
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
	on_fork();
	forks++;
	pr_notice(
		"VM fork: prefetched IDs, writers and any Snowflake grant are void\n");
}

/* Makes our random bits depend on the generation id, so that clones differ. */
static void salt_with(const u64 id[ID_WORDS])
{
	static const siphash_key_t no_secret;

	uuid7_random_salt(siphash_2u64(id[0], id[1], &no_secret));
	/*
	 * If the kernel has no vmgenid driver, its CSPRNG learns of the id only
	 * from us, and uses it at its next reseed.
	 */
	add_device_randomness(id, sizeof(seen_id));
}

/*
 * Handles a change of the generation id, unless another CPU has just done so.
 */
static void handle_new_id(void)
{
	u64 id[ID_WORDS];

	spin_lock(&fork_lock);
	if (id_changed()) {
		id[0] = READ_ONCE(live_id[0]);
		id[1] = READ_ONCE(live_id[1]);
		salt_with(id);
		handle_fork();
		/*
		 * Record the id last; pairs with uuid7_clone_check(). A CPU
		 * that finds it recorded skips the lock, and must not go on
		 * with the old salt.
		 */
		smp_wmb();
		WRITE_ONCE(seen_id[0], id[0]);
		WRITE_ONCE(seen_id[1], id[1]);
	}
	spin_unlock(&fork_lock);
}

/*
 * Looks for a VM fork. Where there is a generation id, any fork from before the
 * call has been fully handled when this returns.
 */
void uuid7_clone_check(void)
{
	if (!live_id)
		return;
	if (unlikely(id_changed()))
		handle_new_id();
	/*
	 * Pairs with handle_new_id(): whoever sees the new id recorded also
	 * sees the new salt, and all that on_fork() did.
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

static bool has_driver(const struct device *device)
{
	return device && READ_ONCE(device->driver);
}

/*
 * Whether the kernel will tell us of a fork. Registering the notifier succeeds
 * everywhere, but only the vmgenid driver ever calls it. That driver may be a
 * module that binds after we load, so look each time. Older kernels bind it to
 * the ACPI device, and newer ones to the platform device.
 */
static bool notifier_works(void)
{
	return IS_ENABLED(CONFIG_VMGENID) &&
	       (has_driver(acpi_device) || has_driver(platform_device));
}

void uuid7_clone_info(struct uuid7_info *info)
{
	if (notifier_works())
		info->clone_protection |= UUID7_CLONE_NOTIFIER;
	if (live_id)
		info->clone_protection |= UUID7_CLONE_GENERATION_ID;
	spin_lock(&fork_lock);
	info->vm_forks = forks;
	spin_unlock(&fork_lock);
}

/* The hypervisor writes the id, so a confidential guest maps it unencrypted. */
static void __init map_id(phys_addr_t phys)
{
	if (phys && IS_ALIGNED(phys, sizeof(u64)))
		live_id = memremap(phys, sizeof(seen_id),
				   MEMREMAP_WB | MEMREMAP_DEC);
}

#ifdef CONFIG_ACPI
/* The ADDR method gives the id's address as two 32-bit halves, low first. */
static void __init map_acpi_id(acpi_handle device)
{
	struct acpi_buffer buffer = { ACPI_ALLOCATE_BUFFER };
	const union acpi_object *addr, *half;

	if (ACPI_FAILURE(acpi_evaluate_object_typed(
		    device, "ADDR", NULL, &buffer, ACPI_TYPE_PACKAGE)))
		return;
	addr = buffer.pointer;
	half = addr->package.elements;
	if (addr->package.count == 2 && half[0].type == ACPI_TYPE_INTEGER &&
	    half[1].type == ACPI_TYPE_INTEGER)
		map_id(half[0].integer.value | half[1].integer.value << 32);
	ACPI_FREE(buffer.pointer);
}

static void __init find_acpi_device(void)
{
	struct acpi_device *found;

	if (acpi_disabled)
		return;
	found = acpi_dev_get_first_match_dev("VM_GEN_COUNTER", NULL, -1) ?:
			acpi_dev_get_first_match_dev("VMGENCTR", NULL, -1);
	if (!found)
		return;
	acpi_device = &found->dev;
	platform_device = get_device(acpi_get_first_physical_node(found));
	map_acpi_id(found->handle);
}
#else
static void __init find_acpi_device(void)
{
}
#endif

static void __init find_devicetree_device(void)
{
	struct device_node *node = of_find_compatible_node(NULL, NULL,
							   "microsoft,vmgenid");
	struct platform_device *found;
	struct resource reg;

	if (!node)
		return;
	found = of_find_device_by_node(node);
	if (found)
		platform_device = &found->dev;
	if (!of_address_to_resource(node, 0, &reg) &&
	    resource_size(&reg) >= sizeof(seen_id))
		map_id(reg.start);
	of_node_put(node);
}

static void release_devices(void)
{
	if (live_id)
		memunmap(live_id);
	put_device(platform_device);
	put_device(acpi_device);
}

/*
 * Starts watching for VM forks. @handler runs once for each, under a spinlock.
 */
int __init uuid7_clone_init(void (*handler)(void))
{
	int err;

	on_fork = handler;
	find_acpi_device();
	if (!acpi_device)
		find_devicetree_device();
	if (live_id) {
		memcpy(seen_id, live_id, sizeof(seen_id));
		/* The fork may have come just before the module was loaded. */
		salt_with(seen_id);
	}
	err = register_random_vmfork_notifier(&fork_notifier);
	if (err)
		release_devices();
	return err;
}

void uuid7_clone_exit(void)
{
	unregister_random_vmfork_notifier(&fork_notifier);
	release_devices();
}
