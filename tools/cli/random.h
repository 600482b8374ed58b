/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Bytes from the kernel's generator, once it is ready. A failure ends the run. */
#ifndef CLI_RANDOM_H
#define CLI_RANDOM_H

#include <stddef.h>

void random_fill(void *bytes, size_t size);

#endif
