/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* RFC 3339 times, for the epoch of a layout. */
#ifndef UUID7_DATE_H
#define UUID7_DATE_H

#include "cursor.h"

#pragma GCC visibility push(hidden)

/* A date, and optionally a time of day and an offset. False if it is not. */
bool uuid7_date_parse(struct cursor text, int64_t *unix_ms);

/* In UTC, with milliseconds unless they are 0, and no NUL. Returns the end. */
char *uuid7_date_format(char *to, uint64_t unix_ms);

#pragma GCC visibility pop

#endif /* UUID7_DATE_H */
