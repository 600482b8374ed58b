// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Programs differ on what a quote means, and a file does not say. The table's width
 * decides: a row is read in the first way that gives it that many cells. A row that
 * fits in no way, or in two, is a doubt.
 */
#include <ctype.h>
#include <strings.h>

#include "../formats/text.h"
#include "hints.h"
#include "rows.h"

/* A header is looked for in this many lines, and may span as many. */
#define HEADER_REACH 100
#define W3C_HEADER   "#Fields:"

static const char *delimiters_of(const struct rows *rows)
{
	switch (rows->picker->pick->format) {
	case FORMAT_TSV:
		return "\t";
	case FORMAT_PSQL:
		return "|";
	case FORMAT_W3C:
		return "";
	default:
		return ",\t;|";
	}
}

/* Most programs that write these delimiters give quotes no meaning. */
static bool rarely_quotes(const struct rows *rows)
{
	return strchr("\t| ", rows->table.delimiter) &&
	       rows->picker->pick->format != FORMAT_CSV;
}

static enum quoting usual_quoting(const struct rows *rows)
{
	enum log_format format = rows->picker->pick->format;

	return format == FORMAT_TSV || format == FORMAT_PSQL ? QUOTES_NONE :
							       QUOTES_DOUBLED;
}

static enum row_state split(struct rows *rows, enum quoting quoting,
			    const struct entry *entry)
{
	return table_begin_row(&rows->table, quoting, entry->text,
			       entry->length);
}

/* Empty cells at the end do no harm. */
static bool fits(const struct rows *rows)
{
	return rows->table.cells >= rows->width &&
	       rows->table.last_filled <= rows->width;
}

static bool fits_as(struct rows *rows, enum quoting quoting,
		    const struct entry *entry)
{
	return split(rows, quoting, entry) == ROW_WHOLE && fits(rows);
}

/* Whether a line that a quoted cell runs into could as well be a row. */
static bool looks_like_row(const struct rows *rows, const char *text,
			   size_t length)
{
	const struct pick *pick = rows->picker->pick;
	size_t cells = 1;

	for (size_t i = 0; i < length; i++)
		cells += text[i] == rows->table.delimiter;
	return cells == rows->width && pick->format != FORMAT_CSV &&
	       ((cells > 1 && rarely_quotes(rows)) ||
		pick_finds_id(pick, text, length));
}

/* Give back all of the entry's lines but the first. */
static void unspan(struct rows *rows, struct entry *entry)
{
	if (entry->raw_length > entry->length && !rows->lines->input.error)
		lines_rewind(rows->lines, entry->raw + entry->length + 1,
			     entry->line + 1);
	entry->raw_length = entry->length;
}

/*
 * Read on while a quoted cell is open. The entry's text stays its first line, which
 * may be a @whole row if its quote is only text. Otherwise a line that has the closing
 * quote is the rest of the row, whatever it looks like.
 */
static enum row_state span(struct rows *rows, struct entry *entry,
			   uint64_t most_lines, bool whole)
{
	enum row_state state = ROW_OPEN;
	struct lines *lines = rows->lines;

	while (state == ROW_OPEN && entry->raw_length <= LOG_LINE_LIMIT &&
	       lines->number - entry->line < most_lines) {
		size_t known = entry->raw_length + 1, length;
		bool more = lines_extend(lines, &entry->raw,
					 &entry->raw_length);
		const char *line;

		entry->text = entry->raw;
		if (!more)
			break;
		line = entry->raw + known;
		length = entry->raw_length - known;
		if ((whole || !memchr(line, '"', length)) &&
		    looks_like_row(rows, line, length))
			entry->doubt = DOUBT_ROW_SWALLOWS;
		if (entry->doubt && whole && rarely_quotes(rows))
			break;
		state = table_continue_row(&rows->table, line, length);
	}
	if (entry->raw_length > LOG_LINE_LIMIT && !entry->doubt)
		lines_fail(
			lines,
			"a quoted cell runs past the limit of 16 MiB for a row");
	return state;
}

/* For a line whose width is not known, or fits in no way. */
static bool split_somehow(struct rows *rows, struct entry *entry, bool may_span)
{
	enum row_state state;

	unspan(rows, entry);
	state = split(rows, usual_quoting(rows), entry);
	if (state == ROW_OPEN && may_span)
		state = span(rows, entry, HEADER_REACH, false);
	entry->doubt = DOUBT_NONE;
	if (state == ROW_WHOLE)
		return true;
	unspan(rows, entry);
	return split(rows, QUOTES_ESCAPED, entry) == ROW_WHOLE ||
	       split(rows, rarely_quotes(rows) ? QUOTES_NONE : QUOTES_LOOSE,
		     entry) == ROW_WHOLE;
}

static bool has_escaped_quote(const struct entry *entry)
{
	return find_word(entry->text, entry->text + entry->length, "\\\"");
}

/* Split a row in the first way that fits. */
static bool split_to_fit(struct rows *rows, struct entry *entry)
{
	enum row_state state = split(rows, usual_quoting(rows), entry);
	bool was_whole = state == ROW_WHOLE;

	if (was_whole && fits(rows))
		return true;
	if (state == ROW_OPEN && !rows->adrift) {
		bool whole = fits_as(rows, QUOTES_NONE, entry);

		if (has_escaped_quote(entry) &&
		    fits_as(rows, QUOTES_ESCAPED, entry))
			return true;
		split(rows, QUOTES_DOUBLED, entry);
		if (span(rows, entry, UINT64_MAX, whole) == ROW_WHOLE &&
		    fits(rows))
			return true;
		rows->unfinished = rows->lines->input.waiting;
		entry->doubt = DOUBT_NONE;
		unspan(rows, entry);
	}
	if (rows->unfinished ||
	    (rarely_quotes(rows) && fits_as(rows, QUOTES_NONE, entry)))
		return true;
	return fits_as(rows, QUOTES_ESCAPED, entry) ||
	       (!was_whole && fits_as(rows, QUOTES_LOOSE, entry));
}

static enum entry_kind read_cell(struct rows *rows, struct entry *entry)
{
	if (!rows->picker->pick->field)
		return pick_in_text(rows->picker, entry->raw, entry->raw_length,
				    entry);
	return pick_in_value(rows->picker->pick, &rows->table.value, entry);
}

/* Take the row that was split last as the header, if it has the field. */
static bool accept_header(struct rows *rows)
{
	struct table *table = &rows->table;

	if (table->heading && !table->heading_column)
		return false;
	if (table->heading && table->heading_is_repeated)
		lines_fail(
			rows->lines,
			"two columns have that name; give --field the number of one");
	table->column = table->heading ? table->heading_column :
					 rows->picker->pick->column;
	rows->width = table->cells;
	rows->has_header = true;
	rows->has_name = table->heading;
	return true;
}

/* Spaces part the names. CloudFront has tabs in the rows all the same. */
static bool read_w3c_header(struct rows *rows, const struct entry *entry)
{
	const char *end = entry->text + entry->length, *names;

	if (entry->length < strlen(W3C_HEADER) ||
	    strncasecmp(entry->text, W3C_HEADER, strlen(W3C_HEADER)))
		return false;
	names = skip_blanks(entry->text + strlen(W3C_HEADER), end);
	while (end > names && isspace((unsigned char)end[-1]))
		end--;
	rows->table.delimiter = memchr(names, '\t', end - names) ? '\t' : ' ';
	table_begin_row(&rows->table, QUOTES_NONE, names, end - names);
	rows->is_w3c = accept_header(rows);
	return rows->is_w3c;
}

/* Of the delimiters under which a cell has the name, the one with most cells wins. */
static bool read_named_header(struct rows *rows, struct entry *entry)
{
	struct table *table = &rows->table;
	/* A stray quote in a bad row, or in logfmt, must not swallow the next lines. */
	bool may_span = !rows->has_ids &&
			!memchr(entry->text, '=', entry->length);
	char best = table->delimiter;
	size_t most_cells = 0;

	for (const char *delimiter = delimiters_of(rows); *delimiter;
	     delimiter++) {
		table->delimiter = *delimiter;
		if (split_somehow(rows, entry, may_span) &&
		    table->heading_column && table->cells > most_cells) {
			best = *delimiter;
			most_cells = table->cells;
		}
	}
	table->delimiter = best;
	unspan(rows, entry);
	return most_cells && split_somehow(rows, entry, may_span) &&
	       accept_header(rows);
}

static bool read_header(struct rows *rows, struct entry *entry)
{
	const struct pick *pick = rows->picker->pick;
	bool found;

	rows->table.heading = pick->column ? NULL : pick->field;
	found = read_w3c_header(rows, entry) ||
		(rows->table.heading && !rows->is_w3c &&
		 read_named_header(rows, entry));
	rows->table.heading = NULL;
	return found;
}

/* Without a name to look for, the first row with an ID shows the delimiter. */
static enum entry_kind read_first_row(struct rows *rows, struct entry *entry)
{
	const struct pick *pick = rows->picker->pick;
	struct table *table = &rows->table;
	const struct value *value = &table->value;
	size_t most_cells = 0;
	bool has_id = false;
	char best = '\0';

	table->column = pick->column;
	for (const char *delimiter = delimiters_of(rows); *delimiter && !has_id;
	     delimiter++) {
		table->delimiter = *delimiter;
		if (!split_somehow(rows, entry, true) ||
		    table->cells < table->column)
			continue;
		has_id = table->cells > 1 &&
			 pick_is_id(pick, value->text, value->length);
		if (has_id || table->cells > most_cells) {
			best = *delimiter;
			most_cells = table->cells;
		}
	}
	unspan(rows, entry);
	if (!best)
		return ENTRY_TEXT;
	table->delimiter = best;
	split_somehow(rows, entry, true);

	if (has_id || (!pick->field &&
		       pick_finds_id(pick, entry->raw, entry->raw_length))) {
		rows->width = table->cells;
		rows->has_header = rows->heading_width == rows->width;
	} else if (!rows->has_ids &&
		   !resembles_id(value->text, value->length) &&
		   !pick_is_id(pick, value->text, value->length)) {
		rows->heading_width = table->cells;
		return entry->line <= HEADER_REACH ? ENTRY_HEADER : ENTRY_TEXT;
	}
	rows->has_ids = true;
	return read_cell(rows, entry);
}

/* A rule under the header, an empty row, psql's "(2 rows)", or a W3C directive. */
static bool is_filler(const struct rows *rows, const struct entry *entry)
{
	const char *at = entry->text, *end = at + entry->length;

	if (*at == '#')
		return rows->is_w3c;
	if (*at == '(' && at + 1 < end && isdigit((unsigned char)at[1])) {
		while (++at < end && isdigit((unsigned char)*at))
			continue;
		if (at == end || *at != ' ')
			return false;
		while (++at < end &&
		       (isalpha((unsigned char)*at) || *at & 0x80))
			continue;
		return at < end && *at == ')' &&
		       skip_blanks(at + 1, end) == end;
	}
	while (at < end && !isalnum((unsigned char)*at) &&
	       strchr("-+=:|,;\" \t\r", *at))
		at++;
	return at == end;
}

enum entry_kind rows_find(struct rows *rows, struct entry *entry)
{
	const struct pick *pick = rows->picker->pick;

	if (is_filler(rows, entry))
		return ENTRY_FILLER;
	if (entry->line <= HEADER_REACH && read_header(rows, entry))
		return ENTRY_HEADER;
	return pick->field && !pick->column ? ENTRY_TEXT :
					      read_first_row(rows, entry);
}

static enum entry_kind read_misfit(struct rows *rows, struct entry *entry)
{
	enum entry_kind kind;

	if (!split_somehow(rows, entry, true)) {
		entry->doubt = DOUBT_ROW_BROKEN;
		return entry_bad(entry, entry->text, entry->length,
				 "its quotes do not pair up");
	}
	kind = read_cell(rows, entry);
	if (!rows->has_header || fits(rows))
		return kind;
	entry->doubt = rows->table.cells > rows->width ? DOUBT_ROW_WIDE :
							 DOUBT_ROW_NARROW;
	if (kind == ENTRY_BAD)
		return entry_bad(entry, entry->text, entry->length,
				 "not as wide as the header");
	return kind;
}

enum entry_kind rows_next(struct rows *rows, struct entry *entry)
{
	enum entry_kind kind = ENTRY_BAD;
	bool fitting;

	rows->unfinished = false;
	if (rows->is_w3c && *entry->text == '#' && read_header(rows, entry))
		return ENTRY_HEADER;
	if (is_filler(rows, entry))
		return ENTRY_FILLER;
	if (rows->is_w3c)
		rows->table.delimiter =
			memchr(entry->text, '\t', entry->length) ? '\t' : ' ';

	fitting = split_to_fit(rows, entry);
	if (rows->unfinished)
		return ENTRY_TEXT;
	if (fitting)
		kind = read_cell(rows, entry);
	if (rows->adrift && kind != ENTRY_ID)
		return ENTRY_TEXT;
	if (kind == ENTRY_BAD) {
		/* The true header below a title that held the name, or that of a joined file. */
		unspan(rows, entry);
		if (read_header(rows, entry))
			return ENTRY_HEADER;
		kind = fitting && split_to_fit(rows, entry) ?
			       read_cell(rows, entry) :
			       read_misfit(rows, entry);
	}
	rows->has_ids |= kind == ENTRY_ID;
	return kind;
}

bool rows_may_hold(struct rows *rows, const struct entry *entry)
{
	enum row_state state = split(rows, QUOTES_DOUBLED, entry);

	return state == ROW_OPEN ||
	       (state == ROW_WHOLE && rows->table.cells == rows->width);
}
