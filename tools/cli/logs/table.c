// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reading a table: CSV, TSV, the output of psql, and W3C's and Zeek's logs.
 *
 * Programs differ on what a quote means, and a file does not say which wrote it. The
 * table's width decides: a row is read in the first way that gives it that many cells.
 * A row that fits in no way, or in two, gets a warning.
 *
 * libcsv splits the rows. It is fed one line at a time, so that we know which of the
 * file's bytes make up a row, and can print them unchanged.
 */
#include <ctype.h>
#include <strings.h>

#include "../formats/text.h"
#include "formats.h"

/* libcsv grows its buffer for a cell by this much at a time. */
#define CELL_STEP    (16 * 1024)
/* A header is looked for in this many lines, and may take up as many. */
#define HEADER_REACH 100
#define W3C_HEADER   "#Fields"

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
	/* A quote in the middle of a cell is text. */
	QUOTES_LOOSE,
	/* Every quote is text. */
	QUOTES_NONE,
};

/* The lines have been found already, so a CR within one ends nothing. */
static int ends_row(unsigned char byte)
{
	return byte == '\n';
}

void table_init(struct table *table, const struct selector *selector,
		struct lines *lines)
{
	struct csv_parser *parser = &table->splitter.parser;

	*table = (struct table){ .selector = selector, .lines = lines };
	csv_init(parser, 0);
	csv_set_blk_size(parser, CELL_STEP);
	csv_set_term_func(parser, ends_row);
}

void table_free(struct table *table)
{
	csv_free(&table->splitter.parser);
}

/* Note the current cell if it is the wanted heading. One in the same case is preferred. */
static void match_heading(struct splitter *splitter, const char *text,
			  size_t length)
{
	const char *start = text;
	bool exact;

	/* A header may be written as a comment, as in "# id,total". */
	if (splitter->cells == 1 && length && *text == '#' &&
	    *splitter->heading != '#')
		text = skip_blanks(text + 1, text + length);
	length -= text - start;
	if (strlen(splitter->heading) != length ||
	    strncasecmp(splitter->heading, text, length))
		return;
	exact = !memcmp(splitter->heading, text, length);
	if (splitter->heading_column && exact <= splitter->heading_is_exact) {
		splitter->heading_is_repeated |= exact ==
						 splitter->heading_is_exact;
		return;
	}
	splitter->heading_column = splitter->cells;
	splitter->heading_is_exact = exact;
	splitter->heading_is_repeated = false;
}

static void take_cell(void *text, size_t length, void *context)
{
	struct splitter *splitter = context;

	if (++splitter->cells == splitter->column)
		value_set(&splitter->value, text, length);
	if (length)
		splitter->last_filled = splitter->cells;
	if (splitter->heading)
		match_heading(splitter, text, length);
}

static void end_row(int terminator, void *context)
{
	(void)terminator;
	((struct splitter *)context)->row_ended = true;
}

static bool feed(struct splitter *splitter, const char *text, size_t length)
{
	splitter->row_ended = false;
	if (csv_parse(&splitter->parser, text, length, take_cell, end_row,
		      splitter) == length)
		return true;
	if (csv_error(&splitter->parser) != CSV_EPARSE)
		die("out of memory");
	return false;
}

/*
 * Feed the text up to its last backslash escape. libcsv does not know such escapes, so
 * it gets an underscore in place of an escaped quote or delimiter.
 */
static bool feed_escapes(struct splitter *splitter, const char **text,
			 const char *end)
{
	const char *escape;

	while ((escape = memchr(*text, '\\', end - *text)) &&
	       escape + 1 < end) {
		if (!feed(splitter, *text, escape - *text) ||
		    !feed(splitter,
			  escape[1] == '"' || escape[1] == splitter->delimiter ?
				  "\\_" :
				  escape,
			  2))
			return false;
		*text = escape + 2;
	}
	return true;
}

/* Split a further line of a row whose quoted cell is open. */
static enum row_state continue_row(struct splitter *splitter, const char *text,
				   size_t length)
{
	length -= length && text[length - 1] == '\r';
	if (!feed(splitter, text, length) || !feed(splitter, "\n", 1))
		return ROW_BROKEN;
	return splitter->row_ended ? ROW_WHOLE : ROW_OPEN;
}

/* Split the first line of a row. */
static enum row_state begin_row(struct splitter *splitter, enum quoting quoting,
				const char *text, size_t length)
{
	struct csv_parser *parser = &splitter->parser;
	const char *end = text + length;

	csv_fini(parser, NULL, NULL, NULL);
	csv_set_opts(parser,
		     CSV_REPALL_NL | (quoting < QUOTES_LOOSE ? CSV_STRICT : 0));
	csv_set_delim(parser, splitter->delimiter);
	csv_set_quote(parser, quoting == QUOTES_NONE ? '\0' : '"');
	splitter->cells = 0;
	splitter->last_filled = 0;
	splitter->heading_column = 0;
	splitter->value.length = 0;
	if (quoting == QUOTES_ESCAPED && !feed_escapes(splitter, &text, end))
		return ROW_BROKEN;
	return continue_row(splitter, text, end - text);
}

static const char *delimiters_of(const struct table *table)
{
	switch (table->selector->format) {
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
static bool rarely_quotes(const struct table *table)
{
	return strchr("\t| ", table->splitter.delimiter) &&
	       table->selector->format != FORMAT_CSV;
}

static enum quoting usual_quoting(const struct table *table)
{
	enum log_format format = table->selector->format;

	return format == FORMAT_TSV || format == FORMAT_PSQL ? QUOTES_NONE :
							       QUOTES_DOUBLED;
}

static enum row_state split(struct table *table, enum quoting quoting,
			    const struct entry *entry)
{
	return begin_row(&table->splitter, quoting, entry->text, entry->length);
}

/* Whether the last row is as wide as the table. It may have further empty cells. */
static bool fits(const struct table *table)
{
	return table->splitter.cells >= table->width &&
	       table->splitter.last_filled <= table->width;
}

static bool fits_as(struct table *table, enum quoting quoting,
		    const struct entry *entry)
{
	return split(table, quoting, entry) == ROW_WHOLE && fits(table);
}

/* Whether a line that a quoted cell runs into could as well be a row. */
static bool looks_like_row(const struct table *table, const char *text,
			   size_t length)
{
	const struct selector *selector = table->selector;
	size_t cells = 1;

	for (size_t i = 0; i < length; i++)
		cells += text[i] == table->splitter.delimiter;
	return cells == table->width && selector->format != FORMAT_CSV &&
	       ((cells > 1 && rarely_quotes(table)) ||
		selector_finds_id(selector, text, length));
}

/* Put back all of the entry's lines but the first, so that they are read again. */
static void keep_first_line(struct table *table, struct entry *entry)
{
	if (entry->raw_length > entry->length && !table->lines->input.error)
		lines_rewind(table->lines, entry->raw + entry->length + 1,
			     entry->line + 1);
	entry->raw_length = entry->length;
}

/*
 * Add lines to @entry while a quoted cell is open. @whole says that its first line
 * would be a whole row if the quote were only text. Then any further line that looks
 * like a row gets a warning. Otherwise, a line with a quote is taken to close the cell,
 * whatever it looks like.
 */
static enum row_state read_open_cell(struct table *table, struct entry *entry,
				     uint64_t most_lines, bool whole)
{
	enum row_state state = ROW_OPEN;
	struct lines *lines = table->lines;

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
		    looks_like_row(table, line, length))
			entry->warning = WARNING_ROW_SWALLOWS;
		if (entry->warning && whole && rarely_quotes(table))
			break;
		state = continue_row(&table->splitter, line, length);
	}
	if (entry->raw_length > LOG_LINE_LIMIT && !entry->warning)
		lines_fail(
			lines,
			"a quoted cell runs past the limit of 16 MiB for a row");
	return state;
}

/*
 * Split a row in the first way in which its quotes pair up, whatever its width. This is
 * for the rows before the width is known, and for those that fit in no way.
 */
static bool split_somehow(struct table *table, struct entry *entry,
			  bool may_continue)
{
	enum row_state state;

	keep_first_line(table, entry);
	state = split(table, usual_quoting(table), entry);
	if (state == ROW_OPEN && may_continue)
		state = read_open_cell(table, entry, HEADER_REACH, false);
	entry->warning = WARNING_NONE;
	if (state == ROW_WHOLE)
		return true;
	keep_first_line(table, entry);
	return split(table, QUOTES_ESCAPED, entry) == ROW_WHOLE ||
	       split(table, rarely_quotes(table) ? QUOTES_NONE : QUOTES_LOOSE,
		     entry) == ROW_WHOLE;
}

static bool has_escaped_quote(const struct entry *entry)
{
	return find_word(entry->text, entry->text + entry->length, "\\\"");
}

/* Split a row in the first way that makes it as wide as the table. False if none does. */
static bool split_to_fit(struct table *table, struct entry *entry)
{
	enum row_state state = split(table, usual_quoting(table), entry);
	bool was_whole = state == ROW_WHOLE;

	if (was_whole && fits(table))
		return true;
	if (state == ROW_OPEN && !table->after_seek) {
		bool whole = fits_as(table, QUOTES_NONE, entry);

		if (has_escaped_quote(entry) &&
		    fits_as(table, QUOTES_ESCAPED, entry))
			return true;
		split(table, QUOTES_DOUBLED, entry);
		if (read_open_cell(table, entry, UINT64_MAX, whole) ==
			    ROW_WHOLE &&
		    fits(table))
			return true;
		table->unfinished = table->lines->input.waiting;
		entry->warning = WARNING_NONE;
		keep_first_line(table, entry);
	}
	if (table->unfinished ||
	    (rarely_quotes(table) && fits_as(table, QUOTES_NONE, entry)))
		return true;
	return fits_as(table, QUOTES_ESCAPED, entry) ||
	       (!was_whole && fits_as(table, QUOTES_LOOSE, entry));
}

static enum entry_kind read_cell(struct table *table, struct entry *entry)
{
	if (!table->selector->field)
		return select_in_text(table->selector, entry->raw,
				      entry->raw_length, entry);
	return select_in_value(table->selector, &table->splitter.value, entry);
}

/* Take the row that was split last as the header, if it has the field. */
static bool accept_header(struct table *table)
{
	struct splitter *splitter = &table->splitter;

	if (splitter->heading && !splitter->heading_column)
		return false;
	if (splitter->heading && splitter->heading_is_repeated)
		lines_fail(
			table->lines,
			"two columns have that name; give --field the number of one");
	splitter->column = splitter->heading ? splitter->heading_column :
					       table->selector->column;
	table->width = splitter->cells;
	table->has_header = true;
	table->has_name = splitter->heading;
	return true;
}

/*
 * Read a header that is a directive: W3C's "#Fields: a b", or Zeek's "#fields", which
 * has tabs. The directive's own name is no column. Exchange puts commas between names.
 */
static bool read_w3c_header(struct table *table, const struct entry *entry)
{
	const char *end = entry->text + entry->length, *names;
	struct splitter *splitter = &table->splitter;

	if (entry->length <= strlen(W3C_HEADER) ||
	    strncasecmp(entry->text, W3C_HEADER, strlen(W3C_HEADER)))
		return false;
	names = entry->text + strlen(W3C_HEADER);
	if (*names != ':' && !isblank((unsigned char)*names))
		return false;
	names = skip_blanks(names + 1, end);
	while (end > names && isspace((unsigned char)end[-1]))
		end--;
	if (memchr(names, '\t', end - names))
		splitter->delimiter = '\t';
	else
		splitter->delimiter = memchr(names, ',', end - names) ? ',' :
									' ';
	begin_row(splitter, QUOTES_NONE, names, end - names);
	table->is_w3c = accept_header(table);
	return table->is_w3c;
}

/*
 * Take the line as the header if one of its cells has the field's name. If that is so
 * under several delimiters, the one that gives the most cells wins.
 */
static bool read_named_header(struct table *table, struct entry *entry)
{
	struct splitter *splitter = &table->splitter;
	/* A stray quote in a bad row, or in logfmt, must not swallow the next lines. */
	bool may_continue = !table->has_ids &&
			    !memchr(entry->text, '=', entry->length);
	char best = splitter->delimiter;
	size_t most_cells = 0;

	for (const char *delimiter = delimiters_of(table); *delimiter;
	     delimiter++) {
		splitter->delimiter = *delimiter;
		if (split_somehow(table, entry, may_continue) &&
		    splitter->heading_column && splitter->cells > most_cells) {
			best = *delimiter;
			most_cells = splitter->cells;
		}
	}
	splitter->delimiter = best;
	keep_first_line(table, entry);
	return most_cells && split_somehow(table, entry, may_continue) &&
	       accept_header(table);
}

static bool read_header(struct table *table, struct entry *entry)
{
	const struct selector *selector = table->selector;
	bool found;

	table->splitter.heading = selector->column ? NULL : selector->field;
	found = read_w3c_header(table, entry) ||
		(table->splitter.heading && !table->is_w3c &&
		 read_named_header(table, entry));
	table->splitter.heading = NULL;
	return found;
}

/*
 * Read a line above the first row, when there is no name to look for. The first line
 * with an ID in the column shows the delimiter. Any line above it may be the header.
 */
static enum entry_kind read_first_row(struct table *table, struct entry *entry)
{
	const struct selector *selector = table->selector;
	struct splitter *splitter = &table->splitter;
	const struct value *value = &splitter->value;
	size_t most_cells = 0;
	bool has_id = false;
	char best = '\0';

	splitter->column = selector->column;
	for (const char *delimiter = delimiters_of(table);
	     *delimiter && !has_id; delimiter++) {
		splitter->delimiter = *delimiter;
		if (!split_somehow(table, entry, true) ||
		    splitter->cells < splitter->column)
			continue;
		has_id = splitter->cells > 1 &&
			 selector_accepts(selector, value->text, value->length);
		if (has_id || splitter->cells > most_cells) {
			best = *delimiter;
			most_cells = splitter->cells;
		}
	}
	keep_first_line(table, entry);
	if (!best)
		return ENTRY_TEXT;
	splitter->delimiter = best;
	split_somehow(table, entry, true);

	if (has_id ||
	    (!selector->field &&
	     selector_finds_id(selector, entry->raw, entry->raw_length))) {
		table->width = splitter->cells;
		table->has_header = table->heading_width == table->width;
	} else if (!table->has_ids &&
		   !resembles_id(value->text, value->length) &&
		   !selector_accepts(selector, value->text, value->length)) {
		table->heading_width = splitter->cells;
		return entry->line <= HEADER_REACH ? ENTRY_HEADER : ENTRY_TEXT;
	}
	table->has_ids = true;
	return read_cell(table, entry);
}

/* Whether the line is a rule, an empty row, psql's "(2 rows)" or a W3C directive. */
static bool is_filler(const struct table *table, const struct entry *entry)
{
	const char *at = entry->text, *end = at + entry->length;

	if (*at == '#')
		return table->is_w3c;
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

enum entry_kind table_find_header(struct table *table, struct entry *entry)
{
	const struct selector *selector = table->selector;

	if (is_filler(table, entry))
		return ENTRY_FILLER;
	if (entry->line <= HEADER_REACH && read_header(table, entry))
		return ENTRY_HEADER;
	return selector->field && !selector->column ?
		       ENTRY_TEXT :
		       read_first_row(table, entry);
}

/* Read a row that is not as wide as the table, and give it the warning that says how. */
static enum entry_kind read_misfit(struct table *table, struct entry *entry)
{
	enum entry_kind kind;

	if (!split_somehow(table, entry, true)) {
		entry->warning = WARNING_ROW_BROKEN;
		return entry_bad(entry, entry->text, entry->length,
				 "its quotes do not pair up");
	}
	kind = read_cell(table, entry);
	if (!table->has_header || fits(table))
		return kind;
	entry->warning = table->splitter.cells > table->width ?
				 WARNING_ROW_WIDE :
				 WARNING_ROW_NARROW;
	if (kind == ENTRY_BAD)
		return entry_bad(entry, entry->text, entry->length,
				 "not as wide as the header");
	return kind;
}

enum entry_kind table_read_row(struct table *table, struct entry *entry)
{
	enum entry_kind kind = ENTRY_BAD;
	bool fitting;

	table->unfinished = false;
	if (table->is_w3c && *entry->text == '#' && read_header(table, entry))
		return ENTRY_HEADER;
	if (is_filler(table, entry))
		return ENTRY_FILLER;
	/* CloudFront has spaces between the names, and tabs between the cells. */
	if (table->is_w3c && table->splitter.delimiter != ',')
		table->splitter.delimiter =
			memchr(entry->text, '\t', entry->length) ? '\t' : ' ';

	fitting = split_to_fit(table, entry);
	if (table->unfinished)
		return ENTRY_TEXT;
	if (fitting)
		kind = read_cell(table, entry);
	if (table->after_seek && kind != ENTRY_ID)
		return ENTRY_TEXT;
	if (kind == ENTRY_BAD) {
		/*
		 * This may be the true header, below a title that held the name, or
		 * the header of a second file that was appended.
		 */
		keep_first_line(table, entry);
		if (read_header(table, entry))
			return ENTRY_HEADER;
		kind = fitting && split_to_fit(table, entry) ?
			       read_cell(table, entry) :
			       read_misfit(table, entry);
	}
	table->has_ids |= kind == ENTRY_ID;
	return kind;
}

bool table_may_hold(struct table *table, const struct entry *entry)
{
	enum row_state state = split(table, QUOTES_DOUBLED, entry);

	return state == ROW_OPEN ||
	       (state == ROW_WHOLE && table->splitter.cells == table->width);
}
