/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What "uuid7 verify" adds to a fault whose cause it can guess. */
#ifndef CLI_HINTS_H
#define CLI_HINTS_H

#include "../input/source.h"

/* For a line of a list that is no ID. Clears its header_line if --skip is no cure. */
const char *hint_for_bad_line(const struct id_type *type,
			      struct source_item *item);

/* For an ID that sorts before the one above it. "" if nothing excuses that. */
const char *hint_for_disorder(const struct id *id, const struct id *previous);

/* Whether text is one long word with many digits: a damaged ID, not a heading. */
bool resembles_id(const char *text, size_t length);

#endif
