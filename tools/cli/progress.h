/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One line on standard error, if that is a terminal, during a long run. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdint.h>

/* Cheap enough for each batch. @total is 0 if unknown. */
void progress_show(uint64_t done, uint64_t total, const char *unit);

/* Get out of the way of a write to standard output. */
void progress_yield(void);

void progress_clear(void);

#endif
