// SPDX-License-Identifier: GPL-2.0-only
/* A plug-in with a copy of the library of its own, for dlclose.c. */
#include <uuid7.h>

int plugin_next(uuid7_t *id);

int plugin_next(uuid7_t *id)
{
	uuid7_snowflake(NULL, 0, 0);
	return uuid7_next(id);
}

int plugin_fill(uuid7_t *ids, size_t count);

int plugin_fill(uuid7_t *ids, size_t count)
{
	return uuid7_fill(ids, count);
}
