/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What an operator can set without changing the program. */
#ifndef UUID7_ENVIRONMENT_H
#define UUID7_ENVIRONMENT_H

#include "base.h"

#pragma GCC visibility push(hidden)

/* UUID7_WINDOWS=0: do not count on the clock to agree between CPUs. */
extern atomic_bool uuid7_windows_forbidden;

#pragma GCC visibility pop

#endif /* UUID7_ENVIRONMENT_H */
