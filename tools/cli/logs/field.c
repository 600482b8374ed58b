// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A file does not say what format it has, so its first lines decide. A key with an
 * ID makes it JSON or logfmt, which may be mixed. A cell that holds the name makes
 * it a table, with that line as its header. For a column given by number, the first
 * line with an ID there shows the delimiter. Titles before that are only text.
 */
#include <strings.h>

#include "../output.h"
#include "field.h"
#include "hints.h"
#include "jsonl.h"
#include "logfmt.h"

/* A header is looked for in this many lines. */
#define HEADER_REACH 100

static const char delimiters[] = ",\t;|";

static enum entry_kind bad(struct entry *entry, const char *text, size_t length,
			   const char *problem)
{
	entry->id->text = text;
	entry->id->length = length;
	entry->problem = problem;
	return ENTRY_BAD;
}

static enum entry_kind bad_line(struct entry *entry, const char *problem)
{
	return bad(entry, entry->text, entry->length, problem);
}

static bool value_is(const struct value *value, const char *word)
{
	return value->length == strlen(word) &&
	       !strncasecmp(value->text, word, value->length);
}

/* How programs write that there is no value, and the rule under a header. */
static bool value_is_absent(const struct value *value)
{
	static const char *const words[] = { "null", "none", "nil", "<nil>",
					     "n/a",  "na",   "\\N" };
	size_t length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (value_is(value, words[i]))
			return true;
	while (length < value->length &&
	       strchr("-+=:\" \r", value->text[length]))
		length++;
	return length == value->length;
}

/* Why the whole value is no ID to pick, or NULL. */
static const char *parse_value(const struct log *log, struct entry *entry)
{
	const struct pick *pick = log->pick;
	const struct uuid7_layout *layout = id_layout(pick->type);
	const char *error = id_parse(pick->type, log->value.text,
				     log->value.length, entry->id);

	if (error || !pick->needs_time)
		return error;
	if (entry->id->kind == ID_SNOWFLAKE && !layout)
		return "a number; if it is a Snowflake, name its layout with --as";
	if (!id_time(entry->id, layout, &entry->unix_ms))
		return "this ID holds no time";
	return NULL;
}

static enum entry_kind read_value(const struct log *log, struct entry *entry)
{
	const struct value *value = &log->value;
	const char *problem = parse_value(log, entry);
	struct scan_text text = scan_text(value->text, value->length);

	if (!problem)
		return ENTRY_ID;
	if (value_is_absent(value))
		return ENTRY_TEXT;
	/* It may have a prefix, as in "req-", or be in colour. */
	if (log->pick->can_scan && log->pick->type->kind != ID_SNOWFLAKE &&
	    scan_next(&log->pick->scan, &text, entry->id, &entry->unix_ms))
		return ENTRY_ID;
	return bad(entry, value->text, value->length, problem);
}

/* Where an object with a key opens in the line, or NULL. */
static const char *find_object(const char *text, const char *end)
{
	while ((text = memchr(text, '{', end - text))) {
		const char *next = skip_blanks(text + 1, end);

		if (next < end && *next == '"')
			return text;
		text = next;
	}
	return NULL;
}

/* Whether the line starts an array of objects, or JSON that is spread over lines. */
static bool opens_document(const char *start, const char *end,
			   const char *object)
{
	const char *next;

	if (start == end || (*start != '[' && *start != '{'))
		return false;
	next = skip_blanks(start + 1, end);
	return next == end || next == object;
}

/* An object may follow a prefix, such as a container runtime or "tag" adds. */
static enum entry_kind read_key(struct log *log, struct entry *entry)
{
	const char *end = entry->text + entry->length, *name = log->pick->field;
	const char *start = skip_blanks(entry->text, end);
	const char *object = find_object(start, end);
	enum jsonl_result result = JSONL_ABSENT;

	if (log->format == LOG_UNKNOWN && opens_document(start, end, object))
		return bad_line(
			entry,
			"not one JSON object a line; pass it through jq -c, or jq -c '.[]' for an array");
	if (object != start &&
	    logfmt_find(start, end - start, name, &log->value))
		result = JSONL_FOUND;
	else if (object)
		result = jsonl_find(object, end - object, name, &log->value);

	if (result == JSONL_FOUND)
		return read_value(log, entry);
	if (result == JSONL_INVALID && object == start)
		return bad_line(entry, jsonl_fault(start, end - start));
	return ENTRY_TEXT;
}

/* Split the entry into cells. False if its quotes do not pair up. */
static bool split_row(struct log *log, struct entry *entry, bool may_span)
{
	enum row_state state = table_begin_row(&log->table, entry->text,
					       entry->length);
	uint64_t lines_before = log->lines.number;

	while (state == ROW_OPEN && may_span) {
		size_t known = entry->length + 1;

		if (entry->length > LOG_LINE_LIMIT) {
			lines_fail(
				&log->lines,
				"a quoted cell runs past the limit of 16 MiB for a row");
			return false;
		}
		if (!lines_extend(&log->lines, &entry->text, &entry->length))
			break;
		state = table_continue_row(&log->table, entry->text + known,
					   entry->length - known);
	}
	log->has_broken_row |= state != ROW_WHOLE &&
			       log->lines.number > lines_before;
	return state == ROW_WHOLE;
}

/* Take the entry as the header if it has the name, under any delimiter. */
static enum entry_kind read_header(struct log *log, struct entry *entry)
{
	struct table *table = &log->table;
	/* A stray quote in a bad row, or in logfmt, must not swallow the next lines. */
	bool may_span = !log->has_ids &&
			!memchr(entry->text, '=', entry->length) &&
			!memchr(entry->text, '{', entry->length);
	char best = table->delimiter;
	size_t most_cells = 0;
	bool repeated = false;

	table->heading = log->pick->field;
	for (const char *delimiter = delimiters; *delimiter; delimiter++) {
		table->delimiter = *delimiter;
		if (!split_row(log, entry, may_span) ||
		    !table->heading_column || table->cells <= most_cells)
			continue;
		best = *delimiter;
		most_cells = table->cells;
		repeated = table->heading_is_repeated;
		table->column = table->heading_column;
	}
	table->heading = NULL;
	table->delimiter = best;
	if (!most_cells)
		return ENTRY_TEXT;
	if (repeated)
		lines_fail(
			&log->lines,
			"two columns have that name; give --field the number of one");
	log->format = LOG_TABLE;
	log->has_header = true;
	log->header_cells = most_cells;
	return ENTRY_HEADER;
}

static enum entry_kind read_row(struct log *log, struct entry *entry)
{
	bool whole = split_row(log, entry, !log->adrift);
	enum entry_kind kind = whole ? read_value(log, entry) : ENTRY_TEXT;

	if (log->adrift) {
		log->adrift = kind != ENTRY_ID;
		return log->adrift ? ENTRY_TEXT : ENTRY_ID;
	}
	if (whole && kind != ENTRY_BAD)
		return kind;
	/* The true header below a title that held the name, or that of a joined file. */
	if (!log->pick->column && (whole || log->lines.number == entry->line) &&
	    read_header(log, entry) == ENTRY_HEADER)
		return ENTRY_HEADER;
	if (!split_row(log, entry, false))
		return bad_line(entry, "its quotes do not pair up");
	return read_value(log, entry);
}

/* A year in a title would pass for a Snowflake. */
static bool holds_sure_id(const struct log *log, struct entry *entry)
{
	const struct id *id = entry->id;

	if (parse_value(log, entry))
		return false;
	return id->kind != ID_SNOWFLAKE || resembles_id(id->text, id->length);
}

static enum entry_kind read_first_row(struct log *log, struct entry *entry)
{
	struct table *table = &log->table;
	char best = '\0';
	size_t most_cells = 0;

	table->column = log->pick->column;
	for (const char *delimiter = delimiters; *delimiter; delimiter++) {
		table->delimiter = *delimiter;
		if (!split_row(log, entry, true) ||
		    table->cells < table->column)
			continue;
		if (table->cells > 1 && holds_sure_id(log, entry)) {
			log->format = LOG_TABLE;
			return ENTRY_ID;
		}
		if (table->cells > most_cells) {
			best = *delimiter;
			most_cells = table->cells;
		}
	}
	if (!best)
		return ENTRY_TEXT;
	table->delimiter = best;
	split_row(log, entry, false);
	if (log->has_ids || resembles_id(log->value.text, log->value.length) ||
	    holds_sure_id(log, entry))
		return read_value(log, entry);
	return entry->line <= HEADER_REACH ? ENTRY_HEADER : ENTRY_TEXT;
}

/* A log may start with "SELECT a, id, b". A key in a line of another shape shows it. */
static bool header_was_prose(struct log *log, struct entry *entry)
{
	enum row_state state;

	if (!log->has_header || log->has_ids)
		return false;
	state = table_begin_row(&log->table, entry->text, entry->length);
	if (state == ROW_OPEN ||
	    (state == ROW_WHOLE && log->table.cells == log->header_cells))
		return false;
	return read_key(log, entry) == ENTRY_ID;
}

enum entry_kind field_find(struct log *log, struct entry *entry)
{
	enum entry_kind kind;

	if (log->format == LOG_TABLE && header_was_prose(log, entry))
		log->format = LOG_KEYS;
	if (log->format == LOG_TABLE)
		return read_row(log, entry);
	if (log->pick->column)
		return read_first_row(log, entry);

	kind = read_key(log, entry);
	if (kind == ENTRY_ID)
		log->format = LOG_KEYS;
	if (kind == ENTRY_TEXT && log->format == LOG_UNKNOWN &&
	    entry->line <= HEADER_REACH &&
	    !find_object(entry->text, entry->text + entry->length))
		return read_header(log, entry);
	return kind;
}
