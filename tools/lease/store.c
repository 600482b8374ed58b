// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the stores and the agent share. */
#include <stdarg.h>
#include <stdio.h>

#include "store.h"

enum outcome explain(struct store *store, enum outcome outcome,
		     const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(store->why, sizeof(store->why), format, arguments);
	va_end(arguments);
	return outcome;
}
