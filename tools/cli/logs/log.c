// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reading a log. Each line passes through these stages, and no stage knows of those
 * after it:
 *
 *   input/input.c  reads the bytes, unpacks them, and follows a file as it grows
 *   input/lines.c  finds the ends of lines, and refuses what is not text
 *   wrapper.c      takes off Docker's, CRI's or journald's wrapper, and joins pieces
 *   log.c          tells the format, which json.c, logfmt.c or table.c then reads
 *   selector.c     chooses the line's own ID
 *   record.c       decides whether the line starts a record
 *
 * Without --field, a file is read as free text. With it, the first lines show the
 * format. A key that holds an ID makes the file JSON or logfmt, which may be mixed. A
 * header with the field's name makes it a table, and so does the number of a column.
 *
 * A stage that cannot be sure of a line gives it a warning, and all are reported.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../formats/text.h"
#include "log.h"

static const struct {
	const char *words;
	/* A record has likely been missed or misplaced, so the command fails. */
	bool is_fault;
} warnings[WARNINGS] = {
	[WARNING_NOT_WRAPPED] = { "lacks the wrapper that --format names, and is read as it is",
				  false },
	[WARNING_MESSAGE_OMITTED] = { "has no MESSAGE; journalctl leaves a long one out unless given --all",
				      true },
	[WARNING_JSON_JOINED] = { "a second record follows the JSON object, and is read as part of it; pass the file through jq -c, or give --format text",
				  true },
	[WARNING_JSON_SPREAD] = { "not one JSON object a line; pass the file through jq -c, or give --format text",
				  true },
	[WARNING_ROW_NARROW] = { "has fewer cells than the header; if the table is misread, give --format",
				 false },
	[WARNING_ROW_WIDE] = { "has more cells than the header, so the column may be wrong; quote the cell that holds a delimiter or a CR, or give --format",
			       true },
	[WARNING_ROW_SWALLOWS] = { "a quoted cell holds lines that look like rows; if that is meant, give --format csv",
				   true },
	[WARNING_ROW_BROKEN] = { "its quotes do not pair up; if quotes mean nothing in this table, give --format tsv or psql",
				 true },
	[WARNING_NOT_IN_FIELD] = { "holds an ID that --field did not give; if the file is misread, give --format",
				   false },
	[WARNING_MENTION] = { "may only mention its ID, so it stays with the record above; if it starts one, give --first, --field or --format",
			      false },
};

void log_open(struct log *log, const char *path,
	      const struct selector *selector)
{
	*log = (struct log){ .selector = selector };
	lines_try_open(&log->lines, path, LOG_LINE_LIMIT, LINES_LOG,
		       selector->live);
	wrapper_init(&log->wrapper, selector->format);
	table_init(&log->table, selector, &log->lines);
}

void log_close(struct log *log)
{
	table_free(&log->table);
	wrapper_free(&log->wrapper);
	lines_close(&log->lines);
}

/* Print a message about a line. After a seek, its number is not known. */
static void complain_at(const struct log *log, uint64_t line, const char *text,
			const char *words, const char *note)
{
	char place[32] = "a line";

	if (!log->lines.moved)
		snprintf(place, sizeof(place), "line %" PRIu64, line);
	complain("%s: %s: %s%s%s%s", log_name(log), place, text,
		 *text ? ": " : "", words, note);
}

static void report_warning(const struct log *log, enum warning warning)
{
	uint64_t count = log->warnings[warning].count;
	const char *words = warnings[warning].words;
	char note[48];

	if (warning == WARNING_NOT_IN_FIELD && log->did_without_field &&
	    !log->has_ids)
		words = "lacks the field, so its newest ID counts; if the file is misread, give --format";
	snprintf(note, sizeof(note), " (%" PRIu64 " such line%s)", count,
		 count == 1 ? "" : "s");
	complain_at(log, log->warnings[warning].first_line, "", words, note);
}

/* A log that is followed may never end, so its first of each kind is reported at once. */
static NOINLINE void count_warning(struct log *log, const struct entry *entry,
				   enum warning warning)
{
	if (warning == WARNING_JSON_SPREAD &&
	    log->selector->format == FORMAT_TEXT)
		return;
	if (log->after_seek || log->warnings[warning].count++)
		return;
	log->warnings[warning].first_line = entry->line;
	if (log->selector->live)
		report_warning(log, warning);
}

static bool may_be_json(const struct selector *selector)
{
	return selector->format != FORMAT_TEXT &&
	       selector->format != FORMAT_LOGFMT;
}

/* Whether a field of the journal is the program's, and not journald's or Docker's. */
static bool is_own_field(const char *key)
{
	static const char *const others[] = { "_",	 "MESSAGE",
					      "SYSLOG_", "CONTAINER_",
					      "IMAGE_",	 "CODE_" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strncmp(key, others[i], strlen(others[i])))
			return false;
	return true;
}

/*
 * A program can give the journal its ID in a field beside the message. Take the own ID
 * from those fields too, and return whether it is in one of them. What a program prints
 * has no such fields, only those that its unit adds to every line.
 */
static bool read_journal_fields(const struct selector *selector,
				struct entry *entry)
{
	struct id id;
	struct entry other = { .id = &id };
	bool found = false;

	if (json_object_object_get(entry->wrapper, "_STREAM_ID"))
		return false;
	json_object_object_foreach(entry->wrapper, key, member) {
		if (!is_own_field(key) ||
		    !json_object_is_type(member, json_type_string) ||
		    select_in_text(selector, json_object_get_string(member),
				   json_object_get_string_len(member),
				   &other) != ENTRY_ID)
			continue;
		if (entry->kind == ENTRY_ID &&
		    !selector_prefers(selector, &other, entry))
			continue;
		entry_take_id(entry, &other);
		entry->kind = ENTRY_ID;
		found = true;
	}
	return found;
}

/* Returns whether the ID is in a field of the journal. */
static NOINLINE bool read_json_or_wrapped(struct log *log, struct entry *entry)
{
	const char *text = entry->text, *end = text + entry->length;

	/* A journal's message may have a stack trace below its first line. */
	if (entry->wrapper)
		end = memchr(text, '\n', entry->length) ?: end;
	entry->kind = select_in_text(log->selector, text, end - text, entry);
	if (starts_with(text, end, "{") && may_be_json(log->selector) &&
	    json_has_joined_objects(text, end, !log->has_text))
		entry->warning = WARNING_JSON_JOINED;
	return entry->wrapper && entry->source >= SOURCE_WHOLE &&
	       read_journal_fields(log->selector, entry);
}

/* Take the first or newest ID, whatever --field says. Returns as the above does. */
static inline bool read_text(struct log *log, struct entry *entry)
{
	if (entry->wrapper || *entry->text == '{')
		return read_json_or_wrapped(log, entry);
	entry->kind = select_in_text(log->selector, entry_message(entry),
				     entry->length - entry->prefix, entry);
	return false;
}

/*
 * Look for the field in the pairs and the first object from @start on, and set *@rest
 * to where that object ends. Pairs and objects can stand beside each other, as they do
 * behind a prefix or after "uuid7 tag".
 */
static enum key_search find_key(const struct selector *selector,
				const char *start, const char *end,
				struct value *value, const char **rest)
{
	const char *object = may_be_json(selector) ?
				     json_find_object(start, end) :
				     NULL;
	enum key_search result;

	*rest = end;
	if (object != start && selector->format != FORMAT_JSON &&
	    logfmt_find(start, end - start, selector->field, value))
		return KEY_FOUND;
	if (!object)
		return KEY_ABSENT;
	result = json_line_find(object, end - object, selector->field, value,
				rest);
	return result == KEY_BAD_JSON && object != start ? KEY_ABSENT : result;
}

/* Read the field as a key of the wrapper, of JSON or of logfmt. */
static enum entry_kind read_key(struct log *log, struct entry *entry)
{
	const char *end = entry->text + entry->length, *rest = entry->text;
	const struct selector *selector = log->selector;
	enum key_search result;
	struct value other;

	if (entry->wrapper &&
	    json_line_member(entry->wrapper, selector->field, &log->value))
		return select_in_value(selector, &log->value, entry);
	do
		result = find_key(selector, skip_blanks(rest, end), end,
				  &log->value, &rest);
	while (result == KEY_ABSENT && rest < end);

	if (result == KEY_BAD_JSON)
		return entry_bad(entry, entry->text, entry->length,
				 json_line_fault(entry->text, entry->length));
	if (result == KEY_ABSENT)
		return ENTRY_TEXT;
	while (rest < end && !entry->warning)
		if (find_key(selector, skip_blanks(rest, end), end, &other,
			     &rest) == KEY_FOUND)
			entry->warning = WARNING_JSON_JOINED;
	return select_in_value(selector, &log->value, entry);
}

/*
 * A log that starts with "SELECT a, id, b" seems to have a header. It does not if a
 * line of another width has the field as a key before any row has had an ID.
 */
static bool header_was_prose(struct log *log, struct entry *entry)
{
	struct table *table = &log->table;

	return table->has_name && !table->has_ids &&
	       !table_may_hold(table, entry) &&
	       read_key(log, entry) == ENTRY_ID;
}

static enum entry_kind read_key_or_row(struct log *log, struct entry *entry)
{
	const struct selector *selector = log->selector;
	bool may_be_table = !selector->format && entry->text == entry->raw;
	struct table *table = &log->table;
	enum entry_kind kind;

	if (may_be_table && header_was_prose(log, entry)) {
		table->width = 0;
		table->has_name = false;
	}
	if (format_is_table(selector->format) ||
	    (may_be_table && (table->width || selector->column)))
		return table->width ? table_read_row(table, entry) :
				      table_find_header(table, entry);

	kind = read_key(log, entry);
	log->has_keys |= kind == ENTRY_ID;
	if (kind == ENTRY_TEXT && may_be_table && !log->has_keys &&
	    !json_find_object(entry->text, entry->text + entry->length))
		return table_find_header(table, entry);
	return kind;
}

/* Read a line under --field or a table's --format. Returns whether a field gave its ID. */
static NOINLINE bool read_field(struct log *log, struct entry *entry)
{
	const struct selector *selector = log->selector;

	entry->kind = read_key_or_row(log, entry);
	if (log->table.unfinished)
		return false;
	log->has_ids |= entry->kind == ENTRY_ID;
	log->has_bad |= entry->kind == ENTRY_BAD;
	if (entry->kind != ENTRY_FILLER)
		log->has_rows = entry->kind != ENTRY_HEADER;
	if (!selector->field || entry->kind == ENTRY_ID)
		return selector->field;

	if (!selector_finds_id(selector, entry->text, entry->length))
		return false;
	if (selector->field_is_optional && entry->kind == ENTRY_TEXT &&
	    !log->has_ids && !log->has_bad && !log->table.width) {
		read_text(log, entry);
		log->did_without_field |= entry->kind == ENTRY_ID;
	}
	count_warning(log, entry, WARNING_NOT_IN_FIELD);
	return false;
}

/* Whether the file's first line of text shows that it cannot be read by lines. */
static NOINLINE bool refuse_document(struct log *log, const struct entry *entry)
{
	const struct selector *selector = log->selector;

	if (entry->text != entry->raw || !may_be_json(selector) ||
	    format_is_table(selector->format) ||
	    !json_opens_document(selector, entry))
		return false;
	lines_fail(
		&log->lines,
		"not one JSON object a line; pass it through jq -c, or jq -c '.[]' for an array, or give --format text");
	return true;
}

/* A quick test that spares most lines the call of wrapper_skip_prefix(). */
static inline bool may_have_prefix(const char *text, const char *end,
				   enum layout layout)
{
	switch (layout) {
	case LAYOUT_TIME:
		return end - text > 15 && (text[10] == 'T' || text[3] == ' ');
	case LAYOUT_INNER_TIME:
	case LAYOUT_INNER_LEVEL:
		return *text != '[' || text[1] == 'p';
	default:
		return layout <= LAYOUT_PLAIN;
	}
}

/* The layout of the program's own text. A prefix such as syslog's sets the source. */
static inline enum layout find_layout(struct log *log, struct entry *entry)
{
	const char *text = entry->text, *end = text + entry->length;
	enum layout layout = LAYOUT_TIME;
	bool is_syslog = has_syslog_time(text, end);

	if (!is_syslog || entry->source)
		layout = layout_of(text, end);
	if (entry->source || !may_have_prefix(text, end, layout)) {
		log->prefix_source = 0;
		return layout;
	}
	wrapper_skip_prefix(&log->wrapper, entry);
	if (entry->source || is_syslog)
		layout = layout_of(entry_message(entry), end);
	/* journalctl prints the further lines of a message without the prefix. */
	if (!entry->source && layout <= LAYOUT_PLAIN)
		entry->source = log->prefix_source;
	log->prefix_source = entry->source;
	return layout;
}

/* Whether the line's IDs can change nothing that the caller will look at. */
static inline bool can_ignore_ids(const struct log *log,
				  const struct entry *entry, enum layout layout)
{
	const struct records *records =
		&log->wrapper.sources[entry->source].records;

	return log->selector->only_boundaries && !log->table.width &&
	       (log->has_ids || !log->selector->field) &&
	       records_are_learned(records) &&
	       records_always_start(records, layout);
}

/* Set whether @entry starts a record. @by_field says that a field gave its ID. */
static inline void find_boundary(struct log *log, struct entry *entry,
				 enum layout layout, bool by_field)
{
	const struct selector *selector = log->selector;
	struct records *records;

	if (log->table.width || entry->kind == ENTRY_HEADER) {
		entry->source = SOURCE_UNWRAPPED;
		entry->starts = entry->kind != ENTRY_FILLER;
		return;
	}
	records = &log->wrapper.sources[entry->source].records;
	entry->starts = entry->source == SOURCE_WHOLE ||
			records_next(records, entry, layout,
				     by_field || selector->first ||
					     selector->format == FORMAT_JSON ||
					     selector->format == FORMAT_LOGFMT);
	records->last_line = log->lines.number;
}

bool log_next(struct log *log, struct entry *entry)
{
	const struct selector *selector = log->selector;
	bool by_format = selector->field || format_is_table(selector->format);
	enum layout layout = LAYOUT_PLAIN;
	bool by_field = false;
	const char *end;

	if (!wrapper_next(&log->wrapper, &log->lines, entry))
		return false;
	end = entry->text + entry->length;
	entry->prefix = 0;
	if (selector->records && !log->table.width)
		layout = find_layout(log, entry);

	if (skip_blanks(entry->text, end) == end && !entry->wrapper) {
		entry->kind = ENTRY_FILLER;
	} else if (!log->has_text && refuse_document(log, entry)) {
		return false;
	} else if (can_ignore_ids(log, entry, layout)) {
		entry->kind = ENTRY_TEXT;
	} else {
		by_field = by_format ? read_field(log, entry) :
				       read_text(log, entry);
		log->has_text = true;
	}
	if (log->table.unfinished) {
		log->table.unfinished = false;
		lines_rewind(&log->lines, entry->raw, entry->line);
		return false;
	}

	/* An entry that has its own ID in a field is no trace, whatever its message says. */
	if (by_field && !by_format)
		layout = MAX(layout, LAYOUT_PLAIN);
	if (selector->records)
		find_boundary(log, entry, layout, by_field);
	/* This comes after the boundary, which must not depend on the time in an ID. */
	if ((entry->starts || !selector->records) && !(by_field && by_format) &&
	    selector_is_chance(selector, &log->history, entry))
		entry->kind = ENTRY_TEXT;
	if (entry->warning)
		count_warning(log, entry, entry->warning);
	if (entry->kind == ENTRY_ID) {
		log->has_ids |= !by_format;
		if (log->after_seek)
			log_set_after_seek(log, false);
	}
	return true;
}

bool log_next_text(struct log *log, struct entry *entry)
{
	log->wrapper.lazy = true;
	if (!wrapper_next(&log->wrapper, &log->lines, entry))
		return false;
	if (entry->warning)
		count_warning(log, entry, entry->warning);
	return true;
}

void log_set_after_seek(struct log *log, bool after_seek)
{
	log->after_seek = after_seek;
	log->table.after_seek = after_seek;
}

void log_seek(struct log *log, off_t offset)
{
	size_t length;

	lines_seek(&log->lines, offset - 1);
	lines_try_next(&log->lines, &length);
	wrapper_reset(&log->wrapper);
	log_set_after_seek(log, true);
}

void log_warn(struct log *log, const struct entry *entry)
{
	if (log->warned || entry->warning)
		return;
	complain_at(
		log, entry->line, quote(entry->id->text, entry->id->length),
		entry->problem,
		" (such lines count as having no ID; if the file is misread, give --format)");
	log->warned = true;
}

/* Whether the file is a table that has the wanted column, but no rows. */
static bool is_empty_table(const struct log *log)
{
	const struct table *table = &log->table;

	return !log->has_rows && (table->width || table->heading_width);
}

static int report_lack_of_ids(const struct log *log, enum log_need need)
{
	const struct selector *selector = log->selector;
	bool has_name = log->table.has_name;

	if (log->has_ids || log->did_without_field || !log->has_text)
		return EXIT_SUCCESS;
	if (is_empty_table(log)) {
		if (need != NEED_ID_IN_TEXT)
			return EXIT_SUCCESS;
		complain("%s: the table has no rows", log_name(log));
		return EXIT_FAULT;
	}
	if (need == NEED_NOTHING &&
	    (!selector->field || (has_name && !log->has_bad)))
		return EXIT_SUCCESS;
	if (!selector->field) {
		complain(
			"%s: no line has an ID%s; Snowflakes and other types need --as, and IDs in indented lines need --first",
			log_name(log),
			selector->scan.timeless ? "" : " that holds a time");
		return EXIT_FAULT;
	}
	complain(
		"%s: no line has an ID%s in %s %s; if the file is misread, give --format",
		log_name(log),
		log->has_bad && selector->needs_time ? " that holds a time" :
						       "",
		selector->column ? "column" :
				   "a JSON key, logfmt key or column named",
		quote_string(selector->field));
	return log->has_bad || has_name ? EXIT_FAULT : EXIT_TROUBLE;
}

int log_report(const struct log *log, enum log_need need)
{
	int status = EXIT_SUCCESS, lack;

	for (enum warning kind = WARNING_NONE; kind < WARNINGS; kind++) {
		/* A log that is followed has reported its first already. */
		if (log->warnings[kind].count > log->selector->live)
			report_warning(log, kind);
		if (log->warnings[kind].count && warnings[kind].is_fault)
			status = EXIT_FAULT;
	}
	if (log->lines.input.error) {
		complain("%s: %s", log_name(log), log->lines.input.error);
		return EXIT_TROUBLE;
	}
	lack = report_lack_of_ids(log, need);
	return MAX(status, lack);
}

void print_lines(const char *name, const char *text, size_t length)
{
	const char *end = text + length;

	while (name) {
		const char *newline = memchr(text, '\n', end - text);

		out_write(name, strlen(name));
		out_write(":", 1);
		if (!newline)
			break;
		out_line(text, newline - text);
		text = newline + 1;
	}
	out_line(text, end - text);
}
