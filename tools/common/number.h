/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Reads numbers as people type them. Each parse_*() in this folder returns NULL,
 * or a constant phrase that says what is wrong with the text.
 */
#ifndef TOOLS_NUMBER_H
#define TOOLS_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#define BILLION 1000000000

/*
 * Read decimal digits and nothing else. There is no sign, and a leading 0 is not
 * octal.
 */
const char *parse_u64(const char *text, uint64_t *value);

/* Read a count such as 25, 1_000_000, 1e6 or 1.5G. k, M, G and T are powers of 1000. */
const char *parse_count(const char *text, uint64_t *count);

/* Read digits, and move *@text past them. Returns false for none, or for too many. */
bool scan_u64(const char **text, uint64_t *value);

/*
 * If *@text starts with a decimal point from @points and a digit, move past the
 * fraction and return it in billionths. Otherwise return 0.
 */
uint32_t scan_fraction(const char **text, const char *points);

#endif
