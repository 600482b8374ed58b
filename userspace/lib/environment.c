// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <strings.h>

#include "environment.h"

atomic_bool uuid7_windows_forbidden;

/* At load, since a call must be safe beside setenv() and in a signal handler. */
static __attribute__((__constructor__(101))) void read_environment(void)
{
	const char *value = getenv("UUID7_WINDOWS");

	uuid7_windows_forbidden = value && (!strcasecmp(value, "0") ||
					    !strcasecmp(value, "no") ||
					    !strcasecmp(value, "off") ||
					    !strcasecmp(value, "false"));
}
