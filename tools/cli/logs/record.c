// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Deciding where records start. Only the form of a line counts, and what the same
 * source wrote before it. The time in an ID never does, so one ID from a wrong clock
 * cannot change how the other lines are read.
 *
 * A logger begins each record with the same kind of prefix, such as a time, a level or
 * an ID, and a stack trace has no such prefix. The first records of a source show which
 * prefixes it uses:
 *
 *   12:00:01 INFO ID-1 placed       starts a record, and shows the layout
 *   12:00:02 WARN no stock          starts a record, though it has no ID
 *   KeyError: 'order ID-0'          continues it, though it has one
 *
 * If a source uses no prefix, each line that is not part of a trace starts a record.
 */
#include <ctype.h>
#include <sys/param.h>

#include "../formats/bytes.h"
#include "../formats/text.h"
#include "../formats/uuid.h"
#include "log.h"

/* Up to this many records may be a banner, and unlike those that follow. */
#define BANNER_RECORDS 2
/* Below a banner, a layout is learned once this many lines have had no known one. */
#define NEAR_MISSES    8
/* A time or a level is looked for in this many bytes, behind at most two names. */
#define PREFIX_REACH   64
#define PREFIX_NAMES   2
/* A number this long at the start of a line is a unix time or a Snowflake. */
#define TIME_DIGITS    10
#define KSUID_LENGTH   27

/* The time that "docker logs -t" and "kubectl logs --timestamps" put on every line. */
#define RUNTIME_TIME "0000-00-00T00:00:00.000000000Z "

static inline bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static inline bool is_upper(char byte)
{
	return byte >= 'A' && byte <= 'Z';
}

static inline bool is_letter(char byte)
{
	return is_upper(byte & ~0x20);
}

/* Whether @text starts like @pattern, in which 0 stands for any digit. */
static inline bool matches(const char *text, const char *end,
			   const char *pattern)
{
	if ((size_t)(end - text) < strlen(pattern))
		return false;
	for (; *pattern; pattern++, text++)
		if (*pattern == '0' ? !is_digit(*text) : *text != *pattern)
			return false;
	return true;
}

static inline const char *skip_digits(const char *text, const char *end)
{
	while (text < end && is_digit(*text))
		text++;
	return text;
}

/* Step over a name such as shop.orders, worker-1 or java.io.IOException. */
static inline const char *skip_name(const char *text, const char *end)
{
	static const bool in_name[256] = {
		['0' ... '9'] = true, ['A' ... 'Z'] = true,
		['a' ... 'z'] = true, ['_'] = true,
		['.'] = true,	      ['-'] = true,
		['$'] = true,	      [0x80 ... 0xff] = true,
	};

	while (text < end && in_name[(uint8_t)*text])
		text++;
	return text;
}

static inline bool ends_with(const char *text, const char *end,
			     const char *word)
{
	return (size_t)(end - text) >= strlen(word) &&
	       starts_with(end - strlen(word), end, word);
}

static inline bool has_uuid_shape(const char *text, const char *end)
{
	return end - text >= UUID_TEXT_LENGTH && text[8] == '-' &&
	       text[13] == '-' && text[18] == '-' && text[23] == '-';
}

/* Whether the word is as long as a ULID, a KSUID, a UUID in hex or a TypeID. */
static bool has_id_shape(const char *word, const char *end)
{
	const char *start = end;

	if (end - word < ULID_LENGTH)
		return false;
	while (start > word && (is_letter(start[-1]) || is_digit(start[-1])))
		start--;
	if (start > word && start[-1] != '_')
		return false;
	if (end - start == UUID_HEX_LENGTH)
		return isxdigit((unsigned char)start[0]) &&
		       isxdigit((unsigned char)start[1]) &&
		       isxdigit((unsigned char)end[-1]);
	return (end - start == ULID_LENGTH || end - start == KSUID_LENGTH) &&
	       is_digit(*start);
}

/* Whether the word names a level. "Error" and "error" are prose unless @any_case. */
static bool is_level(const char *word, const char *end, bool any_case)
{
	static const char levels[][sizeof(uint64_t)] = {
		"INFO",	   "DEBUG",    "WARN",	 "WARNING", "ERROR", "TRACE",
		"FATAL",   "CRITICAL", "NOTICE", "SEVERE",  "CRIT",  "FINE",
		"INF",	   "DBG",      "WRN",	 "ERR",	    "DEBU",  "ERRO",
		"FATA",	   "DBUG",     "FAIL",	 "FTL",	    "VRB",   "TRC",
		"VERBOSE", "SUCCESS",  "FINER",	 "FINEST",  "ALERT", "EMERG",
	};
	uint64_t upper = 0;

	if (end - word < 3 || (size_t)(end - word) > sizeof(upper) ||
	    !(any_case || is_upper(word[1])))
		return false;
	for (int shift = 56; word < end; shift -= 8)
		upper |= (uint64_t)(*word++ & 0xdf) << shift;
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		if (load64((const uint8_t *)levels[i]) == upper)
			return true;
	return false;
}

/* Whether a date with its year first, or a time of day, starts at @text. */
static inline bool is_time(const char *text, const char *end)
{
	const char *mark = skip_digits(text, end);

	if (mark - text == 4)
		return matches(mark, end, "-00-00") ||
		       matches(mark, end, "/00/00");
	return mark - text <= 2 && matches(mark, end, ":00:00");
}

static inline bool is_ipv4(const char *text, const char *end)
{
	for (int dots = 0; dots < 3; dots++) {
		const char *dot = skip_digits(text, end);

		if (dot == text || dot == end || *dot != '.')
			return false;
		text = dot + 1;
	}
	return true;
}

/* The address must be followed by a space. */
static bool is_ipv6(const char *text, const char *end)
{
	const char *at = text;
	bool shortened = false;
	int colons = 0;

	for (; at < end &&
	       (isxdigit((unsigned char)*at) || *at == '.' || *at == ':');
	     at++) {
		colons += *at == ':';
		shortened |= *at == ':' && at > text && at[-1] == ':';
	}
	return at < end && *at == ' ' && (shortened || colons == 7);
}

/* As in "Tue Feb 22", and in the "I0222" of glog and the "I," of Ruby. */
static bool may_be_part_of_date(const char *word, const char *end)
{
	return is_upper(*word) && (end - word <= 3 || is_digit(word[1]));
}

/*
 * Look for a time or a level among the first words. Names may stand before it, as in
 * "[main] INFO" or "shop - INFO", but two words with only a space between are prose.
 * All the words in one pair of brackets, as in "[Test worker]", count as one name.
 */
static enum layout find_time_or_level(const char *text, const char *end)
{
	const char *reach = text + MIN(end - text, PREFIX_REACH);
	const char *at = text, *last_name_end = NULL;
	bool in_brackets = false, brackets_have_name = false;
	int names = 0;

	while (at < reach) {
		bool inner = names || *text == '[';
		const char *word = at;

		if (at > text && at[-1] == ' ' && is_ipv6(at, end)) {
			/* Its groups are not names, and it may be long. */
			at = memchr(at, ' ', end - at);
			reach += MIN(at - word, end - reach);
		} else if (is_digit(*at)) {
			if (is_time(at, end))
				return inner ? LAYOUT_INNER_TIME : LAYOUT_TIME;
			at = skip_digits(at, end);
		} else if (is_letter(*at)) {
			at = skip_name(at, end);
			if (is_level(word, at,
				     word > text ?
					     word[-1] == '[' :
					     !is_upper(*word) && at < end &&
						     *at == ':'))
				return inner ? LAYOUT_INNER_LEVEL :
					       LAYOUT_LEVEL;
			if (may_be_part_of_date(word, at) || brackets_have_name)
				continue;
			brackets_have_name = in_brackets;
			if (++names > PREFIX_NAMES || word - 1 == last_name_end)
				return LAYOUT_PLAIN;
			last_name_end = at < end && *at == ' ' ? at : NULL;
		} else {
			if (*at == '[' || *at == ']') {
				in_brackets = *at == '[';
				brackets_have_name = false;
			}
			at++;
		}
	}
	return LAYOUT_PLAIN;
}

/* For a line whose first word ends at @name_end. LAYOUT_PLAIN if it is no trace. */
static enum layout trace_layout(const char *text, const char *name_end,
				const char *end)
{
	static const char *const openings[] = {
		"Traceback (", "During handling of ",  "The above exception ",
		"Caused by",   "Exception in thread ", "Stack trace:",
		"panic: ",     "goroutine 0",	       "thread '",
		"#0",
	};
	const char *last_part = name_end;

	for (size_t i = 0; i < ARRAY_SIZE(openings); i++)
		if (*text == *openings[i] && matches(text, end, openings[i]))
			return LAYOUT_TRACE;
	if (name_end == text || (skip_blanks(name_end, end) < end &&
				 !starts_with(name_end, end, ": ") &&
				 !starts_with(name_end, end, " [ERR_")))
		return LAYOUT_PLAIN;
	if (ends_with(text + 1, name_end, "Error") ||
	    ends_with(text, name_end, "Exception"))
		return LAYOUT_TRACE;
	while (last_part > text && last_part[-1] != '.')
		last_part--;
	return last_part < name_end && is_upper(*last_part) &&
			       !is_level(text, name_end, false) ?
		       LAYOUT_LABEL :
		       LAYOUT_PLAIN;
}

static enum layout unindented_layout(const char *text, const char *end)
{
	const char *word = text + (*text == '['), *word_end;
	enum layout layout, prefix;

	if (json_opens_object(text, end))
		return LAYOUT_JSON;
	word_end = skip_name(word, end);
	if (has_uuid_shape(word, end) || has_id_shape(word, word_end))
		return LAYOUT_ID;
	if (word == text && word_end > word && word_end < end &&
	    is_letter(*word) &&
	    starts_with(skip_colours(word_end, end), end, "="))
		return LAYOUT_KEY;
	/* The kernel counts the seconds since boot, as in "[   12.345678]". */
	if (skip_digits(word, end) - word >= TIME_DIGITS ||
	    (word > text && matches(skip_digits(skip_blanks(word, end), end),
				    end, ".000000]")))
		return LAYOUT_TIME;
	if (is_ipv4(text, end) || is_ipv6(text, end))
		return LAYOUT_ADDRESS;
	layout = trace_layout(text, word == text ? word_end : text, end);
	if (layout == LAYOUT_TRACE)
		return layout;
	prefix = find_time_or_level(text, end);
	return prefix == LAYOUT_PLAIN ? layout : prefix;
}

/* Loggers align a level or an hour with a space or two, as in " INFO". */
static enum layout indented_layout(const char *text, const char *end)
{
	const char *start = skip_blanks(text, end);

	if (start == end)
		return LAYOUT_BLANK;
	if (*text != ' ' || start - text > 2)
		return LAYOUT_INDENTED;
	if (is_digit(*start) && is_time(start, end))
		return LAYOUT_TIME;
	return is_level(start, skip_name(start, end), false) ? LAYOUT_LEVEL :
							       LAYOUT_INDENTED;
}

static NOINLINE enum layout uncommon_layout(const char *text, const char *end)
{
	char plain[2 * PREFIX_REACH];
	size_t length = 0;

	/* A logger that writes to a terminal colours the parts of its prefix. */
	if (memchr(text, '\033', MIN(end - text, PREFIX_REACH))) {
		while (length < sizeof(plain) &&
		       (text = skip_colours(text, end)) < end)
			plain[length++] = *text++;
		text = plain;
		end = plain + length;
	}
	if (text == end)
		return LAYOUT_BLANK;
	if (skip_blanks(text, text + 1) > text)
		return indented_layout(text, end);
	return unindented_layout(text, end);
}

/* The container runtime's time is on the lines of a stack trace too. */
static NOINLINE enum layout layout_behind_runtime_time(const char *text,
						       const char *end)
{
	enum layout layout = uncommon_layout(text, end);

	return layout <= LAYOUT_TRACE ? layout : LAYOUT_TIME;
}

/* Whether the six bytes at @text start a date such as 2026-01-31. */
static inline bool has_year(const char *text)
{
	return text[4] == '-' && text[0] == '2' && is_digit(text[1]) &&
	       is_digit(text[2]) && is_digit(text[3]) && is_digit(text[5]);
}

/* For a line that starts with a letter. Only the commonest cases are told here. */
static inline enum layout layout_by_first_word(const char *text,
					       const char *end)
{
	const char *at = skip_name(text, end);

	if (end - at < 2 || at - text >= ULID_LENGTH)
		return uncommon_layout(text, end);
	if (*at == '=')
		return LAYOUT_KEY;
	if (is_upper(*text) && is_level(text, at, false))
		return LAYOUT_LEVEL;
	if (*at == ' ' && at[1] >= 'a' && at[1] <= 'z' && !is_upper(*text))
		return LAYOUT_PLAIN;
	return uncommon_layout(text, end);
}

/* This runs for every line, so it has shortcuts for the commonest layouts. */
enum layout layout_of(const char *text, const char *end)
{
	if (has_uuid_shape(text, end) && *text > ' ' && *text != '{')
		return LAYOUT_ID;
	if (end - text < 8)
		return uncommon_layout(text, end);
	if (is_letter(*text))
		return layout_by_first_word(text, end);
	if (text[0] == '{' && text[1] == '"')
		return LAYOUT_JSON;
	if (*text == '[' && has_year(text + 1))
		return LAYOUT_INNER_TIME;
	if (!has_year(text))
		return is_ipv4(text, end) ? LAYOUT_ADDRESS :
					    uncommon_layout(text, end);
	if ((size_t)(end - text) >= strlen(RUNTIME_TIME) &&
	    text[strlen(RUNTIME_TIME) - 2] == 'Z' &&
	    matches(text, end, RUNTIME_TIME))
		return layout_behind_runtime_time(text + strlen(RUNTIME_TIME),
						  end);
	return LAYOUT_TIME;
}

static inline bool knows(const struct records *records, enum layout layout)
{
	return records->layouts & 1U << layout;
}

/* Whether the source's records begin with no prefix, or it has had none yet. */
static inline bool is_plain(const struct records *records)
{
	return !records->layouts || knows(records, LAYOUT_PLAIN);
}

/* A hash of the key in front of the @entry's ID, as in id=ID, or 0 if it has none. */
static uint32_t key_of(const struct entry *entry)
{
	const char *at = entry->id->text;
	uint32_t hash = 0;

	/* The ID may be in a copy of the field's value. */
	if ((uintptr_t)at - (uintptr_t)entry->text >= entry->length)
		return 0;
	at -= at > entry->text && at[-1] == '"';
	if (at == entry->text || *--at != '=')
		return 0;
	while (at > entry->text && skip_name(at - 1, at) == at)
		hash = hash * 131 + (unsigned char)*--at;
	return hash;
}

/* Take note of a line that starts a record. */
static void learn(struct records *records, const struct entry *entry,
		  enum layout layout)
{
	bool has_id = entry->kind == ENTRY_ID;

	records->has_ordinary_id |= has_id && layout >= LAYOUT_PLAIN;
	if (layout <= LAYOUT_PLAIN) {
		if (records->has_prefixed_id &&
		    records->near_misses < NEAR_MISSES)
			return;
		records->layouts |= 1U << LAYOUT_PLAIN;
		records->plain++;
		records->plain_with_id += has_id;
		return;
	}
	records->layouts |= 1U << layout;
	records->prefixed++;
	records->has_prefixed_id |= has_id;
	if (has_id && !records->key)
		records->key = key_of(entry);
	/* The plain lines above were only a banner. */
	if (has_id ? records->plain_with_id <= BANNER_RECORDS :
		     records->prefixed >= records->plain)
		records->layouts &= ~(1U << LAYOUT_PLAIN);
}

/* Counts a line that does not start a record, unless all so far was a banner. */
static bool is_below_banner(struct records *records)
{
	return !records->in_trace && !records_are_learned(records) &&
	       records->prefixed <= BANNER_RECORDS &&
	       ++records->near_misses >= NEAR_MISSES;
}

static bool is_one_word(const struct entry *entry)
{
	size_t length = entry->length - entry->prefix;

	return !memchr(entry_message(entry), ' ', length) &&
	       !memchr(entry_message(entry), '\t', length);
}

/* For a line with a prefix that the source's first records did not have. */
static bool new_prefix_starts(struct records *records, struct entry *entry,
			      enum layout layout, bool told)
{
	if (is_plain(records))
		return true;
	/* Another program may share the file, but a bare ID is an item of a list. */
	if (entry->kind == ENTRY_ID &&
	    (told || !records->has_prefixed_id || !is_one_word(entry))) {
		/*
		 * An exception's message can have several lines, and they can look
		 * like anything. So a trace ends only at a prefix that we have seen.
		 */
		if (records->in_trace && records->has_prefixed_id && !told &&
		    !(records->other_layouts & 1U << layout)) {
			entry->warning = WARNING_MENTION;
			return false;
		}
		records->other_layouts |= 1U << layout;
		return true;
	}
	return (!records->has_prefixed_id && !records->in_trace &&
		!records_are_learned(records)) ||
	       is_below_banner(records);
}

static bool plain_line_starts(struct records *records,
			      const struct entry *entry, bool told)
{
	if (is_plain(records))
		return true;
	if (entry->kind == ENTRY_ID && told)
		return true;
	if (entry->kind == ENTRY_ID && !records->in_trace && records->key &&
	    key_of(entry) == records->key)
		return true;
	return is_below_banner(records);
}

/*
 * For a line that is indented or names an exception. Some programs write every record
 * so, and others align an object or a number with blanks.
 */
static bool trace_line_starts(const struct records *records,
			      const struct entry *entry, bool told)
{
	const char *end = entry->text + entry->length;
	const char *start = skip_blanks(entry_message(entry), end);

	if (entry->kind != ENTRY_ID)
		return false;
	if (json_opens_object(start, end) &&
	    !(records->layouts & ~(1U << LAYOUT_JSON | 1U << LAYOUT_PLAIN)))
		return true;
	if (told && !records->has_ordinary_id)
		return true;
	return start < end && is_digit(*start) && is_plain(records);
}

/* As in "id": ..., which is inside an object that began on an earlier line. */
static bool is_json_member(const struct entry *entry)
{
	const char *end = entry->text + entry->length,
		   *at = skip_blanks(entry_message(entry), end);

	at = at < end && *at == '"' ? memchr(at + 1, '"', end - at - 1) : NULL;
	return at && starts_with(at, end, "\":");
}

/* Whether an indented line is a frame of Java's, Node's or .NET's, or "... 5 more". */
static bool is_at_frame(const struct entry *entry)
{
	const char *end = entry->text + entry->length;
	const char *start = skip_blanks(entry_message(entry), end);

	return starts_with(start, end, "at ") || matches(start, end, "... 0");
}

bool records_judge(struct records *records, struct entry *entry,
		   enum layout layout, bool told)
{
	bool is_first = !records->last_line ||
			entry->line > records->last_line + RECORD_REACH;
	bool starts;

	/*
	 * Python names its exception last, below the indented frames. Java and Node
	 * name it first, so what follows their frames is something new.
	 */
	if (layout == LAYOUT_LABEL) {
		bool ends_trace = records->last_layout == LAYOUT_INDENTED &&
				  !records->ended_in_at_frame;

		layout = ends_trace || (!is_plain(records) && !told) ?
				 LAYOUT_TRACE :
				 LAYOUT_PLAIN;
	}
	if (layout == LAYOUT_INDENTED)
		records->ended_in_at_frame = is_at_frame(entry);
	records->in_trace &= !is_first;

	if (records_always_start(records, layout))
		starts = true;
	else if (layout > LAYOUT_PLAIN)
		starts = new_prefix_starts(records, entry, layout, told);
	else if (layout == LAYOUT_PLAIN)
		starts = plain_line_starts(records, entry, told);
	else
		starts = trace_line_starts(records, entry, told);

	if (entry->kind == ENTRY_ID && is_json_member(entry) &&
	    !(records->layouts & ~(1U << LAYOUT_JSON | 1U << LAYOUT_PLAIN)))
		entry->warning = WARNING_JSON_SPREAD;
	if (starts) {
		if (!records_are_learned(records))
			learn(records, entry, layout);
		records->in_trace = false;
		records->near_misses = 0;
		return true;
	}
	if (entry->kind == ENTRY_ID) {
		entry->kind = ENTRY_TEXT;
		if (layout >= LAYOUT_PLAIN && !records->in_trace)
			entry->warning = entry->warning ?: WARNING_MENTION;
	}
	records->in_trace |= layout == LAYOUT_INDENTED ||
			     layout == LAYOUT_TRACE;
	return is_first;
}
