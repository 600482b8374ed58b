/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What flakes.c needs beside device_info(): from real.c, or from standin.c. */
#ifndef LEASE_FLAKES_H
#define LEASE_FLAKES_H

#include "../../tools/lease/host.h"

/* Take one ID without waiting. Returns 0 or a negative errno. */
int device_take(uint64_t *id);

/* Do to the stand-in what insmod, a hypervisor or date does to a kernel. */
int device_control(const char *command, const char *argument);

#endif
