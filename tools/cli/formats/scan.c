// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Finds IDs in free text.
 *
 * An ID must be a whole word: no letter or digit may touch it, except for those
 * of an escape such as \n. A UUID with its hyphens is distinct enough to be
 * found inside a longer word too, as after "pod" in a container's name, unless
 * that word is a longer hex number.
 *
 * Most of a log line has no run of letters and digits as long as an ID. So the
 * search tests the 16 bytes at which the shortest ID would end, all at once. If
 * one of them cannot be part of an ID, it skips all the text up to that byte.
 */
#include <ctype.h>
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <uuid7.h>

#include "../../common/times.h"
#include "bytes.h"
#include "escapes.h"
#include "scan.h"
#include "text.h"
#include "uuid.h"

#define DECADE_MS (3653 * DAY_MS)

/* Except for a Snowflake, no ID that we look for has fewer characters. */
#define SHORTEST	     ULID_LENGTH
/* A shorter number is no Snowflake, unless a layout gives it a time. */
#define SNOWFLAKE_MIN_DIGITS 15
/* The digits of a UUID before its first hyphen. */
#define FIRST_GROUP	     8

typedef int8_t signed16 __attribute__((__vector_size__(16)));

/* Whether IDs of @type can be told from other words at all. */
static bool is_findable(const struct id_type *type)
{
	if (type->kind == ID_UUID)
		return type->form <= FORM_URN;
	return type->kind != ID_NANOID && type->kind != ID_SQIDS;
}

static void set_range(struct scan *scan, const struct id_type *type,
		      int64_t since_ms, int64_t until_ms, int64_t now_ms)
{
	*scan = (struct scan){ .type = type,
			       .since_ms = since_ms,
			       .until_ms = until_ms,
			       .unsure_since_ms = INT64_MIN,
			       .unsure_until_ms = INT64_MAX,
			       .numbers = type->kind == ID_SNOWFLAKE };
	/*
	 * One hash or random token in 21 is a valid UUID with a time, and one
	 * PHP session id in 9 is a valid ULID. Most of them are dated centuries
	 * away, so an open end of the range is closed at a plausible time.
	 */
	if (type->kind == ID_ANY && since_ms == INT64_MIN)
		scan->unsure_since_ms = until_ms < DECADE_MS ?
						until_ms - DECADE_MS :
						0;
	if (type->kind == ID_ANY && until_ms == INT64_MAX)
		scan->unsure_until_ms = MAX(now_ms, since_ms) + DECADE_MS;
	/*
	 * Any small number is a Snowflake of the epoch's first hour, so leave
	 * that out.
	 */
	if (id_layout(type) && since_ms == INT64_MIN)
		scan->since_ms = type->layout.epoch_ms + HOUR_MS;
}

const char *scan_init(struct scan *scan, const struct id_type *type,
		      int64_t since_ms, int64_t until_ms, int64_t now_ms)
{
	int version = type->version;

	if (!is_findable(type) ||
	    (version && version != 1 && version != 6 && version != 7))
		return "only v1, v6, v7, ULID, KSUID and Snowflake IDs, as text or hex, can be found by time";
	if (type->kind == ID_SNOWFLAKE && !id_layout(type))
		return "a Snowflake's time depends on its layout; name one, such as twitter";
	set_range(scan, type, since_ms, until_ms, now_ms);
	return NULL;
}

void scan_widen(struct scan *scan, int64_t now_ms)
{
	int64_t earliest_ms = MAX(scan->since_ms, scan->unsure_since_ms);
	int64_t latest_ms = MIN(scan->until_ms, scan->unsure_until_ms);

	set_range(scan, scan->type, INT64_MIN, INT64_MAX, now_ms);
	scan->unsure_since_ms = MIN(scan->unsure_since_ms, earliest_ms);
	scan->unsure_until_ms = MAX(scan->unsure_until_ms, latest_ms);
}

const char *scan_init_pasted(struct scan *scan, const struct id_type *type,
			     int64_t now_ms)
{
	if (!is_findable(type))
		return "only UUIDs as text or hex, ULIDs, KSUIDs and Snowflakes stand out from other text";
	set_range(scan, type, INT64_MIN, INT64_MAX, now_ms);
	scan->timeless = true;
	scan->numbers |= type->kind == ID_ANY;
	return NULL;
}

void scan_init_all(struct scan *scan, const struct id_type *type)
{
	*scan = (struct scan){ .type = type,
			       .since_ms = INT64_MIN,
			       .until_ms = INT64_MAX,
			       .unsure_since_ms = INT64_MIN,
			       .unsure_until_ms = INT64_MAX,
			       .timeless = true,
			       .hashes = true };
}

static bool in_range(const struct scan *scan, int64_t unix_ms)
{
	return unix_ms >= scan->since_ms && unix_ms < scan->until_ms &&
	       unix_ms >= scan->unsure_since_ms &&
	       unix_ms < scan->unsure_until_ms;
}

/* Whether @at is before @end, and is a letter or a digit. */
static bool is_word(const char *at, const char *end)
{
	static const bool in_word[256] = {
		['0' ... '9'] = true,
		['A' ... 'Z'] = true,
		['a' ... 'z'] = true,
	};

	return at < end && in_word[(uint8_t)*at];
}

/* Whether there is a word at @at, and it has only hex digits up to @end. */
static inline bool is_hex_word(const char *at, const char *end)
{
	if (!is_word(at, end))
		return false;
	while (is_word(at, end) && isxdigit((unsigned char)*at))
		at++;
	return !is_word(at, end);
}

/* Read a UUID at @start whose hyphens are escaped. Returns its length, or 0. */
static NOINLINE size_t read_escaped_uuid(const char *start, const char *end,
					 uuid7_t *uuid)
{
	static const uint8_t groups[] = { FIRST_GROUP, 4, 4, 4, 12 };
	char digits[UUID_HEX_LENGTH];
	const char *at = start;
	size_t count = 0;

	for (size_t i = 0; i < sizeof(groups); i++) {
		size_t hyphen = i ? escape_hyphen_length(at, end) : 0;

		at += hyphen;
		if ((i && !hyphen) || end - at < groups[i] ||
		    !isxdigit((unsigned char)*at))
			return 0;
		memcpy(digits + count, at, groups[i]);
		count += groups[i];
		at += groups[i];
	}
	if (!is_word(at - 1, end) || uuid7_parse(digits, count, uuid))
		return 0;
	return at - start;
}

/* Read a UUID with its hyphens at @start, which is what most IDs in logs are. */
static __always_inline bool read_uuid(const char *start, const char *end,
				      struct id *id)
{
	size_t length = UUID_TEXT_LENGTH;
	uuid7_t uuid;

	if (end - start < UUID_TEXT_LENGTH || !is_word(start, end))
		return false;
	if (start[FIRST_GROUP] == '-') {
		if (!is_word(start + length - 1, end) ||
		    uuid7_parse(start, length, &uuid))
			return false;
	} else {
		if (is_word(start + FIRST_GROUP, end))
			return false;
		length = read_escaped_uuid(start, end, &uuid);
	}
	if (!length || is_hex_word(start + length, end))
		return false;

	id->kind = ID_UUID;
	id->text = start;
	id->length = length;
	id->size = UUID_SIZE;
	memcpy(id->bytes, uuid.bytes, UUID_SIZE);
	return true;
}

/* Read a UUID whose first group is the end of a longer word. */
static bool read_joined_uuid(const struct scan_text *text, const char *word,
			     const char *word_end, struct id *id)
{
	const char *start;

	if (word_end - word <= FIRST_GROUP)
		return false;
	start = word_end - FIRST_GROUP;
	return read_uuid(start, text->end, id) &&
	       (!is_hex_word(word, start) ||
		escape_skip(text->start, word, start) == start);
}

/* Whether @scan looks for the UUID that read_uuid() has found. Also gets its time. */
static inline bool uuid_is_wanted(const struct scan *scan, const struct id *id,
				  int64_t *unix_ms)
{
	const struct id_type *type = scan->type;

	if (type->kind > ID_UUID ||
	    (type->version && type->version != uuid_version(id->bytes)))
		return false;
	/* Version 7 is most IDs, and too simple to be worth a call. */
	*unix_ms = load64(id->bytes) >> 16;
	if (((id->bytes[6] >> 4 == 7 && id->bytes[8] >> 6 == 2) ||
	     uuid_time_ms(id->bytes, unix_ms)) &&
	    in_range(scan, *unix_ms))
		return true;
	*unix_ms = SCAN_NO_TIME;
	return scan->timeless;
}

/* A quick test of a word's length, before the cost of parsing it. */
static bool may_be_id(const struct scan *scan, const char *word, size_t length)
{
	if (scan->type->kind == ID_SNOWFLAKE && id_layout(scan->type))
		return length && isdigit((unsigned char)*word);
	if (scan->numbers && length >= SNOWFLAKE_MIN_DIGITS && length <= 20)
		return isdigit((unsigned char)*word);
	for (enum id_kind kind = ID_UUID; length >= SHORTEST && kind < ID_KINDS;
	     kind++)
		if (length == id_kinds[kind]->length)
			return true;
	/* A UUID in hex, perhaps after 0x. */
	return length == UUID_HEX_LENGTH ||
	       (length == UUID_HEX_LENGTH + 2 && word[1] == 'x');
}

/* Read a word as an ID. Returns false unless it is one that @scan looks for. */
static bool read_word(const struct scan *scan, const char *word,
		      const char *word_end, struct id *id, int64_t *unix_ms)
{
	const struct id_type *type = scan->type;
	const struct uuid7_layout *layout;

	if (!may_be_id(scan, word, word_end - word) ||
	    id_parse(type, word, word_end - word, id))
		return false;
	/*
	 * Take hex only for a UUID. Any hash or address would pass for the other
	 * kinds.
	 */
	if (id->kind != ID_UUID &&
	    (id->literal || id->length == UUID_HEX_LENGTH))
		return false;
	layout = id_layout(type);
	if ((layout || id->kind != ID_SNOWFLAKE) &&
	    id_time(id, layout, unix_ms))
		return in_range(scan, *unix_ms);
	/* Any hash would pass for a UUID without a time, so --as must ask for it. */
	*unix_ms = SCAN_NO_TIME;
	return scan->timeless && (id->kind == ID_SNOWFLAKE ||
				  type->kind == ID_UUID || scan->hashes);
}

/*
 * read_word(), first without the end of an escape that the word follows, and
 * then whole.
 */
static bool read_escaped_word(const struct scan *scan,
			      const struct scan_text *text, const char *word,
			      struct id *id, int64_t *unix_ms)
{
	const char *word_end = text->at, *start;

	if (word_end - word < SHORTEST && !scan->numbers)
		return false;
	start = escape_skip(text->start, word, word_end);
	if (start != word && read_word(scan, start, word_end, id, unix_ms))
		return true;
	/* PostgreSQL writes bytes as \x and their hex digits. */
	if (*word == 'x' && word > text->start && word[-1] == '\\' &&
	    read_word(scan, word + 1, word_end, id, unix_ms))
		return true;
	return read_word(scan, word, word_end, id, unix_ms);
}

/*
 * Mark the bytes from @first to @last. SSE2 can compare only signed bytes, so
 * the range is first shifted to start at -128, and one comparison then tests
 * both ends.
 */
static inline signed16 between(bytes16 bytes, uint8_t first, uint8_t last)
{
	return (signed16)(bytes + (uint8_t)(0x80 - first)) <
	       (int8_t)(0x81 + last - first);
}

/* A bit for each of the 16 bytes at @text that an ID or escaped hyphen can hold. */
static inline uint32_t mark_id_bytes(const char *text)
{
	signed16 marks;
	bytes16 bytes;

	memcpy(&bytes, text, sizeof(bytes));
	/* Between Z and a lie the backslash and the underscore. */
	marks = between(bytes, 'A', 'z') | between(bytes, '0', '9') |
		(bytes == '-') | (bytes == '%');
#ifdef __SSE2__
	return _mm_movemask_epi8((__m128i)marks);
#else
	uint64_t halves[2];

	/* The product gathers the lowest bit of each byte in its top byte. */
	memcpy(halves, &marks, sizeof(halves));
	for (int i = 0; i < 2; i++)
		halves[i] = (le64toh(halves[i]) & 0x0101010101010101) *
			    0x0102040810204080;
	return halves[0] >> 56 | halves[1] >> 56 << 8;
#endif
}

/*
 * Returns the next place where a run of bytes could be long enough for an ID, or
 * @end.
 */
static __always_inline const char *next_run(const char *text, const char *end)
{
	while (end - text >= SHORTEST) {
		const char *window = text + SHORTEST - 16;
		uint32_t breaks = mark_id_bytes(window) ^ 0xffff;

		if (!breaks) {
			window = text;
			breaks = mark_id_bytes(window) ^ 0xffff;
		}
		if (!breaks)
			return text;
		text = window + (31 ^ __builtin_clz(breaks)) + 1;
	}
	return end;
}

/* The slow path of scan_next(), which tries each candidate word in every way. */
static NOINLINE bool scan_words(const struct scan *scan, struct scan_text *text,
				struct id *id, int64_t *unix_ms)
{
	const char *end = text->end;

	while (text->at < end) {
		const char *word = scan->numbers ? text->at :
						   next_run(text->at, end);
		const char *at = word;

		if (word == end)
			break;
		if (!read_uuid(word, end, id)) {
			while (is_word(at, end))
				at++;
			if (!read_joined_uuid(text, word, at, id)) {
				text->at = at + (at == word);
				if (at > word &&
				    read_escaped_word(scan, text, word, id,
						      unix_ms))
					return true;
				continue;
			}
		}
		text->at = id->text + id->length;
		if (uuid_is_wanted(scan, id, unix_ms))
			return true;
	}
	return false;
}

/* Try for a UUID with hyphens at the current place, and then take the slow path. */
static NOINLINE bool scan_run(const struct scan *scan, struct scan_text *text,
			      struct id *id, int64_t *unix_ms)
{
	if (read_uuid(text->at, text->end, id)) {
		text->at += id->length;
		if (uuid_is_wanted(scan, id, unix_ms))
			return true;
	}
	return scan_words(scan, text, id, unix_ms);
}

/*
 * Most calls find nothing, or a UUID with its hyphens, so those two cases come
 * first.
 */
bool scan_next(const struct scan *scan, struct scan_text *text, struct id *id,
	       int64_t *unix_ms)
{
	const char *end = text->end;

	if (!scan->numbers &&
	    (end - text->at < SHORTEST || text->at[FIRST_GROUP] != '-')) {
		text->at = next_run(text->at, end);
		if (text->at == end)
			return false;
	}
	return scan_run(scan, text, id, unix_ms);
}
