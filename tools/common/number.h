/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Numbers as people type them. Each parse_*() in this directory returns NULL,
 * or a constant phrase that says what is wrong with the text.
 */
#ifndef TOOLS_NUMBER_H
#define TOOLS_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#define BILLION 1000000000

/* Decimal digits and nothing else: no sign, and a leading 0 is not octal. */
const char *parse_u64(const char *text, uint64_t *value);

/* 25, 1_000_000, 1e6, 10M, 1.5G. The suffixes k, M, G, T are powers of 1000. */
const char *parse_count(const char *text, uint64_t *count);

/* Move *@text past a run of digits. False if it is empty, or too large. */
bool scan_u64(const char **text, uint64_t *value);

/* Move *@text past one of @points and its digits, if there. Returns billionths. */
uint32_t scan_fraction(const char **text, const char *points);

#endif
