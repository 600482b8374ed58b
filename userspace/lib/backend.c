// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Choosing the back end, once: the module and the fallback keep separate
 * sequences, so a process that changed over could see its IDs fall.
 *
 * Nobody waits for anybody. Each thread that finds no choice made prepares a
 * back end, and the first to finish wins.
 */
#include "backend.h"
#include "base.h"
#include "syscalls.h"

static const struct uuid7_backend_ops *_Atomic chosen;
static atomic_int fallback_reason;
static atomic_bool device_required;

/* A passing shortage is no reason to give up host order for good. */
static bool is_shortage(int err)
{
	return err == -EMFILE || err == -ENFILE || err == -ENOMEM;
}

static __slow_path int choose(void)
{
	int saved __restore_errno = errno;
	const struct uuid7_backend_ops *backend = &uuid7_host_backend;
	const struct uuid7_backend_ops *none = NULL;
	int err = backend->prepare();

	if (is_shortage(err) && uuid7_sys_exists(UUID7_DEVICE_IDS) == -ENOENT)
		err = -ENOENT;
	if (err && !is_shortage(err) && !device_required) {
		fallback_reason = err;
		backend = &uuid7_local_backend;
		err = backend->prepare();
	}
	if (!err)
		atomic_compare_exchange_strong(&chosen, &none, backend);
	return chosen ? 0 : err;
}

/* On success, @chosen is ready for use. */
static __always_inline int get_ready(void)
{
	int err = likely(chosen) ? 0 : choose();

	if (unlikely(err))
		return err;
	if (unlikely(device_required && chosen == &uuid7_local_backend))
		return fallback_reason;
	return 0;
}

int uuid7_init(unsigned int flags)
{
	if (flags & ~UUID7_REQUIRE_DEVICE)
		return -EINVAL;
	if (flags)
		device_required = true;
	return get_ready();
}

int uuid7_backend(unsigned int *backend, int *reason)
{
	int err = get_ready();

	if (err)
		return err;
	*backend = load_relaxed(&chosen)->id;
	if (reason)
		*reason = chosen == &uuid7_local_backend ? fallback_reason : 0;
	return 0;
}

int uuid7_order(unsigned int *order)
{
	int err = get_ready();

	if (!err)
		*order = load_relaxed(&chosen)->order();
	return err;
}

int uuid7_next(uuid7_t *id)
{
	int err = get_ready();

	return err ? err : load_relaxed(&chosen)->next(id);
}

int uuid7_fill(uuid7_t *ids, size_t count)
{
	int saved __restore_errno = errno;
	int err = count ? get_ready() : 0;

	return err || !count ? err : load_relaxed(&chosen)->fill(ids, count);
}
