/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Printing lines behind their file's name, as -H asks. */
#ifndef CLI_PRINT_H
#define CLI_PRINT_H

#include <stddef.h>

/* Print each line of @text behind @name and a colon, unless @name is NULL. */
void print_lines(const char *name, const char *text, size_t length);

#endif
