/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Splitting one row of a table into cells. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include <csv.h>
#include <stdbool.h>

#include "value.h"

/* Columns count from 1, and 0 is none. */
struct table {
	struct csv_parser parser;
	char delimiter;
	/* The column to copy into @value, and a heading to look for, or NULL. */
	size_t column;
	struct value value;
	const char *heading;

	/* What the last row held. */
	size_t cells, last_filled;
	size_t heading_column;
	bool heading_is_exact, heading_is_repeated;
	bool row_ended;
};

enum row_state {
	ROW_WHOLE,
	/* A quoted cell goes on in the next line. */
	ROW_OPEN,
	/* The quotes do not pair up. */
	ROW_BROKEN,
};

enum quoting {
	/* As in RFC 4180. Only then may a row span lines. */
	QUOTES_DOUBLED,
	/* As MySQL writes: a backslash escapes the next character. */
	QUOTES_ESCAPED,
	/* One in the middle of a cell is text. */
	QUOTES_LOOSE,
	QUOTES_NONE,
};

void table_init(struct table *table);
void table_free(struct table *table);

/* Read the first line of a row, or the next line of one that is open. */
enum row_state table_begin_row(struct table *table, enum quoting quoting,
			       const char *text, size_t length);
enum row_state table_continue_row(struct table *table, const char *text,
				  size_t length);

#endif
