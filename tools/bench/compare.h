/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef BENCH_COMPARE_H
#define BENCH_COMPARE_H

#include <stdbool.h>

/* Prints two saved runs side by side. Exits with a message on a bad file. */
void compare_runs(const char *old_path, const char *new_path, bool json);

#endif
