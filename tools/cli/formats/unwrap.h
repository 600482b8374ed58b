/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Strips what editors, spreadsheets and databases put around an ID. */
#ifndef CLI_UNWRAP_H
#define CLI_UNWRAP_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Narrow *@text and *@length to the ID itself. If @binary, the ID may also be a
 * binary literal such as X'01ab...'. Returns whether it was one.
 */
bool unwrap(const char **text, size_t *length, bool binary);

#endif
