/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The IDs that a command is given: its operands, or the lines of files. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include <limits.h>

#include "formats/id.h"
#include "lines.h"
#include "options.h"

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
};

/* The operands are IDs or files, as @operands says. With none, standard input. */
void source_open(struct source *source, const struct args *args,
		 const struct id_type *type, enum operands operands);
void source_close(struct source *source);

/* Skips blank lines. False at the end; else *@error is what id_parse() gave. */
bool source_next(struct source *source, struct id *id, const char **error);

/* "ids.txt: line 3" for a @serial already passed. Returns @place. */
char *source_place(const struct source *source, uint64_t serial,
		   char place[SOURCE_PLACE_SIZE]);

/* The place, the text and the @problem of the current ID. Good until the next call. */
const char *source_explain(const struct source *source, const struct id *id,
			   const char *problem);

#endif
