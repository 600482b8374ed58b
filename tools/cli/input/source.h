/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reads the IDs that a command is given, as its operands or as the lines of files. */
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
	/*
	 * The @count operands, which are file names if @are_files, and otherwise
	 * IDs.
	 */
	const char *const *names;
	int count;
	/* How many of @names have been read or opened. */
	int begun;
	bool are_files;
	uint64_t skip;
	struct lines lines;
	/*
	 * The current line's number, counted through all the files. @starts has
	 * the value that it had when each file was opened.
	 */
	uint64_t serial;
	uint64_t *starts;
	/* Whether the current file has held a good ID yet. */
	bool past_header;
	/* Whether the current file has had a line that is not blank, and an item. */
	bool has_text, has_items;
	/* The first file that had text but no item, or NULL. */
	const char *without_ids;
};

/* An operand, or a line that is not blank. */
struct source_item {
	/* Why this is not a valid ID, or NULL. */
	const char *error;
	uint64_t serial;
	/* The line's number if it may be part of a header, or 0. */
	uint64_t header_line;
	struct id id;
};

/*
 * Start reading. The operands are IDs if @operands is OPERANDS_IDS, and
 * otherwise file names. Without operands or --file, the IDs come from standard
 * input.
 */
void source_open(struct source *source, const struct args *args,
		 const struct id_type *type, enum operands operands);
void source_close(struct source *source);

/*
 * Get the next item, or return false at the end. Its text is valid until the
 * next call.
 */
bool source_next(struct source *source, struct source_item *item);

/*
 * Get the next item, and then as many more as are in the buffer, up to @room in
 * all. Returns how many.
 */
size_t source_next_batch(struct source *source, struct source_item *items,
			 size_t room);

/*
 * Name the earlier line @serial for a message, as in "line 3". The file's name
 * is added if it is not the current file.
 */
char *source_refer(const struct source *source, uint64_t serial,
		   char place[SOURCE_PLACE_SIZE]);

/*
 * Returns a message that gives @item's place, its text and the @problem. The
 * item must be from the current file. The message is valid until the next call.
 */
const char *source_explain(const struct source *source,
			   const struct source_item *item, const char *problem);

#endif
