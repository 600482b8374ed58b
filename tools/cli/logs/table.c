// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libcsv is fed a line at a time, so that the caller knows which bytes make up a row. */
#include <strings.h>

#include "../output.h"
#include "table.h"

/* libcsv grows its buffer for a cell by this much at a time. */
#define CELL_STEP (16 * 1024)

/* The lines have been found already, so a CR within one ends nothing. */
static int ends_row(unsigned char byte)
{
	return byte == '\n';
}

void table_init(struct table *table)
{
	*table = (struct table){ 0 };
	csv_init(&table->parser, 0);
	csv_set_blk_size(&table->parser, CELL_STEP);
	csv_set_term_func(&table->parser, ends_row);
}

void table_free(struct table *table)
{
	csv_free(&table->parser);
}

/* A heading in the very case that was asked for comes before one in another. */
static void match_heading(struct table *table, const char *text, size_t length)
{
	bool exact;

	if (strlen(table->heading) != length ||
	    strncasecmp(table->heading, text, length))
		return;
	exact = !memcmp(table->heading, text, length);
	if (table->heading_column && exact <= table->heading_is_exact) {
		table->heading_is_repeated |= exact == table->heading_is_exact;
		return;
	}
	table->heading_column = table->cells;
	table->heading_is_exact = exact;
	table->heading_is_repeated = false;
}

static void take_cell(void *text, size_t length, void *context)
{
	struct table *table = context;

	if (++table->cells == table->column)
		value_set(&table->value, text, length);
	if (length)
		table->last_filled = table->cells;
	if (table->heading)
		match_heading(table, text, length);
}

static void end_row(int terminator, void *context)
{
	(void)terminator;
	((struct table *)context)->row_ended = true;
}

static bool feed(struct table *table, const char *text, size_t length)
{
	table->row_ended = false;
	if (csv_parse(&table->parser, text, length, take_cell, end_row,
		      table) == length)
		return true;
	if (csv_error(&table->parser) != CSV_EPARSE)
		die("out of memory");
	return false;
}

/* libcsv knows no backslash, so an escaped quote or delimiter is hidden from it. */
static bool feed_escapes(struct table *table, const char **text,
			 const char *end)
{
	const char *escape;

	while ((escape = memchr(*text, '\\', end - *text)) &&
	       escape + 1 < end) {
		if (!feed(table, *text, escape - *text) ||
		    !feed(table,
			  escape[1] == '"' || escape[1] == table->delimiter ?
				  "\\_" :
				  escape,
			  2))
			return false;
		*text = escape + 2;
	}
	return true;
}

enum row_state table_continue_row(struct table *table, const char *text,
				  size_t length)
{
	length -= length && text[length - 1] == '\r';
	if (!feed(table, text, length) || !feed(table, "\n", 1))
		return ROW_BROKEN;
	return table->row_ended ? ROW_WHOLE : ROW_OPEN;
}

enum row_state table_begin_row(struct table *table, enum quoting quoting,
			       const char *text, size_t length)
{
	struct csv_parser *parser = &table->parser;
	const char *end = text + length;

	csv_fini(parser, NULL, NULL, NULL);
	csv_set_opts(parser,
		     CSV_REPALL_NL | (quoting < QUOTES_LOOSE ? CSV_STRICT : 0));
	csv_set_delim(parser, table->delimiter);
	csv_set_quote(parser, quoting == QUOTES_NONE ? '\0' : '"');
	table->cells = 0;
	table->last_filled = 0;
	table->heading_column = 0;
	table->value.length = 0;
	if (quoting == QUOTES_ESCAPED && !feed_escapes(table, &text, end))
		return ROW_BROKEN;
	return table_continue_row(table, text, end - text);
}
