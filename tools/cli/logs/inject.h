/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Adding an ID to each line of JSON, as "uuid7 tag --json" does. */
#ifndef CLI_INJECT_H
#define CLI_INJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct injector {
	const char *key;
	/* The key as a JSON string. */
	char *quoted_key;
	/* The start of a line whose end has not come yet. */
	char *held;
	size_t held_length;
	/* The current line is too long to hold, and is being passed through. */
	bool overflowed;
	uint64_t lines, untagged;
};

/* Returns what is wrong with @key, or NULL. */
const char *inject_init(struct injector *injector, const char *key);

/* Take a piece of a line, which more will follow. */
void inject_hold(struct injector *injector, const char *text, size_t length);

/* Take the rest of a line, with its newline if it has one, and print the line. */
void inject_line(struct injector *injector, const char *text, size_t length,
		 const char *id);

/* Returns the exit status. */
int inject_end(struct injector *injector);

#endif
