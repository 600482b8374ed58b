/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding a field in a line of each format: JSON, logfmt and tables. */
#ifndef CLI_FORMATS_H
#define CLI_FORMATS_H

#include <csv.h>

#include "../input/lines.h"
#include "entry.h"

/* json.c */

enum key_search {
	KEY_FOUND,
	KEY_ABSENT,
	KEY_BAD_JSON
};

/*
 * Parse the object or array at the start of @text, or return NULL. *@rest is set to
 * where it ends. If @rest is NULL, nothing may follow it.
 */
json_object *json_line_parse(const char *text, size_t length,
			     const char **rest);

/*
 * Copy the member @name of @object into @value. A dot in @name either steps into a
 * nested object or is part of a key. A member that is no string or number is empty.
 */
bool json_line_member(json_object *object, const char *name,
		      struct value *value);

/* The same in unparsed text, whose end may be missing. Of two equal keys, the first. */
enum key_search json_line_find(const char *text, size_t length,
			       const char *name, struct value *value,
			       const char **rest);

/* Whether all of @text is a JSON object, and whether that has the member @key. */
enum key_search json_line_check(const char *text, size_t length,
				const char *key);

/* The message for text that gave KEY_BAD_JSON. */
const char *json_line_fault(const char *text, size_t length);

/* Whether @text starts with a brace and a key's opening quote. */
bool json_opens_object(const char *text, const char *end);

/* The first place in @text of which that is true, or NULL. */
const char *json_find_object(const char *text, const char *end);

/* Whether a file with this first line is one JSON document, not an object a line. */
bool json_opens_document(const struct selector *selector,
			 const struct entry *entry);

/* Whether a second object follows the first. @is_first is true of a file's first line. */
bool json_has_joined_objects(const char *text, const char *end, bool is_first);

/* logfmt.c */

/* Copy the first value of @key into @value. Text in double quotes holds no keys. */
bool logfmt_find(const char *text, size_t length, const char *key,
		 struct value *value);

/* Step over any colour codes, such as ESC[1;32m, at the start of @text. */
const char *skip_colours(const char *text, const char *end);

/* table.c */

/* Splits one row into cells. Columns count from 1, and 0 stands for none. */
struct splitter {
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

struct table {
	const struct selector *selector;
	struct lines *lines;
	struct splitter splitter;
	/* The cells in the header, or else in the first row. 0 until that is known. */
	size_t width;
	/* The header has the field's name. */
	bool has_name;
	/* The width is that of a header. */
	bool has_header;
	/* The header is a #Fields directive, and other lines with # are comments. */
	bool is_w3c;
	/* The width of the last line that may be the header, or 0. */
	size_t heading_width;
	bool has_ids;
	/* After a seek, a line may be the middle of a quoted cell. */
	bool after_seek;
	/* The row's end has not been written yet, so the row must be read again. */
	bool unfinished;
};

void table_init(struct table *table, const struct selector *selector,
		struct lines *lines);
void table_free(struct table *table);

/*
 * Each takes an @entry with one line, adds the row's other lines to it, and returns
 * its kind. Call table_find_header() until the width is known, and then the other.
 */
enum entry_kind table_find_header(struct table *table, struct entry *entry);
enum entry_kind table_read_row(struct table *table, struct entry *entry);

/* Whether the line is as wide as the table, or may become so with further lines. */
bool table_may_hold(struct table *table, const struct entry *entry);

#endif
