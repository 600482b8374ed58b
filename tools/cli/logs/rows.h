/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The header and the rows of a table. */
#ifndef CLI_ROWS_H
#define CLI_ROWS_H

#include "../input/lines.h"
#include "pick.h"
#include "table.h"

struct rows {
	struct picker *picker;
	struct lines *lines;
	struct table table;
	/* The cells of the header, or else of the first row. 0 until it is known. */
	size_t width;
	/* The header has the field's name; the width is a header's; it is W3C's. */
	bool has_name, has_header, is_w3c;
	/* The width of the last line that may be the header. */
	size_t heading_width;
	bool has_ids;
	/* After a seek, a line may be the middle of a quoted cell. */
	bool adrift;
	/* The row's end has not been written yet, and it will be read again. */
	bool unfinished;
};

/*
 * Each takes an @entry with one line, adds the row's other lines, and returns its
 * kind. rows_find() is for the lines before the width is known.
 */
enum entry_kind rows_find(struct rows *rows, struct entry *entry);
enum entry_kind rows_next(struct rows *rows, struct entry *entry);

/* Whether the line is as wide as the table, or may become so. */
bool rows_may_hold(struct rows *rows, const struct entry *entry);

#endif
