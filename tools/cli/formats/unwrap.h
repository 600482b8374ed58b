/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What editors, spreadsheets and databases put around an ID. */
#ifndef CLI_UNWRAP_H
#define CLI_UNWRAP_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Narrows the text to the ID. If @binary, the ID may be written as a binary
 * literal, and the result tells whether it was.
 */
bool unwrap(const char **text, size_t *length, bool binary);

#endif
