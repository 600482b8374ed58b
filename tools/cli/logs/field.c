// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Without --format, the first lines decide. A key with an ID makes the file JSON or
 * logfmt, which may be mixed. A header with the field's name, or a column's number,
 * makes it a table. Without --field it is read as text.
 */
#include "../formats/text.h"
#include "field.h"
#include "jsonl.h"
#include "logfmt.h"

void fields_init(struct fields *fields, const struct pick *pick,
		 struct lines *lines)
{
	*fields = (struct fields){
		.picker.pick = pick,
		.rows = { .picker = &fields->picker, .lines = lines },
	};
	table_init(&fields->rows.table);
}

void fields_free(struct fields *fields)
{
	table_free(&fields->rows.table);
}

static bool may_be_json(const struct fields *fields)
{
	enum log_format format = fields->picker.pick->format;

	return format != FORMAT_TEXT && format != FORMAT_LOGFMT;
}

static bool opens_object(const char *text, const char *end)
{
	if (text == end || *text != '{')
		return false;
	text = skip_blanks(text + 1, end);
	return text < end && *text == '"';
}

/* Where an object with a key opens in the line, or NULL. */
static const char *find_object(const char *text, const char *end)
{
	while ((text = memchr(text, '{', end - text)) &&
	       !opens_object(text, end))
		text++;
	return text;
}

static bool is_list_of_ids(const struct pick *pick, const char *text,
			   size_t length)
{
	json_object *list = jsonl_parse(text, length, NULL);
	bool all = json_object_is_type(list, json_type_array) &&
		   json_object_array_length(list) > 1;

	for (size_t i = 0; all && i < json_object_array_length(list); i++) {
		const char *item = json_object_get_string(
			json_object_array_get_idx(list, i));

		all = item && pick_is_id(pick, item, strlen(item));
	}
	json_object_put(list);
	return all;
}

/* Whether a file that starts so is one JSON value, and not one a line. */
static bool opens_document(const struct pick *pick, const struct entry *entry)
{
	const char *end = entry->text + entry->length;
	const char *start = skip_blanks(entry->text, end);

	if (*start != '[' && *start != '{')
		return false;
	if (*start == '[' && (opens_object(skip_blanks(start + 1, end), end) ||
			      is_list_of_ids(pick, start, end - start)))
		return true;
	while (skip_blanks(end - 1, end) == end)
		end--;
	return strchr("{[,", end[-1]) &&
	       jsonl_is_unfinished(start, end - start);
}

/* Whether the line's first object has another behind it. Few lines need parsing. */
static bool has_joined_objects(const char *text, const char *end, bool is_first)
{
	const char *at = text, *rest;

	do {
		at = memchr(at, '}', end - at);
		if (!at)
			return false;
		at++;
		/* Below the first line, that is too often an array inside the object. */
		at += is_first && at < end && *at == ',';
	} while (!opens_object(skip_blanks(at, end), end));
	json_object_put(jsonl_parse(text, end - text, &rest));
	return find_object(rest, end);
}

/* A program can give the journal its ID in a field beside the message. */
static enum entry_kind prefer_other_field(struct fields *fields,
					  struct entry *entry,
					  enum entry_kind kind)
{
	struct id id;
	struct entry whole = { .id = &id };

	if (kind == ENTRY_ID &&
	    (fields->picker.pick->first ||
	     pick_in_text(&fields->picker, entry->raw, entry->raw_length,
			  &whole) != ENTRY_ID ||
	     !rank_is_before(&entry->rank, &whole.rank)))
		return kind;
	return pick_in_text(&fields->picker, entry->raw, entry->raw_length,
			    entry);
}

static NOINLINE enum entry_kind read_json_or_wrapped(struct fields *fields,
						     struct entry *entry)
{
	const char *text = entry->text, *end = text + entry->length;
	enum entry_kind kind;

	/* A wrapper's message may have a stack trace below its first line. */
	if (text != entry->raw)
		end = memchr(text, '\n', entry->length) ?: end;
	kind = pick_in_text(&fields->picker, text, end - text, entry);
	if (entry->wrapper && end == text + entry->length)
		kind = prefer_other_field(fields, entry, kind);
	if (*text == '{' && may_be_json(fields) &&
	    has_joined_objects(text, end, !fields->begun))
		entry->doubt = DOUBT_JSON_JOINED;
	return kind;
}

enum entry_kind fields_read_text(struct fields *fields, struct entry *entry)
{
	if (entry->text != entry->raw || *entry->text == '{')
		return read_json_or_wrapped(fields, entry);
	return pick_in_text(&fields->picker, entry->text, entry->length, entry);
}

/* Pairs and objects may stand beside each other, as behind a prefix or "tag". */
static enum jsonl_result find_key(const struct fields *fields,
				  const char *start, const char *end,
				  struct value *value, const char **rest)
{
	const struct pick *pick = fields->picker.pick;
	const char *object = may_be_json(fields) ? find_object(start, end) :
						   NULL;
	enum jsonl_result result;

	*rest = end;
	if (object != start && pick->format != FORMAT_JSON &&
	    logfmt_find(start, end - start, pick->field, value))
		return JSONL_FOUND;
	if (!object)
		return JSONL_ABSENT;
	result = jsonl_find(object, end - object, pick->field, value, rest);
	return result == JSONL_INVALID && object != start ? JSONL_ABSENT :
							    result;
}

static enum entry_kind read_key(struct fields *fields, struct entry *entry)
{
	const struct pick *pick = fields->picker.pick;
	const char *end = entry->text + entry->length, *rest = entry->text;
	enum jsonl_result result;
	struct value other;

	if (entry->wrapper &&
	    jsonl_member(entry->wrapper, pick->field, &fields->value))
		return pick_in_value(pick, &fields->value, entry);
	do
		result = find_key(fields, skip_blanks(rest, end), end,
				  &fields->value, &rest);
	while (result == JSONL_ABSENT && rest < end);

	if (result == JSONL_INVALID)
		return entry_bad(entry, entry->text, entry->length,
				 jsonl_fault(entry->text, entry->length));
	if (result == JSONL_ABSENT)
		return ENTRY_TEXT;
	while (rest < end && !entry->doubt)
		if (find_key(fields, skip_blanks(rest, end), end, &other,
			     &rest) == JSONL_FOUND)
			entry->doubt = DOUBT_JSON_JOINED;
	return pick_in_value(pick, &fields->value, entry);
}

/* A log may start with "SELECT a, id, b". A key in a line of another shape shows it. */
static bool header_was_prose(struct fields *fields, struct entry *entry)
{
	struct rows *rows = &fields->rows;

	return rows->has_name && !rows->has_ids &&
	       !rows_may_hold(rows, entry) &&
	       read_key(fields, entry) == ENTRY_ID;
}

static NOINLINE enum entry_kind read_key_or_row(struct fields *fields,
						struct entry *entry)
{
	const struct pick *pick = fields->picker.pick;
	bool may_be_table = !pick->format && entry->text == entry->raw;
	struct rows *rows = &fields->rows;
	enum entry_kind kind;

	if (may_be_table && header_was_prose(fields, entry)) {
		rows->width = 0;
		rows->has_name = false;
	}
	if (format_is_table(pick->format) ||
	    (may_be_table && (rows->width || pick->column)))
		return rows->width ? rows_next(rows, entry) :
				     rows_find(rows, entry);

	kind = read_key(fields, entry);
	fields->has_keys |= kind == ENTRY_ID;
	if (kind == ENTRY_TEXT && may_be_table && !fields->has_keys &&
	    !find_object(entry->text, entry->text + entry->length))
		return rows_find(rows, entry);
	return kind;
}

static inline enum entry_kind read_line(struct fields *fields,
					struct entry *entry)
{
	const struct pick *pick = fields->picker.pick;

	return pick->field || format_is_table(pick->format) ?
		       read_key_or_row(fields, entry) :
		       fields_read_text(fields, entry);
}

static NOINLINE enum entry_kind read_first_line(struct fields *fields,
						struct entry *entry)
{
	const struct pick *pick = fields->picker.pick;
	enum entry_kind kind;

	if (entry->text == entry->raw && may_be_json(fields) &&
	    !format_is_table(pick->format) && opens_document(pick, entry)) {
		lines_fail(
			fields->rows.lines,
			"not one JSON object a line; pass it through jq -c, or jq -c '.[]' for an array, or give --format text");
		return ENTRY_FILLER;
	}
	kind = read_line(fields, entry);
	fields->begun = true;
	return kind;
}

enum entry_kind fields_read(struct fields *fields, struct entry *entry)
{
	return fields->begun ? read_line(fields, entry) :
			       read_first_line(fields, entry);
}
