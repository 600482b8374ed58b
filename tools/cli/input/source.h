/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The IDs that a command is given: its operands, or the lines of files. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include <limits.h>

#include "../formats/id.h"
#include "../options.h"
#include "lines.h"

#define SOURCE_LINE_LIMIT 65536
#define SOURCE_PLACE_SIZE (PATH_MAX + 32)

struct source {
	const struct id_type *type;
	const char *const *names;
	int count;
	/* How many of @names have been begun. */
	int begun;
	bool are_files;
	uint64_t skip;
	struct lines lines;
	/* The current line, counted through all files, and its value at each open. */
	uint64_t serial;
	uint64_t *starts;
	/* Whether the current file has held a good ID yet. */
	bool past_header;
	/* Whether it has had text, and an item. The first file with only text, or NULL. */
	bool has_text, has_items;
	const char *without_ids;
};

/* An operand, or a line that is not blank. */
struct source_item {
	/* What id_parse() gave. */
	const char *error;
	uint64_t serial;
	/* The line's number if it may be part of a header, or 0. */
	uint64_t header_line;
	struct id id;
};

/* The operands are IDs or files, as @operands says. With none, standard input. */
void source_open(struct source *source, const struct args *args,
		 const struct id_type *type, enum operands operands);
void source_close(struct source *source);

/* False at the end. The @item's text is good until the next call. */
bool source_next(struct source *source, struct source_item *item);

/* The same, and then up to @room in all from what has been read. Returns how many. */
size_t source_next_batch(struct source *source, struct source_item *items,
			 size_t room);

/* "line 3" for a @serial already passed, with its file if that is an earlier one. */
char *source_refer(const struct source *source, uint64_t serial,
		   char place[SOURCE_PLACE_SIZE]);

/* The place, the text and the @problem of a current @item. Good until the next call. */
const char *source_explain(const struct source *source,
			   const struct source_item *item, const char *problem);

#endif
