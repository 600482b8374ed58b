// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Choosing the back end, once: the module and the fallback keep separate
 * sequences, so a process that changed over could see its IDs fall.
 *
 * Nobody waits for anybody. Each thread that finds no choice made prepares a
 * back end, in steps that are harmless to repeat, and the first to finish wins.
 */
#include "backend.h"
#include "device.h"

atomic_int uuid7_chosen;

static atomic_int fallback_reason;
static atomic_bool device_required;

/* A passing shortage is no reason to give up host order for good. */
static bool is_shortage(int err)
{
	return err == -EMFILE || err == -ENFILE || err == -ENOMEM;
}

static int prepare(void)
{
	int err = uuid7_device_attach();

	if (!err) {
		err = uuid7_device_page() ? uuid7_next_prepare() : 0;
		return err ? err : UUID7_BACKEND_DEVICE;
	}
	if (is_shortage(err) && uuid7_node_exists(UUID7_NODE_IDS) == -ENOENT)
		err = -ENOENT;
	if (is_shortage(err) || device_required)
		return err;
	fallback_reason = err;
	err = uuid7_local_prepare();
	return err ? err : UUID7_BACKEND_PROCESS;
}

/* Called after a store to either word, so one of two racers sees both. */
static void enforce_requirement(void)
{
	if (device_required && uuid7_chosen == UUID7_BACKEND_PROCESS)
		uuid7_chosen = fallback_reason;
}

int uuid7_choose(void)
{
	int saved __restore_errno = errno;
	int ret = prepare();
	int chosen = 0;

	if (ret > 0)
		atomic_compare_exchange_strong(&uuid7_chosen, &chosen, ret);
	enforce_requirement();
	chosen = uuid7_chosen;
	return chosen ? chosen : ret;
}

int uuid7_init(unsigned int flags)
{
	int ret;

	if (flags & ~UUID7_REQUIRE_DEVICE)
		return -EINVAL;
	if (flags) {
		device_required = true;
		enforce_requirement();
	}
	ret = uuid7_choice();
	return ret < 0 ? ret : 0;
}

int uuid7_backend(unsigned int *backend, int *reason)
{
	int ret = uuid7_choice();

	if (ret < 0)
		return ret;
	*backend = ret;
	if (reason)
		*reason = ret == UUID7_BACKEND_PROCESS ? fallback_reason : 0;
	return 0;
}

int uuid7_order(unsigned int *order)
{
	int ret = uuid7_choice();

	if (ret < 0)
		return ret;
	*order = ret == UUID7_BACKEND_DEVICE ? UUID7_ORDER_HOST :
					       UUID7_ORDER_PROCESS;
	return 0;
}

static int fill_from_device(uuid7_t *ids, size_t count)
{
	int saved __restore_errno = errno;

	while (count) {
		int got = uuid7_device_fill(ids, count, UUID7_FORMAT_RAW, 0);

		if (got < 0)
			return got;
		ids += got;
		count -= got;
	}
	return 0;
}

int uuid7_fill(uuid7_t *ids, size_t count)
{
	int ret = count ? uuid7_choice() : 0;

	if (ret == UUID7_BACKEND_DEVICE)
		return fill_from_device(ids, count);
	if (ret == UUID7_BACKEND_PROCESS)
		return uuid7_local_fill(ids, count);
	return ret;
}
