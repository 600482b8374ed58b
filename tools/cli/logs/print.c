// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The text has newlines between its lines, and none at its end. */
#include <string.h>

#include "../output.h"
#include "print.h"

void print_lines(const char *name, const char *text, size_t length)
{
	const char *end = text + length;

	while (name) {
		const char *newline = memchr(text, '\n', end - text);

		out_write(name, strlen(name));
		out_write(":", 1);
		if (!newline)
			break;
		out_line(text, newline - text);
		text = newline + 1;
	}
	out_line(text, end - text);
}
