// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The host's one struct uuid7_window_ctl and its lock. The functions here run
 * core/window.h on them, with the kernel's raw clock.
 */
#include <linux/ktime.h>
#include <linux/spinlock.h>

#include "window.h"

struct uuid7_window_ctl uuid7_window_ctl ____cacheline_aligned_in_smp;

/*
 * Guards uuid7_window_ctl, as its definition says. It nests inside the lock of
 * a CPU's turn cache, and inside the lock under which a VM fork is handled.
 */
static __cacheline_aligned_in_smp DEFINE_SPINLOCK(window_lock);

static void lock_windows(void) __acquires(&window_lock)
{
	spin_lock(&window_lock);
}

static void unlock_windows(void) __releases(&window_lock)
{
	spin_unlock(&window_lock);
}

static void assert_windows_locked(void)
{
	lockdep_assert_held(&window_lock);
}

static const struct uuid7_window_ops ops = {
	.raw_ns = ktime_get_raw_ns,
	.clock_flags = uuid7_clock_flags,
	.lock = lock_windows,
	.unlock = unlock_windows,
	.assert_locked = assert_windows_locked,
};

/* Reserves IDs that are in order with those that processes make in windows. */
struct uuid7_range uuid7_windows_reserve(struct uuid7_turn_cache *cache,
					 const struct uuid7_request *req)
{
	return uuid7_window_reserve(&uuid7_window_ctl, &ops, cache, req);
}

/* No ID so far has a newer turn, whether the module or a process made it. */
u64 uuid7_windows_newest_turn(void)
{
	return uuid7_window_newest(&uuid7_window_ctl, &ops);
}

/* Opens a window unless one is open, and sets up @writer unless it is NULL. */
int uuid7_windows_open(u32 rotation, struct uuid7_writer *writer)
{
	return uuid7_window_request(&uuid7_window_ctl, &ops, rotation, writer);
}

/*
 * Closes the window, and lets none open until uuid7_windows_unblock(). The
 * caller holds a spinlock until then, and may move the newest turn as it likes.
 */
void uuid7_windows_block(void) __acquires(&window_lock)
{
	lock_windows();
	uuid7_window_close(&uuid7_window_ctl, &ops);
}

void uuid7_windows_unblock(void) __releases(&window_lock)
{
	unlock_windows();
}

/* Makes every process ask for a new writer. Windows must be blocked. */
void uuid7_windows_void_writers(void)
{
	assert_windows_locked();
	uuid7_window_void_writers(&uuid7_window_ctl);
}

u64 uuid7_windows_opened(void)
{
	return READ_ONCE(uuid7_window_ctl.opened);
}

u64 uuid7_windows_writers(void)
{
	return READ_ONCE(uuid7_window_ctl.writers);
}

/* Must precede every other call. No window opens before uuid7_clock_init(). */
void __init uuid7_windows_init(void)
{
	uuid7_window_ctl.newest_turn = &uuid7_status->newest_turn;
	uuid7_window_ctl.page = &uuid7_status->window;
}
