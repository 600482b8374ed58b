/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keys in a line of key=value pairs. */
#ifndef CLI_LOGFMT_H
#define CLI_LOGFMT_H

#include <stdbool.h>

#include "value.h"

/* The first value of @key. Text in double quotes holds no keys. */
bool logfmt_find(const char *text, size_t length, const char *key,
		 struct value *value);

#endif
