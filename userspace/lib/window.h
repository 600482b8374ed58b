/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Host order from the clock, inside the module's window. struct uuid7_window in
 * <linux/uuid7.h> gives the rules. Each slot is one writer, and its key_expiry,
 * last and clock_shift are on the boot clock.
 */
#ifndef UUID7_WINDOW_H
#define UUID7_WINDOW_H

#include "device.h"
#include "slot.h"

#pragma GCC visibility push(hidden)

/* Makes an ID if a window is open and this thread's writer is good for it. */
bool uuid7_window_next(uuid7_t *id);

/* Asks for a window, and for a writer if @slot is not NULL and lacks one. */
int uuid7_window_ask(struct uuid7_slot *slot);

#pragma GCC visibility pop

#endif /* UUID7_WINDOW_H */
