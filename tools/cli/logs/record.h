/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether a line with an ID starts a record, or only mentions that ID. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "pick.h"

/* How many shapes of a record's first line are remembered. */
#define RECORD_SHAPES 16

struct records {
	/* The current record: its ID, and how its first line looks. */
	bool begun;
	struct rank rank;
	bool starts_like_trace;
	uintptr_t outline;
	/* The line above is an indented part of it. */
	bool in_trace;
	uint32_t shapes[RECORD_SHAPES];
	unsigned int learned;
};

/* Takes each entry in turn. Makes one that only mentions its ID an ENTRY_TEXT. */
void records_judge(struct records *records, const struct pick *pick,
		   struct entry *entry, bool by_field);

#endif
