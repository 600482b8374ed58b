// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The public calls for 128-bit IDs, and the choice of the back end that serves them.
 *
 * A process chooses once. The module and the fallback keep separate sequences, so
 * a process that changed from one to the other could see its IDs fall.
 *
 * The choice takes no lock, because a signal handler may make the first call. Each
 * thread that finds no choice made prepares a back end, and the first to finish
 * wins.
 */
#include "backend.h"
#include "slot.h"
#include "syscalls.h"

static __hot_data atomic_uint chosen; /* a UUID7_BACKEND_*, or 0 */
static atomic_int fallback_reason;
static __hot_data atomic_bool device_required;

/* Whether @err may go away, in which case we must not give up the module for good. */
static bool is_transient(int err)
{
	return err == -EMFILE || err == -ENFILE || err == -ENOMEM ||
	       err == -EBADF || err == -EINTR || err == -EAGAIN;
}

/* Chooses the module if it can be used, and otherwise the fallback if that is allowed. */
static __slow_path int choose(void)
{
	int saved __restore_errno = errno;
	unsigned int backend = UUID7_BACKEND_DEVICE, none = 0;
	int err = uuid7_module_prepare();

	/* If this fails, the fallback works without slots, and more slowly. */
	uuid7_slots_prepare();
	/* A process that is out of descriptors gets EMFILE even with no device. */
	if (is_transient(err) && uuid7_sys_exists(UUID7_DEVICE_IDS) == -ENOENT)
		err = -ENOENT;
	if (err && !is_transient(err) && !device_required) {
		fallback_reason = err;
		backend = UUID7_BACKEND_PROCESS;
		err = 0;
	}
	if (!err)
		atomic_compare_exchange_strong(&chosen, &none, backend);
	return chosen ? 0 : err;
}

/* Returns the UUID7_BACKEND_* in use, choosing if need be, or a negative errno. */
static __always_inline int get_backend(void)
{
	int err = likely(chosen) ? 0 : choose();

	if (unlikely(err))
		return err;
	if (chosen == UUID7_BACKEND_DEVICE)
		return UUID7_BACKEND_DEVICE;
	return device_required ? fallback_reason : UUID7_BACKEND_PROCESS;
}

int uuid7_init(unsigned int flags)
{
	unsigned int backend;

	if (flags & ~UUID7_REQUIRE_DEVICE)
		return -EINVAL;
	if (flags)
		device_required = true;
	return uuid7_backend(&backend, NULL);
}

int uuid7_backend(unsigned int *backend, int *reason)
{
	int ret = get_backend();

	if (ret < 0)
		return ret;
	*backend = ret;
	if (reason)
		*reason = ret == UUID7_BACKEND_PROCESS ? fallback_reason : 0;
	return 0;
}

int uuid7_order(unsigned int *order)
{
	int saved __restore_errno = errno;
	int ret = get_backend();

	if (ret < 0)
		return ret;
	*order = ret == UUID7_BACKEND_DEVICE ? UUID7_ORDER_HOST :
					       uuid7_fallback_order();
	return 0;
}

__hot int uuid7_next(uuid7_t *id)
{
	int ret = get_backend();

	if (ret == UUID7_BACKEND_DEVICE)
		return uuid7_module_next(id);
	return ret < 0 ? ret : uuid7_fallback_next(id);
}

int uuid7_fill(uuid7_t *ids, size_t count)
{
	int ret = count ? get_backend() : 0;

	if (ret == UUID7_BACKEND_DEVICE)
		return uuid7_module_fill(ids, count);
	return ret <= 0 ? ret : uuid7_fallback_fill(ids, count);
}
