/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Choosing the local time zone of this process. */
#ifndef CLI_ZONE_H
#define CLI_ZONE_H

/* @name is in the time zone database, or an offset. Returns why not, or NULL. */
const char *zone_set(const char *name);

#endif
