/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Telling a log's format, and finding the ID in a line of it. */
#ifndef CLI_FIELD_H
#define CLI_FIELD_H

#include "rows.h"

struct fields {
	struct picker picker;
	struct rows rows;
	struct value value;
	/* A line with text has been read; a key has given an ID, so it is no table. */
	bool begun, has_keys;
};

void fields_init(struct fields *fields, const struct pick *pick,
		 struct lines *lines);
void fields_free(struct fields *fields);

/* Fill in the rest of an @entry that is unwrapped and not blank. Returns its kind. */
enum entry_kind fields_read(struct fields *fields, struct entry *entry);

/* The same by the first or newest ID, whatever --field says. */
enum entry_kind fields_read_text(struct fields *fields, struct entry *entry);

#endif
