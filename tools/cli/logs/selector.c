// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Choosing a line's own ID. Unless --first or --field says otherwise it is the newest,
 * because the ID that was made for a line is newer than those of the request, the user
 * or the order that the line is about.
 */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "../../common/number.h"
#include "../formats/bytes.h"
#include "../formats/text.h"
#include "../formats/uuid.h"
#include "../when.h"
#include "entry.h"

/* As long as a Snowflake that a spreadsheet has rounded, such as 1.29403E+18. */
#define SHORTEST_DAMAGED_ID 11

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

/* @scan_error says why IDs of @type cannot be found in free text, or is NULL. */
static void read_options(struct selector *selector, const struct args *args,
			 const struct id_type *type, const char *scan_error)
{
	uint64_t column;

	option_exclude(args, OPT_FIRST, OPT_FIELD);
	selector->type = type;
	selector->can_scan = !scan_error;
	selector->first = args->option[OPT_FIRST];
	selector->field = args->option[OPT_FIELD];
	selector->format = read_format(args);
	if (!selector->field) {
		option_check(args, OPT_AS, scan_error);
		return;
	}
	if (!*selector->field)
		option_check(args, OPT_FIELD, "name a key or a column");
	if (type->form == FORM_RAW)
		option_check(args, OPT_AS, "a field holds text, not raw bytes");
	if ((selector->format && !format_is_table(selector->format)) ||
	    parse_u64(selector->field, &column))
		return;
	if (!column || column > LOG_LINE_LIMIT)
		option_check(args, OPT_FIELD,
			     "columns are numbered from 1 to 16777216");
	selector->column = column;
}

void selector_init_timed(struct selector *selector, const struct args *args,
			 const struct id_type *type, int64_t since_ms,
			 int64_t until_ms)
{
	int64_t now_ms = time_to_ms(when_now());
	struct scan *scan = &selector->scan;
	const char *error;

	*selector = (struct selector){ .needs_time = true };
	error = scan_init(scan, type, since_ms, until_ms, now_ms);
	/* A UUID in a form such as base64 cannot be found, but a field may hold it. */
	if (type->kind != ID_UUID || type->version)
		option_check(args, OPT_AS, error);
	if (!error)
		scan_widen(scan, now_ms);
	/* The Snowflakes of an epoch's first hour count only if the range asks for them. */
	if (!error && since_ms != INT64_MIN && since_ms < scan->since_ms)
		scan->since_ms = INT64_MIN;
	read_options(selector, args, type, error);
}

void selector_init_any(struct selector *selector, const struct args *args,
		       const struct id_type *type, bool timeless)
{
	const char *error;

	*selector = (struct selector){ 0 };
	error = scan_init_pasted(&selector->scan, type, time_to_ms(when_now()));
	selector->scan.timeless = timeless;
	selector->scan.numbers = type->kind == ID_SNOWFLAKE;
	read_options(selector, args, type, error);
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

/* About one hash or trace ID in 1,500 reads as such a UUID, with a plausible time. */
static bool is_bare_hex(const struct id *id)
{
	return id->kind == ID_UUID && id->length < UUID_TEXT_LENGTH;
}

static bool are_days_apart(int64_t a_ms, int64_t b_ms)
{
	return a_ms != SCAN_NO_TIME && b_ms != SCAN_NO_TIME &&
	       llabs(a_ms - b_ms) >= DAY_MS;
}

/*
 * If two IDs are days apart, the later may be a token that reads as an ID by chance, or
 * the bound of a range. So bare hex digits lose to any other spelling, an ID that begins
 * the line beats one that is spelled otherwise, and an ID from the future loses to one
 * that could have been made already. No other line has a say in the choice.
 */
static NOINLINE bool prefers_distant(const struct selector *selector,
				     const struct entry *later,
				     const struct entry *best)
{
	int64_t later_ms = later->rank.unix_ms, best_ms = best->rank.unix_ms;
	int64_t tomorrow_ms;

	if (is_bare_hex(later->id) != is_bare_hex(best->id))
		return !is_bare_hex(later->id);
	if (selector->first || (best->id->text == entry_message(best) &&
				best->id->length != later->id->length))
		return false;
	tomorrow_ms = time_to_ms(when_now()) + DAY_MS;
	if ((later_ms > tomorrow_ms) != (best_ms > tomorrow_ms))
		return later_ms < best_ms;
	return later_ms > best_ms;
}

bool selector_prefers(const struct selector *selector,
		      const struct entry *later, const struct entry *best)
{
	if (are_days_apart(later->rank.unix_ms, best->rank.unix_ms))
		return prefers_distant(selector, later, best);
	return !selector->first && rank_is_before(&best->rank, &later->rank);
}

enum entry_kind select_in_text(const struct selector *selector,
			       const char *text, size_t length,
			       struct entry *entry)
{
	struct scan_text line = scan_text(text, length);
	struct entry later;
	struct id id;

	if (!scan_next(&selector->scan, &line, entry->id, &entry->rank.unix_ms))
		return ENTRY_TEXT;
	set_rank(&entry->rank, entry->id);
	later.id = &id;
	while ((!selector->first || is_bare_hex(entry->id)) &&
	       scan_next(&selector->scan, &line, &id, &later.rank.unix_ms)) {
		set_rank(&later.rank, &id);
		if (selector_prefers(selector, &later, entry))
			entry_take_id(entry, &later);
	}
	return ENTRY_ID;
}

/*
 * Hashes pass for UUIDs only now and then, and their times are scattered over decades.
 * Real IDs in that spelling come in most records, or are close in time to the last ID.
 * Likewise, any small number is a Snowflake from the first hour of its epoch.
 */
bool selector_judge_id(const struct selector *selector,
		       struct id_history *history, const struct entry *entry)
{
	int64_t unix_ms = entry->rank.unix_ms;
	const struct id *id = entry->id;
	bool is_near, chance = false;

	is_near = history->has_id && llabs(unix_ms - history->last_ms) < DAY_MS;
	if (is_bare_hex(id) && selector->type->kind == ID_ANY) {
		/* Version 7 is rare among hashes, so it needs no company at the start. */
		chance = !is_near && history->since_hex >= HEX_REACH &&
			 llabs(unix_ms - history->last_hex_ms) >= DAY_MS &&
			 (history->has_id || uuid_version(id->bytes) != 7);
		history->since_hex = 0;
		history->last_hex_ms = unix_ms;
	} else {
		chance = id->kind == ID_SNOWFLAKE && history->has_id &&
			 !is_near &&
			 unix_ms - (int64_t)selector->type->layout.epoch_ms <
				 HOUR_MS;
		history->since_hex = HEX_REACH;
	}
	if (!chance) {
		history->has_id = true;
		history->last_ms = unix_ms;
	}
	return chance;
}

static bool value_is(const struct value *value, const char *word)
{
	return value->length == strlen(word) &&
	       !strncasecmp(value->text, word, value->length);
}

/* Whether @value is one of the ways in which programs write that there is none. */
static bool value_is_absent(const struct value *value)
{
	static const char *const words[] = { "null", "none", "nil", "<nil>",
					     "n/a",  "na",   "\\N", "(empty)" };
	size_t length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (value_is(value, words[i]))
			return true;
	while (length < value->length &&
	       strchr("-+=:\" \r", value->text[length]))
		length++;
	return length == value->length;
}

/* Parse all of @text as an ID. Returns why the selector cannot take it, or NULL. */
static const char *parse_whole(const struct selector *selector,
			       const char *text, size_t length, struct id *id,
			       int64_t *unix_ms)
{
	const struct uuid7_layout *layout = id_layout(selector->type);
	const char *error = id_parse(selector->type, text, length, id);

	*unix_ms = SCAN_NO_TIME;
	if (error || !selector->needs_time)
		return error;
	if (id->kind == ID_SNOWFLAKE && !layout)
		return "a number; if it is a Snowflake, name its layout with --as";
	return id_time(id, layout, unix_ms) ? NULL : "this ID holds no time";
}

enum entry_kind select_in_value(const struct selector *selector,
				const struct value *value, struct entry *entry)
{
	struct scan_text text = scan_text(value->text, value->length);
	const char *problem = parse_whole(selector, value->text, value->length,
					  entry->id, &entry->rank.unix_ms);

	if (problem && value_is_absent(value))
		return ENTRY_TEXT;
	/* It may have a prefix, as in "req-", or be in colour. */
	if (problem &&
	    (!selector->can_scan || selector->type->kind == ID_SNOWFLAKE ||
	     !scan_next(&selector->scan, &text, entry->id,
			&entry->rank.unix_ms)))
		return entry_bad(entry, value->text, value->length, problem);
	set_rank(&entry->rank, entry->id);
	return ENTRY_ID;
}

bool resembles_id(const char *text, size_t length)
{
	size_t digits = 0;

	for (size_t i = 0; i < length; i++) {
		if (strchr(" \t;|", text[i]))
			return false;
		digits += !!isdigit((unsigned char)text[i]);
	}
	return length >= SHORTEST_DAMAGED_ID && digits > length / 3;
}

bool selector_accepts(const struct selector *selector, const char *text,
		      size_t length)
{
	int64_t unix_ms;
	struct id id;

	return !parse_whole(selector, text, length, &id, &unix_ms) &&
	       (id.kind != ID_SNOWFLAKE || resembles_id(id.text, id.length));
}

bool selector_finds_id(const struct selector *selector, const char *text,
		       size_t length)
{
	struct scan_text line = scan_text(text, length);
	int64_t unix_ms;
	struct id id;

	while (selector->can_scan &&
	       scan_next(&selector->scan, &line, &id, &unix_ms))
		if (id.kind != ID_SNOWFLAKE || resembles_id(id.text, id.length))
			return true;
	return false;
}
