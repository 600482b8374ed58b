/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The ID that --field names. */
#ifndef CLI_FIELD_H
#define CLI_FIELD_H

#include "log.h"

/* Fill in the rest of an @entry that has its first line. Returns its kind. */
enum entry_kind field_find(struct log *log, struct entry *entry);

#endif
