/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The functions that flakes.c needs. real.c or standin.c supplies them.
 */
#ifndef LEASE_FLAKES_H
#define LEASE_FLAKES_H

#include "../../tools/lease/host.h"

/* Takes one ID without waiting. Returns 0 or a negative errno. */
int device_take(uint64_t *id);

/* Does to the stand-in what insmod, a hypervisor or date does to a kernel. */
int device_control(const char *command, const char *argument);

#endif
