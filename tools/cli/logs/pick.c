// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An ID that was made for a line is newer than the request's, the user's or the
 * order's that it also holds.
 */
#include <stdlib.h>
#include <strings.h>

#include "../../common/number.h"
#include "../formats/bytes.h"
#include "../formats/text.h"
#include "../formats/uuid.h"
#include "../output.h"
#include "../when.h"
#include "hints.h"
#include "pick.h"

static enum log_format read_format(const struct args *args)
{
	static const char *const names[FORMATS] = {
		"auto", "text", "logfmt", "json", "csv",     "tsv",
		"psql", "w3c",	"docker", "cri",  "journal",
	};

	for (enum log_format format = FORMAT_AUTO; format < FORMATS; format++)
		if (!strcasecmp(args->option[OPT_FORMAT] ?: "auto",
				names[format]))
			return format;
	option_check(
		args, OPT_FORMAT,
		"not one of auto text logfmt json csv tsv psql w3c docker cri journal");
	return FORMAT_AUTO;
}

static void read_options(struct pick *pick, const struct args *args,
			 const struct id_type *type, const char *scan_error)
{
	uint64_t column;

	option_exclude(args, OPT_FIRST, OPT_FIELD);
	pick->type = type;
	pick->can_scan = !scan_error;
	pick->first = args->option[OPT_FIRST];
	pick->field = args->option[OPT_FIELD];
	pick->format = read_format(args);
	if (!pick->field) {
		option_check(args, OPT_AS, scan_error);
		return;
	}
	if (!*pick->field)
		option_check(args, OPT_FIELD, "name a key or a column");
	if (type->form == FORM_RAW)
		option_check(args, OPT_AS, "a field holds text, not raw bytes");
	if ((pick->format && !format_is_table(pick->format)) ||
	    parse_u64(pick->field, &column))
		return;
	if (!column || column > LOG_LINE_LIMIT)
		option_check(args, OPT_FIELD,
			     "columns are numbered from 1 to 16777216");
	pick->column = column;
}

void pick_timed(struct pick *pick, const struct args *args,
		const struct id_type *type, int64_t since_ms, int64_t until_ms)
{
	int64_t now_ms = time_to_ms(when_now());
	const char *error;

	*pick = (struct pick){ .needs_time = true };
	error = scan_init(&pick->scan, type, since_ms, until_ms, now_ms);
	/* A UUID in a form such as base64 cannot be found, but a field may hold it. */
	if (type->kind != ID_UUID || type->version)
		option_check(args, OPT_AS, error);
	if (!error)
		scan_widen(&pick->scan, now_ms);
	read_options(pick, args, type, error);
}

void pick_any(struct pick *pick, const struct args *args,
	      const struct id_type *type, bool timeless)
{
	const char *error;

	*pick = (struct pick){ 0 };
	error = scan_init_pasted(&pick->scan, type, time_to_ms(when_now()));
	pick->scan.timeless = timeless;
	pick->scan.numbers = type->kind == ID_SNOWFLAKE;
	read_options(pick, args, type, error);
}

static inline void set_rank(struct rank *rank, const struct id *id)
{
	/* A short NanoID has none, and needs none. */
	rank->low = id->size < 8 ? 0 : load64(id->bytes + id->size - 8);
	rank->high = id->size < 16 ? 0 : load64(id->bytes + id->size - 16);
	/* A version 1 UUID starts with the lowest bits of its time. */
	if (id->kind == ID_UUID && id->bytes[6] >> 4 == 1)
		rank->high = uuid_fraction_ns(id->bytes);
}

static bool is_bare_hex(const struct id *id)
{
	return id->kind == ID_UUID && id->length < UUID_TEXT_LENGTH;
}

/* About one hash or trace ID in 1,500 reads as a UUID with a plausible time. */
static inline bool is_hash(const struct picker *picker, const struct id *id,
			   int64_t unix_ms)
{
	return is_bare_hex(id) && unix_ms != SCAN_NO_TIME &&
	       picker->pick->type->kind == ID_ANY && picker->last_length &&
	       llabs(unix_ms - picker->last_ms) >= DAY_MS;
}

/* A token that reads as an ID, or a bound of a range, is often the newest in its line. */
static bool is_outlier(const struct picker *picker, const struct id *id,
		       int64_t unix_ms)
{
	if (picker->last_length && unix_ms < picker->last_ms + DAY_MS)
		return false;
	if (picker->last_length && id->length != picker->last_length)
		return true;
	return unix_ms > time_to_ms(when_now()) + DAY_MS;
}

static NOINLINE bool is_better(const struct picker *picker, const struct id *id,
			       const struct rank *rank,
			       const struct entry *best)
{
	bool outlier = is_outlier(picker, id, rank->unix_ms);

	if (is_bare_hex(id) != is_bare_hex(best->id) &&
	    rank->unix_ms != SCAN_NO_TIME &&
	    best->rank.unix_ms != SCAN_NO_TIME &&
	    llabs(rank->unix_ms - best->rank.unix_ms) >= DAY_MS &&
	    !picker->last_length)
		return !is_bare_hex(id);
	if (outlier != is_outlier(picker, best->id, best->rank.unix_ms))
		return !outlier;
	return rank_is_before(&best->rank, rank);
}

static __always_inline bool next_id(const struct picker *picker,
				    struct scan_text *text, struct id *id,
				    struct rank *rank)
{
	while (scan_next(&picker->pick->scan, text, id, &rank->unix_ms)) {
		if (is_hash(picker, id, rank->unix_ms))
			continue;
		set_rank(rank, id);
		return true;
	}
	return false;
}

static __always_inline void keep_newest(const struct picker *picker,
					struct scan_text *text,
					struct entry *entry)
{
	struct rank rank;
	struct id id;

	while (next_id(picker, text, &id, &rank)) {
		if (!is_better(picker, &id, &rank, entry))
			continue;
		memcpy(entry->id, &id, offsetof(struct id, bytes) + id.size);
		entry->rank = rank;
	}
}

enum entry_kind pick_in_text(struct picker *picker, const char *text,
			     size_t length, struct entry *entry)
{
	struct scan_text line = scan_text(text, length);

	if (!next_id(picker, &line, entry->id, &entry->rank))
		return ENTRY_TEXT;
	if (!picker->pick->first)
		keep_newest(picker, &line, entry);
	if (!is_bare_hex(entry->id) && entry->rank.unix_ms != SCAN_NO_TIME) {
		picker->last_ms = entry->rank.unix_ms;
		picker->last_length = entry->id->length;
	}
	return ENTRY_ID;
}

static bool value_is(const struct value *value, const char *word)
{
	return value->length == strlen(word) &&
	       !strncasecmp(value->text, word, value->length);
}

/* How programs write that there is no value. */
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

/* Why the whole text is no ID to pick, or NULL. */
static const char *parse_whole(const struct pick *pick, const char *text,
			       size_t length, struct id *id, int64_t *unix_ms)
{
	const struct uuid7_layout *layout = id_layout(pick->type);
	const char *error = id_parse(pick->type, text, length, id);

	*unix_ms = SCAN_NO_TIME;
	if (error || !pick->needs_time)
		return error;
	if (id->kind == ID_SNOWFLAKE && !layout)
		return "a number; if it is a Snowflake, name its layout with --as";
	return id_time(id, layout, unix_ms) ? NULL : "this ID holds no time";
}

enum entry_kind pick_in_value(const struct pick *pick,
			      const struct value *value, struct entry *entry)
{
	struct scan_text text = scan_text(value->text, value->length);
	const char *problem = parse_whole(pick, value->text, value->length,
					  entry->id, &entry->rank.unix_ms);

	if (problem && value_is_absent(value))
		return ENTRY_TEXT;
	/* It may have a prefix, as in "req-", or be in colour. */
	if (problem &&
	    (!pick->can_scan || pick->type->kind == ID_SNOWFLAKE ||
	     !scan_next(&pick->scan, &text, entry->id, &entry->rank.unix_ms)))
		return entry_bad(entry, value->text, value->length, problem);
	set_rank(&entry->rank, entry->id);
	return ENTRY_ID;
}

bool pick_is_id(const struct pick *pick, const char *text, size_t length)
{
	int64_t unix_ms;
	struct id id;

	return !parse_whole(pick, text, length, &id, &unix_ms) &&
	       (id.kind != ID_SNOWFLAKE || resembles_id(id.text, id.length));
}

bool pick_finds_id(const struct pick *pick, const char *text, size_t length)
{
	struct scan_text line = scan_text(text, length);
	int64_t unix_ms;
	struct id id;

	while (pick->can_scan && scan_next(&pick->scan, &line, &id, &unix_ms))
		if (id.kind != ID_SNOWFLAKE || resembles_id(id.text, id.length))
			return true;
	return false;
}
