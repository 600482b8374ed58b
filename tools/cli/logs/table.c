// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libcsv is fed a line at a time, so that the caller knows which bytes make up a
 * row. Only a row that keeps to RFC 4180 may span lines. Otherwise one stray quote
 * would swallow the rows behind it unseen.
 */
#include <strings.h>

#include "../output.h"
#include "table.h"

/* libcsv grows its buffer for a cell by this much at a time. */
#define CELL_STEP (16 * 1024)

void table_init(struct table *table, struct value *value)
{
	*table = (struct table){ .value = value };
	csv_init(&table->parser, 0);
	csv_set_blk_size(&table->parser, CELL_STEP);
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
		value_set(table->value, text, length);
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

enum row_state table_continue_row(struct table *table, const char *text,
				  size_t length)
{
	if (!feed(table, text, length) || !feed(table, "\n", 1))
		return ROW_BROKEN;
	return table->row_ended ? ROW_WHOLE : ROW_OPEN;
}

static enum row_state read_row(struct table *table, const char *text,
			       size_t length, int options, char quote)
{
	struct csv_parser *parser = &table->parser;

	csv_fini(parser, NULL, NULL, NULL);
	csv_set_opts(parser, options | CSV_REPALL_NL);
	csv_set_delim(parser, table->delimiter);
	csv_set_quote(parser, quote);
	table->cells = 0;
	table->heading_column = 0;
	table->value->length = 0;
	return table_continue_row(table, text, length);
}

enum row_state table_begin_row(struct table *table, const char *text,
			       size_t length)
{
	enum row_state state = read_row(table, text, length, CSV_STRICT, '"');

	if (state != ROW_BROKEN)
		return state;
	/* Most programs that write TSV give quotes no meaning. */
	state = read_row(table, text, length, 0,
			 table->delimiter == '\t' ? '\0' : '"');
	return state == ROW_WHOLE ? ROW_WHOLE : ROW_BROKEN;
}
