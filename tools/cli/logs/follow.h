/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Merging logs as they grow. */
#ifndef CLI_FOLLOW_H
#define CLI_FOLLOW_H

#include "merger.h"

/* Returns after SIGINT or SIGTERM, at the end of the range, or when all pipes end. */
void follow(struct merger *merger, const char *const *paths, int count);

#endif
