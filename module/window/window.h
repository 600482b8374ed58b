/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The kernel's side of windows, in which processes make IDs from the clock with
 * no system call. core/window.h has the model.
 *
 *   ioctl.c   UUID7_IOC_WINDOW
 *   state.c   the state of windows, its lock, and the calls on both
 *   clock.c   follows the kernel's timekeeper, and checks each clock source
 *   skew.c    checks that the clock agrees between CPUs
 *
 * Each file calls only those below it. Nothing outside this folder uses the
 * timekeeper's internals. This header is for the folder's own use; internal.h
 * declares what it offers to the rest of the module.
 */
#ifndef UUID7_WINDOW_H
#define UUID7_WINDOW_H

#include "../core/window.h"
#include "../internal.h"

/* state.c */
extern struct uuid7_window_ctl uuid7_window_ctl;
int uuid7_windows_open(u32 rotation, struct uuid7_writer *writer);

/* clock.c */
int uuid7_clock_flags(void);

/* skew.c */
void uuid7_skew_set_source(bool usable);
void uuid7_skew_check_cpu(unsigned int cpu);
void uuid7_skew_check_all(void);
bool uuid7_skew_found(void);
void uuid7_skew_exit(void);

#endif /* UUID7_WINDOW_H */
