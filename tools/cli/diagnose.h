/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Why a device of the module cannot be used, and what to do about it. */
#ifndef CLI_DIAGNOSE_H
#define CLI_DIAGNOSE_H

#include <stdbool.h>
#include <stddef.h>

struct diagnosis {
	/* One word for programs; uuid7(1) lists them. */
	const char *cause;
	char text[512];
};

/* @error is the positive errno from opening @path for reading. */
void diagnose(const char *path, int error, struct diagnosis *diagnosis);

/* For the kernel's small files. The newline is dropped. */
bool read_first_line(const char *path, char *text, size_t size);

#endif
