/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The functions of the paths log-next, log-boost and log-none. */
#ifndef BENCH_LOGGER_H
#define BENCH_LOGGER_H

#include "../path.h"

int logger_open(struct source *source);
int logger_open_next(struct source *source);
int logger_open_boost(struct source *source);
long logger_run_none(struct source *source, uint8_t *to, size_t calls);
long logger_run_next(struct source *source, uint8_t *to, size_t calls);
long logger_run_boost(struct source *source, uint8_t *to, size_t calls);
void logger_close(struct source *source);

#endif
