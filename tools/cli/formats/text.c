// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Tells text from binary data, and checks UTF-8. */
#include <iconv.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#include "text.h"

/* looks_like_text() examines this many bytes. */
#define TEXT_REACH 4096
/*
 * Text may have this many runs of NULs inside its lines, as a crash leaves them.
 * NULs next to a newline do not count, because some programs write one a line.
 */
#define STRAY_RUNS 2

bool looks_like_text(const char *start, size_t size)
{
	int runs = 0;

	for (size_t i = 1; i + 1 < MIN(size, TEXT_REACH); i++)
		runs += !start[i] && start[i - 1] && start[i - 1] != '\n' &&
			start[i + 1] != '\n';
	return runs <= STRAY_RUNS;
}

bool is_utf8(const char *string)
{
	iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
	size_t left = strlen(string);
	char *in = (char *)string;
	bool valid = (intptr_t)decoder != -1;

	while (valid && left) {
		wchar_t letter;
		char *out = (char *)&letter;
		size_t room = sizeof(letter);

		iconv(decoder, &in, &left, &out, &room);
		valid = !room && letter <= 0x10ffff;
	}
	if ((intptr_t)decoder != -1)
		iconv_close(decoder);
	return valid;
}
