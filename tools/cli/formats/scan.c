// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An ID is a whole word: no letter or digit touches it. Most of a log line
 * holds no run of letters, digits and hyphens as long as an ID, so the search
 * looks at where such a run would have to end, 16 bytes at once. One space
 * found there skips all the text before it.
 */
#include <ctype.h>
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include <uuid7.h>

#include "../../common/times.h"
#include "ksuid.h"
#include "scan.h"
#include "uuid.h"

#define DECADE_MS (3653 * 24 * HOUR_MS)

#define LONGEST_COLOUR 40
/* But for a Snowflake, no ID has fewer characters. */
#define SHORTEST       ULID_LENGTH

static bool has_times(const struct id_type *type)
{
	int version = type->version;

	if (type->kind == ID_UUID)
		return type->form <= FORM_URN && (!version || version == 1 ||
						  version == 6 || version == 7);
	return type->kind != ID_NANOID && type->kind != ID_SQIDS;
}

const char *scan_init(struct scan *scan, const struct id_type *type,
		      int64_t since_ms, int64_t until_ms, int64_t now_ms)
{
	if (!has_times(type))
		return "only v1, v6, v7, ULID, KSUID and Snowflake IDs, as text or hex, can be found by time";
	if (type->kind == ID_SNOWFLAKE && !id_layout(type))
		return "a Snowflake's time depends on its layout; name one, such as twitter";

	*scan = (struct scan){ .type = type,
			       .since_ms = since_ms,
			       .until_ms = until_ms,
			       .unsure_since_ms = INT64_MIN,
			       .unsure_until_ms = INT64_MAX };
	for (int c = 0; c < 128; c++)
		scan->in_word[c] = isalnum(c);

	/*
	 * One MD5 hash in 21 is a valid UUID with a time, and one PHP session id
	 * in 9 a valid ULID. Most are centuries away.
	 */
	if (type->kind == ID_ANY && since_ms == INT64_MIN)
		scan->unsure_since_ms = until_ms < DECADE_MS ?
						until_ms - DECADE_MS :
						0;
	if (type->kind == ID_ANY && until_ms == INT64_MAX)
		scan->unsure_until_ms = MAX(now_ms, since_ms) + DECADE_MS;
	/* Any small number is a Snowflake from the first moments. */
	if (type->kind == ID_SNOWFLAKE && since_ms == INT64_MIN)
		scan->since_ms = type->layout.epoch_ms + HOUR_MS;
	return NULL;
}

static bool in_range(const struct scan *scan, int64_t unix_ms)
{
	return unix_ms >= scan->since_ms && unix_ms < scan->until_ms;
}

static bool is_word(const struct scan *scan, const char *at, const char *end)
{
	return at < end && scan->in_word[(uint8_t)*at];
}

/* Whether a word starts with a UUID, hyphens and all. Those are most IDs. */
static bool uuid_at(const struct scan *scan, const char *word, const char *end,
		    uuid7_t *uuid)
{
	return end - word >= UUID_TEXT_LENGTH && word[8] == '-' &&
	       is_word(scan, word, end) &&
	       is_word(scan, word + UUID_TEXT_LENGTH - 1, end) &&
	       !is_word(scan, word + UUID_TEXT_LENGTH, end) &&
	       !uuid7_parse(word, UUID_TEXT_LENGTH, uuid);
}

static bool uuid_matches(const struct scan *scan, const uuid7_t *uuid)
{
	const struct id_type *type = scan->type;
	int64_t unix_ms;

	if (type->kind > ID_UUID ||
	    (type->version && type->version != uuid_version(uuid->bytes)))
		return false;
	return uuid_time_ms(uuid->bytes, &unix_ms) && in_range(scan, unix_ms);
}

static bool may_be_id(const struct scan *scan, const char *word, size_t length)
{
	if (scan->type->kind == ID_SNOWFLAKE)
		return length && isdigit((unsigned char)*word);
	/* The last is hex after 0x. */
	return length == ULID_LENGTH || length == KSUID_LENGTH ||
	       length == UUID_HEX_LENGTH ||
	       (length == UUID_HEX_LENGTH + 2 && word[1] == 'x');
}

static bool word_matches(const struct scan *scan, const char *word,
			 size_t length)
{
	const struct id_type *type = scan->type;
	int64_t unix_ms;
	struct id id;

	return !id_parse(type, word, length, &id) &&
	       id_time(&id, id_layout(type), &unix_ms) &&
	       in_range(scan, unix_ms) && unix_ms >= scan->unsure_since_ms &&
	       unix_ms < scan->unsure_until_ms;
}

/* Of the 16 bytes at @text, how many lie up to the last that no ID can hold. */
static size_t past_last_break(const char *text)
{
	uint8_t __attribute__((__vector_size__(16))) bytes, breaks;
	uint64_t halves[2];

	memcpy(&bytes, text, sizeof(bytes));
	breaks = (typeof(breaks))(((bytes | 0x20) - 'a' > 25) &
				  (bytes - '0' > 9) & (bytes != '-'));
	memcpy(halves, &breaks, sizeof(halves));
	if (halves[1])
		return 16 - __builtin_clzll(le64toh(halves[1])) / 8;
	return halves[0] ? 8 - __builtin_clzll(le64toh(halves[0])) / 8 : 0;
}

/* The next word that starts a run long enough for an ID, or @end. */
static const char *next_run(const char *text, const char *end)
{
	while (end - text >= SHORTEST) {
		size_t skip = past_last_break(text + SHORTEST - 16);

		skip = skip ? skip + SHORTEST - 16 : past_last_break(text);
		if (!skip)
			return text;
		text += skip;
	}
	return end;
}

/* The end of a colour code, as in ESC[1;32m, is no part of the word after it. */
static const char *skip_colour(const char *line, const char *word,
			       const char *end)
{
	const char *at = word;

	if (word == line || (word[-1] != '[' && word[-1] != ';'))
		return word;
	while (at > line && word - at < LONGEST_COLOUR &&
	       (at[-1] == ';' || isdigit((unsigned char)at[-1])))
		at--;
	if (at - line < 2 || memcmp(at - 2, "\033[", 2))
		return word;
	for (at = word; at < end && isdigit((unsigned char)*at);)
		at++;
	return at < end && (*at == 'm' || *at == 'K') ? at + 1 : word;
}

bool scan_line(const struct scan *scan, const char *text, size_t length)
{
	const char *line = text, *end = text + length;
	bool any_length = scan->type->kind == ID_SNOWFLAKE;

	while (text < end) {
		const char *word = any_length ? text : next_run(text, end);
		uuid7_t uuid;

		word = skip_colour(line, word, end);
		if (uuid_at(scan, word, end, &uuid)) {
			if (uuid_matches(scan, &uuid))
				return true;
			text = word + UUID_TEXT_LENGTH;
		} else {
			for (text = word; is_word(scan, text, end);)
				text++;
			if (may_be_id(scan, word, text - word) &&
			    word_matches(scan, word, text - word))
				return true;
		}
		text += text < end;
	}
	return false;
}
